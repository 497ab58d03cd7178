"""The utterance list: which utterances pass the filters, and where their multimodal frames are."""

from collections.abc import Sequence

import numpy as np

from analysis.store import Bools, CoilAnalysis, Frames

STRIP_CELLS = 48


def multimodal_rows(
    frames: Frames, analysis: CoilAnalysis, coils: Sequence[str], phones: Sequence[int] | None
) -> Bools:
    """(rows,) whether any of `coils` has several modes, within `phones` if any are given."""
    several = np.zeros(len(frames.speech_frames), bool)
    for coil in coils:
        several |= analysis.coils[coil].n_modes > 1
    return several if phones is None else several & np.isin(frames.row_phone, phones)


def _with_phones(frames: Frames, phones: Sequence[int] | None) -> Bools:
    """(utterances,) whether each has one of `phones`."""
    utterances, tokens = np.arange(len(frames.takes)), frames.tokens
    wanted = utterances if phones is None else tokens.utterance[np.isin(tokens.phone, phones)]
    return np.isin(utterances, wanted)


def opening_utterance(
    frames: Frames,
    analysis: CoilAnalysis | None,
    coils: Sequence[str],
    phones: Sequence[int] | None,
) -> int:
    """The first with a multimodal frame under the filters, or else the first with the phones."""
    if analysis is not None and (rows := multimodal_rows(frames, analysis, coils, phones)).any():
        return int(frames.row_utterance[rows.argmax()])
    return int(_with_phones(frames, phones).argmax())


def _texts(frames: Frames) -> list[str]:
    """What each utterance says; where the corpus has no sentences, its phones."""
    tokens = frames.tokens
    symbols = np.array([p.ipa if p.kind != "silence" else "" for p in frames.phones], object)
    starts = np.searchsorted(tokens.utterance, np.arange(1, len(frames.takes)))
    spoken = np.split(symbols[tokens.phone], starts)
    return [take.text or "".join(own) for take, own in zip(frames.takes, spoken, strict=True)]


def listing(
    frames: Frames,
    analysis: CoilAnalysis | None,
    *,
    coils: Sequence[str],
    phones: Sequence[int] | None,
    text: str,
    only_multimodal: bool,
) -> dict[str, object]:
    count = len(frames.takes)
    words, texts = text.casefold().split(), _texts(frames)
    lines = (
        f"{take.name} {said}".casefold() for take, said in zip(frames.takes, texts, strict=True)
    )
    passes = np.array([all(word in line for word in words) for line in lines])
    passes &= _with_phones(frames, phones)

    strips, multimodal = np.zeros((count, STRIP_CELLS), bool), np.zeros(count, int)
    if analysis is not None:
        rows = np.flatnonzero(multimodal_rows(frames, analysis, coils, phones))
        utterance = frames.row_utterance[rows]
        offset = frames.speech_frames[rows] - frames.starts[utterance]
        strips[utterance, offset * STRIP_CELLS // np.diff(frames.starts)[utterance]] = True
        multimodal = np.bincount(utterance, minlength=count)
        passes &= (multimodal > 0) | (not only_multimodal)

    return {
        "total": count,
        "cells": STRIP_CELLS,
        "utterances": [
            {
                "index": index,
                "name": frames.takes[index].name,
                "text": texts[index],
                "duration": float(frames.takes[index].duration),
                "multimodal": int(multimodal[index]),
                "strip": np.flatnonzero(strips[index]).tolist(),
            }
            for index in np.flatnonzero(passes).tolist()
        ],
    }
