"""How well each estimator recovers the unknown variables from the known."""

import numpy as np

from analysis.arrays import Bools, Floats
from analysis.measures.latent_path import walk
from analysis.mixtures.surface import log_density
from analysis.models.latent.trend import Stretches
from analysis.models.latent.types import Correction, LatentModel


def estimator_errors(
    model: LatentModel, stretches: Stretches, known: Bools, correction: Correction | None = None
) -> dict[str, Floats]:
    """By estimator, (samples, 2): the squared norm and the maximum norm of its error."""
    found, truth = walk(model, stretches, known, correction), stretches.vectors[:, ~known]
    modes = found.modes
    of_mean, of_modes = _norms(found.mean - truth), _norms(modes.means - truth[modes.owner])
    heights = log_density(found.density, modes.means, modes.owner)
    of_highest = of_modes[np.lexsort((-heights, modes.owner))[modes.offsets[:-1]]]
    return {
        "mean": of_mean,
        "g-mode": of_highest,
        "c-mode": np.minimum.reduceat(of_modes, modes.offsets[:-1]),  # closest in each norm
        "hybrid": np.where(modes.counts[:, None] == 1, of_mean, of_highest),
        "path": of_modes[found.path],
    }


def _norms(errors: Floats) -> Floats:
    return np.column_stack([(errors**2).sum(axis=1), np.abs(errors).max(axis=1)])
