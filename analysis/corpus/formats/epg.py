"""Raw electropalatography: a byte for each row and a bit for each contact."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.arrays import Bools
from analysis.corpus.contents import Contents, Format, Palatography
from analysis.errors import CorpusError

Bytes = NDArray[np.uint8]

_CORNERS = 0b1000_0001  # the front row has no electrodes here
_MOST_CORNER_FRAMES = 0.05


class _Layout(NamedTuple):
    frame_bytes: int
    rows: slice  # of a frame's bytes, from front to back
    rate: float | None


_BACK_FIRST = slice(7, None, -1)
_LAYOUTS = (
    _Layout(8, _BACK_FIRST, None),
    _Layout(12, _BACK_FIRST, 200),  # MOCHA, as a working reader has it
    _Layout(12, slice(4, 12), 200),  # MOCHA, as its README has it
    _Layout(8, slice(0, 8), None),
)


def read(path: Path) -> Contents:
    on, rate = contacts_of(np.fromfile(path, np.uint8))
    return Contents(epg=Palatography(on, rate))


def contacts_of(data: Bytes, sizes: tuple[int, ...] = (8, 12)) -> tuple[Bools, float | None]:
    """The contacts in whichever layout fits the bytes, and the rate that it implies."""
    readings = [
        (data.reshape(-1, layout.frame_bytes), layout)
        for layout in _LAYOUTS
        if layout.frame_bytes in sizes and len(data) % layout.frame_bytes == 0
    ]
    if not readings:
        raise CorpusError(
            f"its {len(data)} bytes are not whole frames of 8 or 12. "
            "It was cut short: copy it again."
        )
    frames, layout = min(readings, key=lambda reading: _misfit(*reading))
    if _corner_share(frames[:, layout.rows]) > _MOST_CORNER_FRAMES:
        raise CorpusError(
            "no layout of 8 or 12 bytes gives it a front row of six contacts. "
            "Export it as raw frames of a 62-contact palate, without a header."
        )
    on = np.unpackbits(frames[:, layout.rows, None], axis=2, bitorder="little").astype(bool)
    on[:, 0, [0, 7]] = False
    return on, layout.rate


def _corner_share(rows: Bytes) -> float:
    return float(np.mean(rows[:, 0] & _CORNERS != 0))


def _misfit(frames: Bytes, layout: _Layout) -> tuple[float, float]:
    """The right layout leaves the corners alone; of several, it changes least between frames."""
    rows = frames[:, layout.rows]
    changes = np.bitwise_count(rows[1:] ^ rows[:-1]).sum() / max(1, np.bitwise_count(rows).sum())
    return _corner_share(rows), float(changes)


FORMAT = Format("epg", read, suffixes=(".epg",), max_bytes=2**26)
