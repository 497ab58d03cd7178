"""Which frames of an utterance are speech."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from analysis.arrays import Bools, Floats, Ints
from analysis.corpus.types import Segment
from analysis.signals.acoustics import POWER_FLOOR
from analysis.signals.runs import fill_gaps
from analysis.signals.types import FRAME_RATE

RANGE_DB = 35.0  # speech lies within this of the utterance's peak,
ABOVE_NOISE_DB = 6.0  # and this far above its background
LONGEST_CLOSURE = 15  # frames; a shorter silence is a stop's closure, not a pause
SHORTEST_SOUND = 3  # frames


def speech_by_energy(log_mel: Floats) -> Bools:
    """(frames,) for wherever there are no labels."""
    # The lowest two bands hold mains hum and rumble.
    level = 10 * np.log10(np.exp(log_mel[:, 2:], dtype=np.float64).mean(axis=1))
    peak = ndimage.median_filter(level, 5).max()  # a click is no peak
    if peak < 10 * np.log10(POWER_FLOOR) + ABOVE_NOISE_DB:
        return np.zeros(len(level), dtype=bool)
    # In a recording with no pause at all, the quietest frames are not background.
    above_noise = min(np.percentile(level, 5) + ABOVE_NOISE_DB, peak - 2 * ABOVE_NOISE_DB)
    loud = level > max(peak - RANGE_DB, above_noise)
    return fill_gaps(ndimage.binary_opening(loud, np.ones(SHORTEST_SOUND)), LONGEST_CLOSURE)


def segment_of_frames(segments: Sequence[Segment], count: int) -> Ints:
    """(count,) index of the segment that holds each frame's centre, or -1."""
    owner = np.full(count, -1, dtype=np.int32)
    for index, segment in enumerate(segments):
        # Rounding first keeps a boundary such as 0.07 s on its frame.
        times = np.round(np.array([segment.start, segment.end]) * FRAME_RATE, 4)
        first, after = np.ceil(times.clip(0, count)).astype(int)
        owner[first:after] = index
    return owner
