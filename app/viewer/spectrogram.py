"""The wide-band spectrogram that phoneticians read formants from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

WINDOW_SECONDS = 0.006  # short enough to merge the harmonics of most voices
HOP_SECONDS = 0.002
BAND_HZ = 62.5
TOP_HZ = 8000
RANGE_DB = 55
PRE_EMPHASIS = 0.97
MAX_COLUMNS = 16_000  # browsers refuse much wider images


@dataclass(frozen=True)
class Spectrogram:
    """Column i is centred on i * hop seconds. Row 0 is the band at `top` Hz, the last at 0 Hz."""

    hop: float
    top: float
    levels: NDArray[np.uint8]  # (bands, columns); 255 is the loudest point


def spectrogram(samples: NDArray[np.int16], rate: int) -> Spectrogram:
    width = round(WINDOW_SECONDS * rate)
    hop = max(round(HOP_SECONDS * rate), -(-len(samples) // MAX_COLUMNS))
    size = round(rate / BAND_HZ)
    bands = int(min(TOP_HZ, rate / 2) * size / rate) + 1

    sound = np.pad(samples.astype(np.float32), (width // 2 + 1, width - width // 2))
    sound = sound[1:] - PRE_EMPHASIS * sound[:-1]
    windows = np.lib.stride_tricks.sliding_window_view(sound, width)[::hop]
    spectra = np.fft.rfft(windows * np.hanning(width).astype(np.float32), size)[:, :bands]
    decibels = 20 * np.log10(np.abs(spectra) + 1)
    shade = (decibels - max(decibels.max() - RANGE_DB, 0)) / RANGE_DB
    levels = np.round(255 * shade.clip(0, 1)).astype(np.uint8)
    return Spectrogram(hop / rate, (bands - 1) * rate / size, levels.T[::-1])
