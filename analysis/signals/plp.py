"""Perceptual linear prediction (Hermansky 1990), with log energy."""

from functools import cache

import numpy as np
from scipy import fft

from analysis.arrays import Floats
from analysis.signals.acoustics import (
    AUDIO_RATE,
    POWER_FLOOR,
    at_analysis_rate,
    bin_frequencies,
    power_spectra,
)

ORDER = 12
CRITICAL_BANDS = 21  # about one per Bark up to 8 kHz
LOUDNESS_EXPONENT = 0.33
LIFTER_EXPONENT = 0.6


def plp(audio: Floats, rate: int, times: Floats) -> Floats:
    """(times, ORDER + 1): cepstra 1 to ORDER, then log10 energy, of 25 ms around each time."""
    centres = np.round(times * AUDIO_RATE).astype(np.int64)
    batches = power_spectra(at_analysis_rate(audio, rate), centres)
    return np.concatenate([_with_energy(power + POWER_FLOOR) for power in batches])


def _with_energy(power: Floats) -> Floats:
    energy = np.log10(power.sum(axis=1, keepdims=True))
    return np.hstack([plp_cepstra(power), energy], dtype=np.float32)


def plp_cepstra(power: Floats) -> Floats:
    """(frames, ORDER) liftered cepstra of the all-pole model of each auditory spectrum."""
    loudness = (power @ _hearing()) ** LOUDNESS_EXPONENT
    # The outermost bands are cut in half by 0 Hz and the Nyquist frequency.
    loudness[:, [0, -1]] = loudness[:, [1, -2]]
    predictor = _levinson(fft.irfft(loudness)[:, : ORDER + 1])
    cepstra = np.zeros_like(predictor)
    for n in range(1, ORDER + 1):
        earlier = (cepstra[:, 1:n] * predictor[:, n - 1 : 0 : -1]) @ (np.arange(1, n) / n)
        cepstra[:, n] = -predictor[:, n] - earlier
    return np.asarray(cepstra[:, 1:] * np.arange(1, ORDER + 1) ** LIFTER_EXPONENT)


@cache
def _hearing() -> Floats:
    """(bins, CRITICAL_BANDS) masking curves, each weighted for equal loudness."""
    barks = 6 * np.arcsinh(bin_frequencies() / 600)
    centres = np.linspace(0, barks[-1], CRITICAL_BANDS)
    above = barks[:, None] - centres
    masking = 10 ** np.minimum(0, np.minimum(above + 0.5, -2.5 * (above - 0.5)))
    squared = (600 * np.sinh(centres / 6)) ** 2
    sensitivity = (squared / (squared + 400**2)) ** 2 * (squared + 1200**2) / (squared + 3100**2)
    return np.asarray(masking * sensitivity)


def _levinson(autocorrelation: Floats) -> Floats:
    """(frames, ORDER + 1) prediction-error filters, for all frames at once."""
    predictor = np.zeros_like(autocorrelation)
    predictor[:, 0] = 1
    error = autocorrelation[:, :1].copy()
    for n in range(1, ORDER + 1):
        unexplained = (predictor[:, :n] * autocorrelation[:, n:0:-1]).sum(axis=1, keepdims=True)
        reflection = -unexplained / error
        predictor[:, 1 : n + 1] += reflection * predictor[:, n - 1 :: -1]
        error *= 1 - reflection**2
    return predictor
