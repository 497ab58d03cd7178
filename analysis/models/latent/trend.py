"""Where the unknown variables are heading, judged from the samples around each one.

The trend is the conditional mean, smoothed over time and then corrected by a linear filter. The
filter learns how far one set of variables leads or trails the other, as a closure does its burst.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, ndimage

from analysis.arrays import Bools, Floats
from analysis.models.latent.gtm import responsibilities
from analysis.models.latent.types import Correction, TopographicMap
from analysis.signals.features import neighbours

WIDTH = 0.04  # seconds: the deviation of the smoothing window
LAGS = np.linspace(-0.1, 0.1, 11)  # seconds
AXES = 13  # principal axes that the filter sees, of the known variables and of the mean each
RIDGE = 1000.0  # samples; with far fewer, the correction fades away


@dataclass(frozen=True)
class Stretches:
    """Joint vectors in order of time."""

    vectors: Floats  # (samples, variables)
    run_starts: Bools  # (samples,) those that do not follow the one before
    rate: float


def fit_correction(
    model: TopographicMap, stretches: Stretches, known: Bools, taught: Bools
) -> Correction:
    """The unknown variables of samples outside `taught` are never read."""
    given, centres = stretches.vectors[:, known], model.centres[:, ~known].astype(np.float32)
    shares = responsibilities(model.centres[:, known], model.noise[known], given)
    mean = np.concatenate([batch @ centres for batch in shares])
    inputs = np.hstack([given, mean])
    centre, axes = inputs.mean(axis=0), linalg.block_diag(_whitening(given), _whitening(mean))
    heard = _in_context((inputs - centre) @ axes, stretches)[taught]
    missed = stretches.vectors[taught][:, ~known] - _smoothed(mean, stretches)[taught]
    gram = heard.T @ heard + RIDGE * np.eye(heard.shape[1])
    return Correction(centre, axes, np.linalg.solve(gram, heard.T @ missed))


def trend_of(
    mean: Floats, stretches: Stretches, known: Bools, correction: Correction | None
) -> Floats:
    """(samples, unknown), from the conditional mean and the known variables alone."""
    trend = _smoothed(mean, stretches)
    if correction is None:
        return trend
    inputs = np.hstack([stretches.vectors[:, known], mean]) - correction.centre
    return np.asarray(trend + _in_context(inputs @ correction.axes, stretches) @ correction.weights)


def _smoothed(values: Floats, stretches: Stretches) -> Floats:
    runs = np.split(values, np.flatnonzero(stretches.run_starts[1:]) + 1)
    width = WIDTH * stretches.rate
    return np.concatenate([ndimage.gaussian_filter1d(run, width, axis=0) for run in runs])


def _in_context(values: Floats, stretches: Stretches) -> Floats:
    starts = np.append(np.flatnonzero(stretches.run_starts), len(values))
    lags = np.round(LAGS * stretches.rate).astype(int)
    return values[neighbours(starts, np.arange(len(values)), lags)].reshape(len(values), -1)


def _whitening(values: Floats) -> Floats:
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(values.T)))
    # The floor keeps an axis that holds only rounding errors from being magnified.
    deviations = np.sqrt(np.maximum(variances, 1e-3 * variances[-1]) + 1e-12)
    return np.asarray((axes / deviations)[:, -AXES:], dtype=np.float32)
