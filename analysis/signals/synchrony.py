"""The delay at which movement best follows the sound, for a speaker and for each utterance."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, signal

from analysis.arrays import Bools, Floats, Ints
from analysis.signals.acoustics import mfcc
from analysis.signals.types import FRAME_RATE

REACH = FRAME_RATE  # frames of delay that are tried, each way
LAGS = np.arange(-REACH, REACH + 1)
_CEPSTRA = 13
_MOST_FRAMES = 40_000
_SLOWEST_FRAMES = 12  # slower change than this says nothing about timing


@dataclass(frozen=True)
class Synchrony:
    """A positive lag means that the movement comes late."""

    coupling: Floats  # (lags,) shared variance of sound and movement, over all utterances
    agreement: Floats  # (utterances, lags) correlation of movement with its prediction
    frames: Ints  # (utterances,) usable frames

    @property
    def lag(self) -> int:
        return int(LAGS[np.argmax(self.coupling)])

    @property
    def background(self) -> float:
        """The usual coupling, as a share of the best."""
        return float(np.median(self.coupling) / (self.coupling.max() + 1e-12))

    @property
    def rival(self) -> float:
        """The next peak's height above the usual coupling, as a share of the best one's."""
        heights = self.coupling - np.median(self.coupling)
        apart = abs(LAGS - self.lag) > _SLOWEST_FRAMES
        return float(heights[apart].max() / (heights.max() + 1e-12))


def synchrony(log_mel: Floats, movement: Floats, speech: Bools, starts: Ints) -> Synchrony:
    """`movement` is (frames, channels), with NaN where unknown."""
    known = np.isfinite(movement)
    sound = _whitened(_fast_part(mfcc(log_mel, _CEPSTRA), speech[:, None], starts))
    motion = _whitened(_fast_part(movement, known, starts))
    usable = np.add.reduceat(speech & known.any(axis=1), starts[:-1], dtype=np.int64)
    every = -(-len(sound) // _MOST_FRAMES)
    sample = np.repeat(np.arange(len(usable)) % every == 0, np.diff(starts))
    heard, moved = sound[sample], np.pad(motion[sample], ((REACH, REACH), (0, 0)))
    cross = np.array([heard.T @ moved[first : first + len(heard)] for first in LAGS + REACH])
    coupling = ((cross / len(heard)) ** 2).sum(axis=(1, 2))
    predicted = sound @ cross[np.argmax(coupling)]
    parts = zip(np.split(predicted, starts[1:-1]), np.split(motion, starts[1:-1]), strict=True)
    return Synchrony(coupling, np.array([_agreement(*part) for part in parts]), usable)


def _fast_part(values: Floats, known: Bools, starts: Ints) -> Floats:
    """Each utterance's values less their local mean, and 0 where unknown."""
    weights = np.broadcast_to(known, values.shape).astype(np.float32)
    fast = np.where(known, values, 0).astype(np.float32)
    for part, weight in zip(*(np.split(a, starts[1:-1]) for a in (fast, weights)), strict=True):
        total, count = ndimage.uniform_filter1d([part, weight], 2 * _SLOWEST_FRAMES + 1, axis=1)
        part -= weight * total / np.maximum(count, 1e-3)
    return fast


def _whitened(values: Floats) -> Floats:
    variances, axes = np.linalg.eigh(values.T @ values / len(values))
    # The floor keeps channels that hold only noise from counting as much as the rest.
    scales = np.sqrt(np.maximum(variances, 0) + 0.01 * variances.mean() + 1e-12)
    return np.asarray(values @ (axes / scales))


def _agreement(predicted: Floats, motion: Floats) -> Floats:
    padded = np.pad(motion, ((REACH, REACH), (0, 0)))
    sums = signal.fftconvolve(padded, predicted[::-1], "valid", axes=0).sum(axis=1)
    return np.asarray(sums / (np.linalg.norm(predicted) * np.linalg.norm(motion) + 1e-12))
