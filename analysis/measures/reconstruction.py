"""How well each estimator recovers the unknown variables from the known."""

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.mixtures import batches
from analysis.mixtures.paths import continuous_path
from analysis.mixtures.surface import log_density
from analysis.mixtures.types import Mixtures
from analysis.models.latent.completion import condition, modes_of
from analysis.models.latent.trend import Correction, Stretches, trend_of
from analysis.models.latent.types import LatentModel

TREND_WEIGHT = 2.0  # what a unit of squared distance from the trend costs, in units of path length


def estimator_errors(
    model: LatentModel, stretches: Stretches, known: Bools, correction: Correction | None = None
) -> dict[str, Floats]:
    """By estimator, (samples, 2): the squared norm and the maximum norm of its error."""
    density, truth = condition(model, stretches.vectors, known), stretches.vectors[:, ~known]
    modes, mean = modes_of(density), batches.mean(density)
    of_mean, of_modes = _norms(mean - truth), _norms(modes.means - truth[modes.owner])
    heights = log_density(density, modes.means, modes.owner)
    of_highest = of_modes[np.lexsort((-heights, modes.owner))[modes.offsets[:-1]]]
    trend = trend_of(mean, stretches, known, correction)
    path = guided_path(modes, trend, float(model.noise[~known].sum()), stretches.run_starts)
    return {
        "mean": of_mean,
        "g-mode": of_highest,
        "c-mode": np.minimum.reduceat(of_modes, modes.offsets[:-1]),  # closest in each norm
        "hybrid": np.where(modes.counts[:, None] == 1, of_mean, of_highest),
        "path": of_modes[modes.offsets[:-1] + path],
    }


def _norms(errors: Floats) -> Floats:
    return np.column_stack([(errors**2).sum(axis=1), np.abs(errors).max(axis=1)])


def guided_path(modes: Mixtures, trend: Floats, noise: float, run_starts: Bools) -> Ints:
    """(samples,) the rank of each mode on a short path that keeps near the trend.

    Among dozens of modes, the shortest path alone settles on any that happens to persist.
    `noise`, the model's total noise variance, is the unit of squared distance.
    """
    astray = ((modes.means - trend[modes.owner]) ** 2).sum(axis=1) / noise
    guided = Mixtures(
        offsets=modes.offsets,
        weights=np.exp(-np.minimum(astray, 500)),
        means=modes.means,
        covariances=np.full((1, trend.shape[1]), noise),
        shape=np.zeros_like(modes.shape),
    )
    return continuous_path(guided, run_starts, mass_weight=TREND_WEIGHT)
