"""Stretches of consecutive samples."""

import numpy as np

from analysis.arrays import Bools, Ints


def runs(flags: Bools) -> Ints:
    """(runs, 2) the first index of each run of True, and the one after its last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def fill_gaps(flags: Bools, longest: int) -> Bools:
    """A copy in which runs of False between two Trues are set, if no longer than `longest`."""
    filled = flags.copy()
    for start, end in runs(~flags):
        if start > 0 and end < len(flags) and end - start <= longest:
            filled[start:end] = True
    return filled
