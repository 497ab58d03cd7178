"""Small speakers whose coils follow their audio, so that means vary with what is said."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from analysis.corpus.types import CoilTracks, Phone, Recording, Segment, Speaker, Utterance
from analysis.signals.assemble import speaker_frames
from analysis.work import Work

COILS = ("LJ", "UL", "LL", "TT", "TB", "TD")
REST = np.array([[5, -25], [-10, 2], [-5, -28], [19, -8], [33, -3], [46, 0]], dtype=float)
REACH = np.array([1, 0.5, 1.5, 3, 3, 2.5])[:, None]
HEAD = np.array([[0.0, 0.0], [-2.0, 59.0]])
RATE = 200
PHONES = [Phone(label, label, "vowel") for label in "aeiou"]
PAUSE = Phone("sil", "", "silence")


def utterance(rng, phones=None):
    """1.2 s: a pause, ten phones of 0.1 s that are each a tone and a posture, and a pause."""
    phones = rng.integers(len(PHONES), size=10) if phones is None else phones
    hz = np.repeat([0, *(400 + 500 * phones), 0], 1600)
    audio = 0.3 * np.sin(2 * np.pi * np.cumsum(hz) / 16_000) * (hz > 0)
    postures = np.random.default_rng(0).normal(size=(len(PHONES), *REST.shape)) * REACH
    targets = np.repeat(postures[[phones[0], *phones, phones[-1]]], RATE // 10, axis=0)
    moves = targets + rng.normal(size=targets.shape) * REACH * 1.5
    xy = REST + ndimage.gaussian_filter1d(moves, 4, axis=0) + rng.normal(0, 0.1, REST.shape) * REACH
    labels = [PAUSE, *(PHONES[index] for index in phones), PAUSE]
    return Utterance(
        audio=audio + rng.normal(0, 1e-3, len(audio)),
        audio_rate=16_000,
        coils=CoilTracks(RATE, xy),
        references=None,
        contacts=None,
        segments=tuple(Segment(i / 10, (i + 1) / 10, phone) for i, phone in enumerate(labels)),
    )


def utterances(count, seed=0):
    rng = np.random.default_rng(seed)
    return [utterance(rng) for _ in range(count)]


def speaker_of(spoken, texts=None, coils=COILS):
    texts = range(len(spoken)) if texts is None else texts
    recordings = tuple(
        Recording(f"u{index}", str(text), "", (), lambda one=one: one)
        for index, (one, text) in enumerate(zip(spoken, texts, strict=True))
    )
    return Speaker(name="toy", coils=coils, palate=None, recordings=recordings, reading="")


def frames_of(spoken, texts=None, **options):
    return speaker_frames(speaker_of(spoken, texts), Work(), **options)


def with_xy(one, xy):
    return replace(one, coils=CoilTracks(one.coils.rate, xy))


def shifted(spoken, offsets):
    return [with_xy(one, one.coils.xy + by) for one, by in zip(spoken, offsets, strict=True)]


def found(frames, *kinds):
    return [(p.kind, p.utterance, p.coil) for p in frames.cleaning.problems if p.kind in kinds]


def cleaned_means(frames):
    return frames.cleaning.raw_means + frames.cleaning.shifts
