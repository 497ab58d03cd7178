"""One utterance's phones, mode counts and entropies as a Praat TextGrid."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
from praatio.utilities.textgrid_io import getTextgridAsStr

from analysis.arrays import Ints
from analysis.signals.types import FRAME_RATE
from analysis.store.results import SpeakerResults

Interval = tuple[float, float, str]


def textgrid_text(speaker: SpeakerResults, analysis: str, utterance: int) -> str:
    """To be saved as UTF-8. `utterance` is an index into the speaker's takes."""
    frames, coils = speaker.frames, speaker.analysis(analysis).coils
    tiers: dict[str, list[Interval]] = {}
    if frames.phones:
        tokens = frames.tokens
        spans = [
            (float(tokens.start[i]), float(tokens.end[i]), frames.phones[tokens.phone[i]])
            for i in np.flatnonzero(tokens.utterance == utterance)
        ]
        tiers["phone"] = [(start, end, phone.label) for start, end, phone in spans]
        tiers["ipa"] = [(start, end, phone.ipa) for start, end, phone in spans]

    first, end = frames.row_starts[utterance : utterance + 2]
    numbers = frames.speech_frames[first:end] - frames.starts[utterance]
    for name in frames.coils:
        counts = np.diff(coils[name].modes.offsets[first : end + 1])
        tiers[f"{name}_modes"] = _runs(numbers, [str(count) for count in counts])
        tiers[f"{name}_entropy"] = _runs(
            numbers, [f"{h:.3f}" for h in coils[name].entropy[first:end]]
        )

    duration = frames.takes[utterance].duration
    span = {"xmin": 0, "xmax": duration}
    listed = [
        {"class": "IntervalTier", "name": name, "entries": _within(intervals, duration), **span}
        for name, intervals in tiers.items()
    ]
    return str(getTextgridAsStr({"tiers": listed, **span}, "long_textgrid", True))


def _runs(numbers: Ints, labels: Sequence[str]) -> list[Interval]:
    """Consecutive frames with one label make an interval, with each frame centred on its time."""
    runs = []
    # A frame's number less its place in the list changes only at a pause.
    keys = zip((numbers - np.arange(len(numbers))).tolist(), labels, strict=True)
    place = 0
    for (skipped, label), members in groupby(keys):
        start = place + skipped - 0.5
        count = len(list(members))
        runs.append((start / FRAME_RATE, (start + count) / FRAME_RATE, label))
        place += count
    return runs


def _within(intervals: Iterable[Interval], duration: float) -> list[Interval]:
    """Praat needs a tier's intervals inside the sound, apart from each other and not empty."""
    kept: list[Interval] = []
    for start, end, label in intervals:
        start, end = max(start, kept[-1][1] if kept else 0), min(end, duration)
        if end > start:
            kept.append((start, end, label))
    return kept
