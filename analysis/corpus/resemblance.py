"""Whether takes sound like one text, which their names alone cannot say."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from analysis.arrays import Floats
from analysis.corpus.contents import Audio

_FRAME_SECONDS = 0.02
_MOST_SECONDS = 30
_BAND_EDGES_HZ = np.geomspace(200, 5000, 13)
_RANGE = 1e-3  # speech has at least this share of the loudest frame's power
_STEPS = 48


def sketch(audio: Audio) -> Floats | None:
    """(steps, bands): the course of the spectrum through the speech, whatever its length."""
    size = max(2, round(_FRAME_SECONDS * audio.rate))
    samples = audio.samples[: _MOST_SECONDS * audio.rate, 0]
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    band = np.digitize(np.fft.rfftfreq(size, 1 / audio.rate), _BAND_EDGES_HZ)
    in_band = band[:, None] == np.arange(1, len(_BAND_EDGES_HZ))
    power = abs(np.fft.rfft(frames * np.hanning(size))) ** 2 @ in_band
    level = power.sum(axis=1)
    if not level.any():
        return None
    loud = np.flatnonzero(level > _RANGE * level.max())
    spectra = np.log(power + _RANGE**2 * level.max())
    steps = spectra[np.linspace(loud[0], loud[-1], _STEPS).round().astype(int)]
    return np.asarray(steps - steps.mean(axis=0))


def resemblance(sketches: Sequence[Floats], groups: Sequence[int]) -> float:
    """How often a take is closer to one of its own group than to one of another: 0.5 by chance."""
    same = np.equal.outer(groups, groups)
    trials = (same & ~np.eye(len(same), dtype=bool))[:, :, None] & ~same[:, None, :]
    if not trials.any():
        return 0.5
    distances = _warped_distances(sketches)
    return float((distances[:, :, None] < distances[:, None, :])[trials].mean())


def _warped_distances(sketches: Sequence[Floats]) -> Floats:
    """(takes, takes), by dynamic time warping of all pairs at once."""
    count, steps = len(sketches), np.stack(sketches, axis=1).reshape(-1, sketches[0].shape[1])
    costs = cdist(steps, steps).reshape(_STEPS, count, _STEPS, count)
    best = np.full((_STEPS + 1, _STEPS + 1, count, count), np.inf)
    best[0, 0] = 0
    for i, j in product(range(_STEPS), repeat=2):
        before = np.minimum(best[i, j], np.minimum(best[i, j + 1], best[i + 1, j]))
        best[i + 1, j + 1] = costs[i, :, j] + before
    return np.asarray(best[-1, -1])
