"""Carstens `.pos`: the AG501's has a header, the AG500's has none."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from analysis.corpus.columns import CARSTENS_COLUMNS, with_columns
from analysis.corpus.contents import Contents, Format, Track
from analysis.corpus.limits import MAX_COLUMNS, require_held
from analysis.errors import CorpusError

_AG500_CHANNELS = 12
_AG500_RATE = 200.0
_SIGNATURE = rb"AG50xDATA_V(\d{3})\s+"
_FARTHEST_MM = 1e4
_LEAST_PLAUSIBLE_SHARE = 0.8
_PROBED_FRAMES = 2000


def read(path: Path) -> Contents:
    data = path.read_bytes()
    if path.suffix.lower() == ".amp":
        raise CorpusError("it holds amplitudes. Calculate the positions, and use the .pos files.")
    headed = data.startswith(b"AG50x")
    offset, channels, rate = _header(data) if headed else (0, _AG500_CHANNELS, _AG500_RATE)
    width = channels * len(CARSTENS_COLUMNS)
    frames, spare = divmod(len(data) - offset, 4 * width)
    if spare or not frames:
        raise CorpusError(
            f"it does not hold whole frames of {channels} channels. "
            "It was cut short: copy it again."
        )
    values = np.frombuffer(data, "<f4", offset=offset).reshape(frames, width)
    track = with_columns(Track(values, rate=rate), CARSTENS_COLUMNS)
    if not headed:
        _require_positions(track)
    return Contents(tracks=(track,))


def _header(data: bytes) -> tuple[int, int, float]:
    """The data's offset, the number of channels and the rate."""
    start = re.match(_SIGNATURE + rb"(\d{1,12})\s", data)
    if start is None:
        raise CorpusError("its header is damaged. Copy it again.")
    if int(start[1]) not in (2, 3):
        raise CorpusError(f"it has version {int(start[1])}, not 2 or 3. Export it as text.")
    offset = int(start[2])
    require_held(offset, len(data), "bytes")
    channels = re.search(rb"NumberOfChannels=([1-9]\d{0,11})\s", data[:offset])
    rate = re.search(rb"SamplingFrequencyHz=([1-9]\d{0,11}(?:\.\d+)?)(?![\w.])", data[:offset])
    if channels is None or rate is None or int(channels[1]) * len(CARSTENS_COLUMNS) > MAX_COLUMNS:
        raise CorpusError("its header gives no usable channel count or rate. Copy it again.")
    return offset, int(channels[1]), float(rate[1])


def _require_positions(track: Track) -> None:
    """With no header, only the numbers can show that this is some other kind of file."""
    probe = replace(track, values=track.values[:: 1 + len(track.values) // _PROBED_FRAMES])
    sizes = abs(np.concatenate([probe.positions(channel) for channel in probe.channels]))
    sizes = sizes[sizes > 0]
    if len(sizes) and np.mean((sizes > 1e-6) & (sizes < _FARTHEST_MM)) < _LEAST_PLAUSIBLE_SHARE:
        raise CorpusError(
            "it has no AG501 header, and its numbers are not an AG500's positions. "
            'Copy it again, or set articulation.format = "table" if it is text.'
        )


FORMAT = Format("carstens", read, signature=_SIGNATURE, suffixes=(".pos",))
