"""Where each coil sat in each utterance, once what was said is accounted for."""

from itertools import pairwise

import numpy as np

from analysis.arrays import Floats
from analysis.signals.acoustics import mfcc
from analysis.signals.features import neighbours
from analysis.signals.types import Frames

FEWEST_FRAMES = 10
_LAGS = np.array([-4, 0, 4])
_RIDGE = 100.0  # in frames; keeps a handful of short utterances from being overfitted


def speech_means(frames: Frames, positions: Floats) -> Floats:
    """(utterances, coils, 2); NaN for a coil with fewer than FEWEST_FRAMES."""
    means = np.full((len(frames.takes), *positions.shape[1:]), np.nan)
    for index, (start, end) in enumerate(pairwise(frames.starts)):
        spoken = positions[start:end][frames.speech[start:end]]
        counts = np.isfinite(spoken).sum(axis=0)
        total = np.nansum(spoken, axis=0, dtype=np.float64)
        np.divide(total, counts, out=means[index], where=counts >= FEWEST_FRAMES)
    return means


def content_effects(frames: Frames, positions: Floats) -> Floats:
    """(utterances, coils, 2) how far the sounds of each utterance should move its mean.

    The regression on spectra and phones learns only from movement within utterances, so no drift,
    step or head movement can enter it.
    """
    cepstra, means = mfcc(frames.log_mel), np.nan_to_num(speech_means(frames, positions))
    one_hot = np.eye(len(frames.phones) + 1, len(frames.phones), dtype=np.float32)
    width = len(_LAGS) * cepstra.shape[1] + len(frames.phones)
    gram, cross = np.zeros((width, width)), np.zeros((width, means[0].size))
    sounds = np.zeros((*means.shape[:2], width))
    for index, (first, last) in enumerate(pairwise(frames.row_starts)):
        if last - first < FEWEST_FRAMES:
            continue
        at = frames.speech_frames[first:last]
        spectra = cepstra[neighbours(frames.starts, at, _LAGS)].reshape(len(at), -1)
        x = np.hstack([spectra, one_hot[frames.row_phone[first:last]]], dtype=np.float64)
        present = np.isfinite(positions[at, :, 0])
        counts = present.sum(axis=0)
        sounds[index] = present.T @ x / np.maximum(counts, 1)[:, None]
        moved = np.nan_to_num(positions[at] - means[index]) * (counts >= FEWEST_FRAMES)[:, None]
        x -= x.mean(axis=0)
        gram += x.T @ x
        cross += x.T @ moved.reshape(len(at), -1)
    ridge = _RIDGE * np.diag(gram) / max(1, len(frames.speech_frames)) + 1e-6
    weights = np.linalg.solve(gram + np.diag(ridge), cross).reshape(width, -1, 2)
    return np.asarray(np.einsum("ucw,wca->uca", sounds, weights))


def centred(values: Floats) -> Floats:
    """Less their mean over the first axis, ignoring NaN."""
    counts = np.maximum(np.isfinite(values).sum(axis=0), 1)
    return np.asarray(values - np.nansum(values, axis=0) / counts)
