"""How alike two moments of speech sound."""

from functools import lru_cache

import numpy as np

from analysis.store import Floats, SpeakerResults

DIMENSIONS = 12
FITTED_FRAMES = 20_000


def spectral_shapes(log_mel: Floats, fitted: Floats) -> Floats:
    """(frames, DIMENSIONS) on the main axes of the spectra `fitted`.

    The axes are half whitened: loudness then neither swamps the formants nor is ignored.
    """
    variances, axes = np.linalg.eigh(np.cov(fitted, rowvar=False))
    scales = np.maximum(variances[-DIMENSIONS:], 1e-9) ** -0.25
    projection = (axes[:, -DIMENSIONS:] * scales).astype(np.float32)
    return np.asarray(log_mel @ projection - fitted.mean(axis=0) @ projection)


@lru_cache(maxsize=4)
def speaker_shapes(speaker: SpeakerResults) -> Floats:
    frames = speaker.frames
    speech = frames.speech_frames
    fitted = frames.log_mel[speech[:: len(speech) // FITTED_FRAMES + 1]]
    return spectral_shapes(frames.log_mel, fitted)
