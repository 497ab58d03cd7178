"""Which moment of one utterance answers to which of another."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

import numpy as np

from analysis.store import FRAME_RATE, Floats, Frames, Ints
from app.viewer.sounds import spectral_shapes

MAX_WARPED_FRAMES = 1000


@dataclass(frozen=True)
class Alignment:
    """`first[i]` seconds answers to `second[i]`, and times between them in proportion."""

    by: Literal["time", "phone", "sound"]
    first: Floats
    second: Floats


def align(first: Frames, first_index: int, second: Frames, second_index: int) -> Alignment:
    ends = np.array(
        [[0, 0], [first.takes[first_index].duration, second.takes[second_index].duration]]
    )
    if first.speaker == second.speaker and first_index == second_index:
        return Alignment("time", *ends.T)
    pairs = _shared_boundaries(first, first_index, second, second_index)
    if len(pairs):
        return Alignment("phone", *np.vstack([ends[0], pairs, ends[1]]).T)
    pairs = _warp(_spectra(first, first_index), _spectra(second, second_index)) / FRAME_RATE
    return Alignment("sound", *np.vstack([pairs, ends[1]]).T)


def _spoken(frames: Frames, utterance: int) -> tuple[list[str], Floats]:
    tokens = frames.tokens
    own = np.flatnonzero(tokens.utterance == utterance)
    own = own[np.array([frames.phones[p].kind != "silence" for p in tokens.phone[own]], bool)]
    symbols = [frames.phones[phone].ipa for phone in tokens.phone[own]]
    return symbols, np.column_stack([tokens.start[own], tokens.end[own]])


def _shared_boundaries(
    first: Frames, first_index: int, second: Frames, second_index: int
) -> Floats:
    """(boundaries, 2) start and end of every phone that both utterances have, in order."""
    symbols, spans = _spoken(first, first_index)
    other_symbols, other_spans = _spoken(second, second_index)
    blocks = SequenceMatcher(None, symbols, other_symbols, autojunk=False).get_matching_blocks()
    return np.vstack(
        [
            np.column_stack([spans[a : a + size].ravel(), other_spans[b : b + size].ravel()])
            for a, b, size in blocks
        ]
    )


def _spectra(frames: Frames, utterance: int) -> Floats:
    """Less their mean, which is mostly the voice and the microphone."""
    log_mel = frames.log_mel[slice(*frames.starts[utterance : utterance + 2])]
    return np.asarray(log_mel - log_mel.mean(axis=0))


def _warp(first: Floats, second: Floats) -> Ints:
    """(steps, 2) the frames of each on the cheapest path, by dynamic time warping."""
    stride = max(len(first), len(second)) // MAX_WARPED_FRAMES + 1
    first, second = first[::stride], second[::stride]
    both = np.vstack([first, second])
    a, b = np.split(spectral_shapes(both, both).astype(float), [len(first)])
    cost = np.sqrt(np.maximum((a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T, 0))

    total = np.full((len(a) + 1, len(b) + 1), np.inf)
    total[0, 0] = 0
    for i, row in enumerate(cost, 1):
        from_above = row + np.minimum(total[i - 1, 1:], total[i - 1, :-1])
        # Steps along the row, all at once: the best entry point so far, plus the costs since.
        running = row.cumsum()
        total[i, 1:] = running + np.minimum.accumulate(from_above - running)

    path = [cost.shape]
    while path[-1] != (1, 1):
        i, j = path[-1]
        path.append(min([(i - 1, j - 1), (i - 1, j), (i, j - 1)], key=total.__getitem__))
    return np.asarray((np.array(path[::-1]) - 1) * stride)
