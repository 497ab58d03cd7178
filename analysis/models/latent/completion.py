"""Any variables of a latent model, given any others."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Bools, Floats
from analysis.mixtures import batches
from analysis.mixtures.peaks import error_bars, find_peaks
from analysis.mixtures.types import Mixtures
from analysis.models.latent.factors import covariance_of
from analysis.models.latent.gtm import responsibilities
from analysis.models.latent.types import FactorModel, LatentModel

FAINTEST_NODE = 0.1  # a node's posterior probability, as a share of its prior one
FAINTEST_MODE = 1e-3  # probability


@dataclass(frozen=True)
class Completion:
    """Whole vectors, the known variables as they were given."""

    mean: Floats  # (variables,)
    modes: Floats  # (modes, variables), likeliest first
    probabilities: Floats  # (modes,)
    error_bars: Floats  # (modes, variables) deviations, from the curvature; 0 where known


def condition(model: LatentModel, vectors: Floats, known: Bools) -> Mixtures:
    """For each of (n, variables) vectors, the density of its unknown variables given the known."""
    given = vectors[:, known]
    if isinstance(model, FactorModel):
        covariance = covariance_of(model)
        cross = covariance[np.ix_(known, ~known)]
        slopes = np.linalg.solve(covariance[np.ix_(known, known)], cross)
        means = model.mean[~known] + (given - model.mean[known]) @ slopes
        left = covariance[np.ix_(~known, ~known)] - cross.T @ slopes
        return batches.from_dense(np.ones((len(given), 1)), means[:, None], left[None])
    centres, noise = model.centres[:, ~known], model.noise[None, ~known]
    faintest = FAINTEST_NODE / len(centres)
    return batches.concatenate(
        [
            batches.from_dense(shares.astype(np.float64), centres, noise, min_weight=faintest)
            for shares in responsibilities(model.centres[:, known], model.noise[known], given)
        ]
    )


def modes_of(density: Mixtures) -> Mixtures:
    """Heaviest first, without the improbable ones."""
    if density.counts.max() == 1:
        return density
    peaks = find_peaks(density)
    heaviest = peaks.weights[peaks.offsets[:-1]][peaks.owner]
    return batches.select(peaks, peaks.weights >= np.minimum(FAINTEST_MODE, heaviest))


def complete(model: LatentModel, vector: Floats, known: Bools) -> Completion:
    """Unknown entries of `vector` are ignored, and so is any that is NaN."""
    known = known & np.isfinite(vector)
    mean = np.array(vector, dtype=np.float64)
    if known.all():
        return Completion(mean, mean[None], np.ones(1), np.zeros((1, len(mean))))
    density = condition(model, mean[None], known)
    peaks = modes_of(density)
    mean[~known] = batches.mean(density)[0]
    modes, bars = np.tile(mean, (len(peaks.weights), 1)), np.zeros((len(peaks.weights), len(mean)))
    modes[:, ~known] = peaks.means
    bars[:, ~known] = np.sqrt(error_bars(density, peaks).diagonal(axis1=1, axis2=2))
    return Completion(mean, modes, peaks.weights / peaks.weights.sum(), bars)
