"""A fitted default model. *Channels* are the coils' x and y, coil after coil."""

from dataclasses import dataclass

from analysis.arrays import Floats

SHOWN = 0.28  # the chance of being a sound from which a frame shows that sound's variants as modes


@dataclass(frozen=True)
class Expansion:
    """Turns a row's inputs into the regression's terms."""

    centre: Floats  # (inputs,)
    scale: Floats  # (inputs,)
    directions: Floats  # (close inputs, units), random
    thresholds: Floats  # (units,), random


@dataclass(frozen=True)
class Regression:
    expansion: Expansion
    origin: Floats  # (channels,) mm
    weights: Floats  # (terms, candidates, channels), one candidate for each strength of ridge
    blend: Floats  # (coils, smoothings * candidates)


@dataclass(frozen=True)
class Network:
    """Rectified layers and a linear output. The first layer standardises its inputs too."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]


@dataclass(frozen=True)
class Spread:
    """How far positions fall from the regression: concentric Gaussians, so always one mode."""

    networks: tuple[Network, ...]  # averaged; each coil's two log scales and shear
    root: Floats  # (coils, 2, 2) Cholesky factor of each coil's overall residual covariance
    neutral: Floats  # (coils, 3) the networks' mean output
    trust: Floats  # (coils,) how much of their departure from it held on unseen rows
    ring_weights: Floats  # (coils, rings)
    ring_variances: Floats  # (coils, rings)


@dataclass(frozen=True)
class Split:
    """The distinct variants of one sound at one coil, as offsets from the regression."""

    coil: int
    weights: Floats  # (variants,)
    offsets: Floats  # (variants, 2)
    covariances: Floats  # (variants, 2, 2)


@dataclass(frozen=True)
class DefaultModel:
    coils: tuple[str, ...]
    regression: Regression
    spread: Spread
    splits: tuple[Split, ...]
    gate: Network | None  # for each split, the log odds against its coil's single mode
