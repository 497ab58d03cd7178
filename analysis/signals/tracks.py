"""One utterance's coil tracks, from the articulograph's rate to the frame grid."""

from functools import lru_cache

import numpy as np
from scipy import interpolate, signal

from analysis.arrays import Floats
from analysis.corpus.types import CoilTracks
from analysis.signals.runs import runs
from analysis.signals.types import FRAME_RATE

CUTOFF_HZ = 20.0
_PADDING = 0.1  # seconds, in which the filter settles


@lru_cache(maxsize=16)
def _low_pass(rate: float) -> Floats:
    return np.asarray(signal.butter(4, CUTOFF_HZ, fs=rate, output="sos"))


def _smooth(xy: Floats, rate: float) -> Floats:
    if rate <= 2 * CUTOFF_HZ:
        return xy
    padding = min(len(xy) - 1, round(_PADDING * rate))
    return np.asarray(signal.sosfiltfilt(_low_pass(rate), xy, axis=0, padlen=padding))


def on_frame_grid(tracks: CoilTracks, count: int) -> Floats:
    """(count, coils, 2) low-passed without delay. NaN in gaps and after the tracks' end."""
    grid = np.full((count, tracks.xy.shape[1], 2), np.nan, dtype=np.float32)
    at = np.round(np.arange(count) * (tracks.rate / FRAME_RATE), 6)
    present = np.asarray(np.isfinite(tracks.xy).all(axis=2))
    whole = present.all(axis=0)
    # Each unbroken stretch is filtered alone, so nothing is smeared across a gap.
    for coils in (np.flatnonzero(whole), *np.flatnonzero(~whole)[:, None]):
        for start, end in runs(present[:, coils[0]]) if len(coils) else ():
            inside = np.flatnonzero((at >= start) & (at <= end - 1))
            smooth = _smooth(tracks.xy[start:end, coils].astype(np.float64), tracks.rate)
            grid[inside[:, None], coils] = _between_samples(smooth, at[inside] - start)
    return grid


def _between_samples(values: Floats, at: Floats) -> Floats:
    if np.all(at == at.round()):
        return values.take(at.astype(int), axis=0)
    return np.asarray(interpolate.CubicSpline(np.arange(len(values)), values)(at))
