"""The 2012 paper's drift correction."""

import numpy as np
from scipy import ndimage

from analysis.arrays import Floats
from analysis.signals.offsets import centred

DRIFT_WIDTH = 7.0  # utterances: the deviation of the smoothing window


def smoothed_means(means: Floats) -> Floats:
    """(utterances, coils, 2) means, smoothed over the recording order, about their own mean."""
    total, mass = (
        ndimage.gaussian_filter1d(part, DRIFT_WIDTH, axis=0, mode="constant")
        for part in (np.nan_to_num(centred(means)), np.isfinite(means).astype(float))
    )
    return np.asarray(total / np.maximum(mass, 1e-12))
