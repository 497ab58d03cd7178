"""Which utterances are held out together."""

import numpy as np

from analysis.arrays import Ints
from analysis.errors import TooLittleDataError
from analysis.signals.types import Frames

FOLDS = 8
MIN_TEXTS = 3  # one to test on, one to calibrate on, one to learn from


def utterance_folds(frames: Frames, seed: int) -> Ints:
    """(utterances,) fold numbers from 0. Takes of one text share a fold."""
    text = frames.take_text
    spoken = np.unique(text[np.diff(frames.row_starts) > 0])
    if len(spoken) < MIN_TEXTS:
        raise TooLittleDataError(
            f"{frames.speaker} has speech of {len(spoken)} text(s), and holding some out needs "
            f"at least {MIN_TEXTS}. Add recordings of other texts."
        )
    fold = np.zeros(text.max() + 1, dtype=np.int64)
    fold[np.random.default_rng(seed).permutation(spoken)] = np.arange(len(spoken)) % FOLDS
    return fold[text]
