"""What the time lanes draw beside a coil's measured position."""

import numpy as np

from analysis.store import FRAME_RATE, Floats, Mixtures

BAND_MASS = 0.9
HALVINGS = 12


def speeds(positions: Floats) -> Floats:
    """(frames,) in mm/s, by central differences; NaN at the ends and beside a gap."""
    speed = np.full(len(positions), np.nan)
    speed[1:-1] = np.linalg.norm(positions[2:] - positions[:-2], axis=1) * FRAME_RATE / 2
    speed[np.isnan(positions[:, 0])] = np.nan
    return speed


def _normal_cdf(z: Floats) -> Floats:
    # Within 0.0002 of the true one. numpy has no erf, and the server does not import scipy.
    return np.asarray(0.5 + 0.5 * np.tanh(z * (0.7978846 + 0.0356774 * z * z)))


def predicted_band(density: Mixtures) -> Floats:
    """(mixtures, axis, low/high): the central BAND_MASS of each axis's marginal density."""
    if not len(density):
        return np.empty((0, 2, 2))
    first, counts = density.offsets[:-1], density.counts
    weights = density.weights.astype(np.float32)
    means = density.means.T.astype(np.float32, order="C")
    variances = density.planar_covariances[:, [0, 2]][density.shape]
    deviations = np.sqrt(variances.T.astype(np.float32, order="C"))
    wanted = np.array([1 - BAND_MASS, 1 + BAND_MASS])[:, None, None] / 2

    low = np.minimum.reduceat(means - 2 * deviations, first, axis=1)[None]
    high = np.maximum.reduceat(means + 2 * deviations, first, axis=1)[None]
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        shares = _normal_cdf((np.repeat(middle, counts, axis=-1) - means) / deviations)
        below = np.add.reduceat(weights * shares, first, axis=-1) < wanted
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return np.asarray((low + high) / 2).T
