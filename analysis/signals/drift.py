"""The 2012 paper's drift correction."""

import numpy as np
from scipy import ndimage

from analysis.arrays import Floats

DRIFT_WIDTH = 7.0  # utterances: the deviation of the smoothing window


def smooth_over_order(values: Floats, weights: Floats, width: float) -> Floats:
    """A weighted running mean along the first axis; NaN where nothing near has any weight."""
    weights = np.where(np.isfinite(values), weights, 0.0)
    total, mass = (
        ndimage.gaussian_filter1d(part, width, axis=0, mode="constant")
        for part in (np.nan_to_num(values) * weights, weights)
    )
    return np.asarray(total / np.where(mass > 0, mass, np.nan))


def drift_shifts(means: Floats, counts: Floats) -> Floats:
    """(utterances, coils, 2) what to add so that the smoothed utterance means stay level."""
    weights = np.broadcast_to(counts[:, :, None], means.shape)
    overall = np.nansum(means * weights, axis=0) / np.maximum(weights.sum(axis=0), 1)
    return np.nan_to_num(overall - smooth_over_order(means, weights, DRIFT_WIDTH))
