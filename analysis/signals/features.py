"""The 2012 paper's acoustic features: neighbouring frames' MFCCs joined, then reduced by PCA."""

from collections.abc import Iterator

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.errors import TooLittleDataError
from analysis.signals.acoustics import mfcc
from analysis.signals.types import Frames, Projection

CONTEXT_FRAMES = 11
KEPT_VARIANCE = 0.98
_BATCH = 16_384


def neighbours(starts: Ints, at: Ints, offsets: Ints) -> Ints:
    """(at, offsets) the frames around those in `at`. An utterance's end frames repeat."""
    utterance = np.searchsorted(starts, at, side="right") - 1
    first, last = starts[utterance, None], starts[utterance + 1, None] - 1
    return np.asarray(np.clip(at[:, None] + offsets, first, last))


def stack(values: Floats, starts: Ints, at: Ints, context: int = CONTEXT_FRAMES) -> Floats:
    """(at, context * columns): the values of the frames centred on each of `at`, joined."""
    around = neighbours(starts, at, np.arange(context) - context // 2)
    return values[around].reshape(len(at), context * values.shape[1])


def _batches(cepstra: Floats, starts: Ints, at: Ints, context: int) -> Iterator[Floats]:
    for part in np.array_split(at, len(at) // _BATCH + 1):
        yield stack(cepstra, starts, part, context)


def fit_projection(
    cepstra: Floats, starts: Ints, at: Ints, context: int = CONTEXT_FRAMES
) -> Projection:
    """The principal axes that hold KEPT_VARIANCE of the variance of the frames in `at`."""
    if len(at) < 2:
        raise TooLittleDataError("There is no speech to learn from. Check the audio and labels.")
    centre = np.tile(cepstra[at].mean(axis=0, dtype=np.float64), context)
    total, scatter = np.zeros(len(centre)), np.zeros((len(centre), len(centre)))
    for batch in _batches(cepstra, starts, at, context):
        centred = batch - centre
        total += centred.sum(axis=0)
        scatter += centred.T @ centred
    offset = total / len(at)
    variances, axes = np.linalg.eigh(scatter / len(at) - np.outer(offset, offset))
    variances, axes = variances[::-1], axes[:, ::-1]
    count = 1 + int(np.argmax(np.cumsum(variances) >= KEPT_VARIANCE * variances.sum()))
    # An axis's sign is arbitrary; fixing it makes results the same on every LAPACK.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])
    return Projection(context, centre + offset, axes[:, :count].copy(), variances[:count].copy())


def project(projection: Projection, cepstra: Floats, starts: Ints, at: Ints) -> Floats:
    """(at, components) float32, not whitened."""
    mean, axes = projection.mean.astype(np.float32), projection.axes.astype(np.float32)
    batches = _batches(cepstra, starts, at, projection.context)
    return np.concatenate([(batch - mean) @ axes for batch in batches], dtype=np.float32)


def paper_features(frames: Frames, context: int = CONTEXT_FRAMES) -> tuple[Floats, Projection]:
    """(rows, components) for a speaker's speech, and the projection fitted to all of it."""
    cepstra = mfcc(frames.log_mel)
    projection = fit_projection(cepstra, frames.starts, frames.speech_frames, context)
    return project(projection, cepstra, frames.starts, frames.speech_frames), projection
