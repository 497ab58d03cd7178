"""Findings. A *row* is a speech frame, as in `Frames`."""

from dataclasses import dataclass
from typing import Literal

from analysis.arrays import Floats, Ints
from analysis.mixtures.types import Mixtures

REGION_MASSES = (0.5, 0.9)
MIN_MODE_MASS = 0.05
CONTINUOUS_SPREAD = 1.25  # a phone this much wider than its coil's usual one varies continuously

Nonuniqueness = Literal["discrete", "continuous", "absent", "untested"]


@dataclass(frozen=True)
class CoilDensities:
    """One coil's conditional density in every row, and what it implies. Lengths are mm."""

    density: Mixtures
    modes: Mixtures  # the analysis's verdict, heaviest first: mass, position and spread
    mean: Floats  # (rows, 2)
    entropy: Floats  # (rows,) the merged bound, in nats with standardised channels
    n_peaks: Ints  # (rows,) local maxima of the density
    n_merged: Ints  # (rows,) components at the lowest bound
    levels: Floats  # (rows, 2) log density on the edge of each of REGION_MASSES
    log_density: Floats  # (rows,) of the measured position, per mm²; NaN without one
    region: Floats  # (rows,) mass of the smallest region that holds it; NaN without one
    path: Ints  # (rows,) rank, from 0, of the mode chosen by continuity

    @property
    def n_modes(self) -> Ints:
        return self.modes.counts


@dataclass(frozen=True)
class Score:
    """How well densities describe one coil's measured positions."""

    frames: int
    rmse: float  # mm, per axis
    log_density: float  # mean, per mm²
    inside_50: float  # shares of the frames, 0 to 1
    inside_90: float
    multimodal: float


@dataclass(frozen=True)
class Scores:
    """Each by coil."""

    held_out: dict[str, Score]
    linear: dict[str, Score]  # linear regression, held out on the same frames
    in_sample: dict[str, Score] | None  # only for an analysis that shows in-sample densities


@dataclass(frozen=True)
class Context:
    """A neighbouring phone that goes with one variant more often than chance allows."""

    side: Literal["before", "after"]
    phone: int  # index into Frames.phones
    variant: int
    tokens: int  # in this context and of this variant
    share: float  # of the tokens in this context


@dataclass(frozen=True)
class PairEvidence:
    """What the tokens of one phone say about one coil, once the acoustics are accounted for."""

    phone: int  # index into Frames.phones
    coil: str
    tokens: int
    verdict: Nonuniqueness  # "untested" with too few tokens
    q_value: float | None  # for distinct variants, false discovery rate over all pairs
    spread: float | None  # widest deviation of the residuals, over that of the coil's usual phone
    shares: tuple[float, ...]  # of each variant, commonest first; (1.0,) unless discrete
    separation_mm: float | None  # between the two commonest variants
    contexts: tuple[Context, ...]


@dataclass(frozen=True)
class TokenEvidence:
    """Arrays follow `Frames.tokens`. Pauses and unmeasured tokens have NaN and variant -1."""

    positions: Floats  # (tokens, coils, 2) mean over the token's middle half
    residuals: Floats  # (tokens, coils, 2) the same, less what the acoustics predict
    variant: Ints  # (tokens, coils) from 0; all 0 for a pair that is not discrete
    pairs: tuple[PairEvidence, ...]
