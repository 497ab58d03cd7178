"""Runs of multimodal frames: what the lanes mark and the M key stops at."""

import numpy as np

from analysis.store import Ints


def multimodal_stretches(frames: Ints) -> Ints:
    """(stretches, 2) first and last frame of each unbroken run in the sorted `frames`."""
    if not len(frames):
        return np.empty((0, 2), int)
    breaks = np.diff(frames) > 1
    return np.column_stack([frames[np.r_[True, breaks]], frames[np.r_[breaks, True]]])
