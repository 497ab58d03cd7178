"""One mode per sample under a latent model, chosen by continuity."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.measures.latent_types import ACOUSTIC_VARIABLES, LatentAnalysis
from analysis.measures.types import MIN_MODE_MASS
from analysis.mixtures import batches
from analysis.mixtures.paths import continuous_path
from analysis.mixtures.types import Mixtures
from analysis.models.latent.completion import condition, modes_of
from analysis.models.latent.trend import Stretches, trend_of
from analysis.models.latent.types import Correction, LatentModel

TREND_WEIGHT = 2.0  # what a unit of squared distance from the trend costs, in units of path length
LONGEST_PIECE = 2000  # samples; each has dozens of modes in memory


@dataclass(frozen=True)
class Walk:
    density: Mixtures
    mean: Floats
    modes: Mixtures
    path: Ints  # (samples,) index into all the modes


@dataclass(frozen=True)
class HeardModes:
    """The articulation that the GTM hears: the path's modes, and any other of some weight."""

    rate: float
    samples: int  # in the recording, pauses included
    sample: Ints  # (modes,)
    rank: Ints  # (modes,) from 1
    weight: Floats  # (modes,)
    values: Floats  # (modes, articulatory variables)
    on_path: Bools  # (modes,)


def walk(
    model: LatentModel, stretches: Stretches, known: Bools, correction: Correction | None
) -> Walk:
    """Among dozens of modes, the shortest path alone settles on any that happens to persist.

    So this one also keeps near the trend. The model's total noise is the unit of squared distance.
    """
    density = condition(model, stretches.vectors, known)
    modes, mean = modes_of(density), batches.mean(density)
    trend, noise = trend_of(mean, stretches, known, correction), model.noise[~known].sum()
    astray = ((modes.means - trend[modes.owner]) ** 2).sum(axis=1) / noise
    guided = Mixtures(
        offsets=modes.offsets,
        weights=np.exp(-np.minimum(astray, 500)),
        means=modes.means,
        covariances=np.full((1, mean.shape[1]), noise),
        shape=np.zeros_like(modes.shape),
    )
    ranks = continuous_path(guided, stretches.run_starts, mass_weight=TREND_WEIGHT)
    return Walk(density, mean, modes, modes.offsets[:-1] + ranks)


def heard_modes(latent: LatentAnalysis, acoustics: Floats, speech: Bools) -> HeardModes:
    """For one recording's (samples, ACOUSTIC_VARIABLES), at the rate of `latent.samples`."""
    known, rate = np.arange(len(latent.gtm.noise)) < ACOUSTIC_VARIABLES, latent.samples.rate
    spoken = np.flatnonzero(speech)
    parts = [(spoken[:0], spoken[:0], np.zeros(0), np.zeros((0, (~known).sum())), speech[:0])]
    for first in range(0, len(spoken), LONGEST_PIECE):
        at = spoken[first : first + LONGEST_PIECE]
        vectors = np.zeros((len(at), len(known)), dtype=np.float32)
        vectors[:, known] = acoustics[at]
        stretches = Stretches(vectors, np.diff(at, prepend=-2) > 1, rate)
        found = walk(latent.gtm, stretches, known, latent.correction)
        modes, every = found.modes, np.arange(len(found.modes.weights))
        on_path, rank = np.isin(every, found.path), every - modes.offsets[modes.owner] + 1
        kept = on_path | (rank == 1) | (modes.weights >= MIN_MODE_MASS)
        columns = at[modes.owner], rank, modes.weights, modes.means, on_path
        parts.append(tuple(column[kept] for column in columns))
    return HeardModes(rate, len(speech), *map(np.concatenate, zip(*parts, strict=True)))
