"""Audio to log-mel spectra and cepstra. Each function sees one utterance and nothing else."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import soxr
from librosa.core.convert import fft_frequencies, mel_frequencies
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from analysis.arrays import Floats, Ints
from analysis.signals.types import FRAME_RATE

AUDIO_RATE = 16_000
WINDOW = 400  # 25 ms
FFT_SIZE = 512
BANDS = 40
HIGHEST_HZ = 7400  # resampling dims what is above, so a file's rate would show in its features
CEPSTRA = 18
POWER_FLOOR = 1e-8  # about the rounding noise of 16-bit audio, so digital silence is no outlier
_BATCH = 4096  # windows, so that a long recording needs little memory


def at_analysis_rate(audio: Floats, rate: int) -> Floats:
    samples = np.asarray(audio, dtype=np.float32)
    return samples if rate == AUDIO_RATE else soxr.resample(samples, rate, AUDIO_RATE)


def power_spectra(samples: Floats, centres: Ints) -> Iterator[Floats]:
    """(batch, bins) from Hamming windows on these samples of 16 kHz audio, silent outside."""
    after = max(0, int(centres.max(initial=0)) - len(samples)) + WINDOW // 2
    every = sliding_window_view(np.pad(samples, (WINDOW // 2, after)), WINDOW)
    for batch in np.array_split(centres, len(centres) // _BATCH + 1):
        windows = every[batch]
        # A recorder's constant offset would otherwise leak into the lowest bands.
        windows -= windows.mean(axis=1, keepdims=True)
        windows *= np.hamming(WINDOW + 1)[:-1].astype(np.float32)
        spectra = fft.rfft(windows, FFT_SIZE)
        yield spectra.real**2 + spectra.imag**2


def bin_frequencies() -> Floats:
    return fft_frequencies(sr=AUDIO_RATE, n_fft=FFT_SIZE)


@cache
def band_edges() -> Floats:
    """(BANDS + 2,) in Hz: band i rises from edge i, peaks at edge i + 1 and ends at edge i + 2."""
    return mel_frequencies(BANDS + 2, fmin=0, fmax=HIGHEST_HZ, htk=True)


@cache
def _mel_bank() -> Floats:
    # The same as librosa.filters.mel, whose first call compiles unrelated code for over 10 s.
    triangles = sliding_window_view(band_edges(), 3)
    bank = [np.interp(bin_frequencies(), corners, (0, 1, 0)) for corners in triangles]
    return np.array(bank, dtype=np.float32).T


def log_mel(audio: Floats, rate: int) -> Floats:
    """(frames, BANDS) natural log of the power. Frame i is centred on i / FRAME_RATE seconds."""
    samples = at_analysis_rate(audio, rate)
    centres = np.arange(0, len(samples) + 1, AUDIO_RATE // FRAME_RATE)
    bands = np.concatenate([power @ _mel_bank() for power in power_spectra(samples, centres)])
    return np.asarray(np.log(bands + POWER_FLOOR))


def mfcc(log_mel: Floats, count: int = CEPSTRA) -> Floats:
    """(frames, count), beginning with c0."""
    return np.ascontiguousarray(fft.dct(log_mel, axis=1, norm="ortho")[:, :count])
