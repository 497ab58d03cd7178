"""Small speakers and densities whose truth is known."""

from dataclasses import replace

import numpy as np

from analysis.corpus.types import Phone
from analysis.measures.types import CoilDensities
from analysis.mixtures.types import Mixtures
from analysis.signals.types import FRAME_RATE, Cleaning, Frames, Take, Tokens

PHONES = (
    *(Phone(label, label, "stop") for label in "pbtdkg"),
    Phone("sh", "ʃ", "fricative"),
    Phone("ng", "ŋ", "nasal"),
    Phone("@", "ə", "vowel"),
    Phone("sil", "", "silence"),
)
COILS = ("LL", "TT", "TD")


def make_frames(
    utterances=60, *, sequence=None, length=12, phones=PHONES, sounds_like=None, coils=COILS
):
    """Tokens of `length` frames, each phone with a spectrum of its own; coils are unit noise.

    `sequence` is (utterances, tokens) phone indices, by default all phones in random order.
    `sounds_like` gives, for each phone, the phone whose spectrum it takes.
    """
    rng = np.random.default_rng(0)
    if sequence is None:
        sequence = rng.permuted(np.tile(np.arange(len(phones)), (utterances, 1)), axis=1)
    utterances, each = np.shape(sequence)
    phone = np.ravel(sequence)
    token = np.repeat(np.arange(len(phone)), length)
    start = np.tile(np.arange(each), utterances) * length / FRAME_RATE
    spectra = rng.normal(0, 2, (len(phones), 40))
    if sounds_like is not None:
        spectra = spectra[sounds_like]
    still = np.zeros((utterances, len(coils), 2))
    return Frames(
        speaker="s1",
        coils=coils,
        phones=phones,
        takes=tuple(
            Take(f"{i + 1:03}", str(i), "", each * length / FRAME_RATE) for i in range(utterances)
        ),
        starts=np.arange(utterances + 1) * each * length,
        log_mel=(spectra[phone[token]] + rng.normal(size=(len(token), 40))).astype(np.float32),
        speech=np.array([p.kind != "silence" for p in phones])[phone[token]],
        positions=rng.normal(size=(len(token), len(coils), 2)),
        token=token,
        tokens=Tokens(
            np.repeat(np.arange(utterances), each), start, start + length / FRAME_RATE, phone
        ),
        palatograms=None,
        palate=None,
        palate_estimated=False,
        cleaning=Cleaning((), still, still),
    )


def without_labels(frames):
    none = np.zeros(0, dtype=int)
    tokens = Tokens(none, np.zeros(0), np.zeros(0), none)
    return replace(frames, phones=(), token=np.full_like(frames.token, -1), tokens=tokens)


def moved(frames, coil, height):
    """A copy with this coil raised by `height`, one value for each token."""
    positions = frames.positions.copy()
    positions[:, frames.coils.index(coil), 1] += np.asarray(height)[frames.token]
    return replace(frames, positions=positions)


def make_densities(multimodal, *, apart=8.0, **fields):
    """Unit Gaussians at the origin; in `multimodal` rows, two of them at y = ±apart / 2."""
    counts = np.asarray(multimodal).astype(int) + 1
    rows = len(counts)
    offsets = np.concatenate([[0], np.cumsum(counts)])
    owner = np.repeat(np.arange(rows), counts)
    rank = np.arange(offsets[-1]) - offsets[owner]
    two = counts[owner] == 2
    means = np.column_stack([np.zeros(len(owner)), two * (0.5 - rank) * apart])
    weights = np.where(two, 0.6 - 0.2 * rank, 1.0)
    modes = Mixtures(offsets, weights, means, np.eye(2)[None], np.zeros(len(owner), dtype=int))
    rng = np.random.default_rng(rows)
    defaults = {
        "density": modes,
        "modes": modes,
        "mean": np.zeros((rows, 2)),
        "entropy": rng.normal(size=rows),
        "n_peaks": counts,
        "n_merged": counts,
        "levels": np.zeros((rows, 2)),
        "log_density": np.full(rows, -2.0),
        "region": rng.random(rows),
        "path": np.zeros(rows, dtype=int),
    }
    return CoilDensities(**defaults | fields)


def unimodal_coils(frames):
    return {name: make_densities(np.zeros(len(frames.row_phone), bool)) for name in frames.coils}
