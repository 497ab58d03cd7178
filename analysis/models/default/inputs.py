"""What the model hears. Nothing here is fitted, and no row depends on another utterance."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from analysis.arrays import Floats, Ints
from analysis.signals.acoustics import mfcc
from analysis.signals.features import neighbours

CEPSTRA = 24
NEAR_OFFSETS = np.array([-3, 0, 3, -6, 6])  # frames
FAR_OFFSETS = np.array([-20, -12, 12, 20])
FAR_CEPSTRA = 12
# The spectrum's outline within 30 ms: the columns that the nonlinear terms see.
CLOSE_COLUMNS = (CEPSTRA * np.arange(3)[:, None] + np.arange(14)).ravel()
UTTERANCE_GAP = 100  # frames; beyond the reach of any smoothing


@dataclass(frozen=True)
class Heard:
    inputs: Floats  # (rows, inputs)
    clock: Ints  # (rows,) frame numbers, with a gap between utterances

    def __getitem__(self, rows: Ints | slice) -> "Heard":
        return Heard(self.inputs[rows], self.clock[rows])


def smoother(clock: Ints, width: float) -> csr_array:
    """The matrix that averages rows with their neighbours in time; `width` is in frames."""
    reach = int(np.ceil(2.5 * width))
    clock = clock.astype(np.int32)
    near = np.add.outer(np.arange(len(clock)), np.arange(-reach, reach + 1), dtype=np.int32)
    inside = near.clip(0, len(clock) - 1)
    distance = clock[inside] - clock[:, None]
    bell = np.append(np.exp(-0.5 * (np.arange(reach + 1) / width) ** 2), 0).astype(np.float32)
    weights = bell[abs(distance).clip(max=reach + 1)] * (near == inside)
    weights /= weights.sum(axis=1, keepdims=True)
    first = np.arange(len(clock) + 1) * near.shape[1]
    entries = (weights.ravel(), inside.ravel(), first)
    return csr_array(entries, shape=(len(clock), len(clock)))


def hear(log_mel: Floats, starts: Ints, at: Ints) -> Heard:
    """For the frames in `at`, of utterances that begin at `starts`."""
    utterance = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    clock = np.arange(len(log_mel)) + UTTERANCE_GAP * utterance
    cepstra = mfcc(log_mel, CEPSTRA)
    near = (smoother(clock, 1.2) @ cepstra)[neighbours(starts, at, NEAR_OFFSETS)]
    far = (smoother(clock, 3) @ cepstra[:, :FAR_CEPSTRA])[neighbours(starts, at, FAR_OFFSETS)]
    columns = [part[:, offset] for part in (near, far) for offset in range(part.shape[1])]
    return Heard(np.hstack([*columns, log_mel[at]], dtype=np.float32), clock[at])
