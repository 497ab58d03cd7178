"""What one file holds, in its own axes and units."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analysis.arrays import Bools, Floats
from analysis.corpus.limits import MAX_FILE_BYTES


@dataclass(frozen=True)
class Channel:
    """One sensor."""

    name: str
    columns: dict[str, int]  # axis letter to column of Track.values


@dataclass(frozen=True)
class Track:
    values: Floats  # (frames, columns); NaN where the format says missing
    channels: tuple[Channel, ...] = ()  # empty for a bare matrix
    rate: float | None = None
    start: float = 0.0  # time of the first frame
    times: Floats | None = None  # (frames,), if the file stamps each frame
    name: str = ""  # of the MATLAB variable

    def positions(self, channel: Channel) -> Floats:
        """(frames, axes). A frame that lacks one axis lacks all; a silent channel is all gap."""
        with np.errstate(invalid="ignore"):  # signalling NaNs
            positions = self.values[:, list(channel.columns.values())].astype(np.float64)
        valid = np.isfinite(positions).all(axis=1)
        positions[~valid if positions[valid].any() else slice(None)] = np.nan
        return positions


@dataclass(frozen=True)
class Interval:
    start: float
    end: float
    label: str


@dataclass(frozen=True)
class Tier:
    name: str
    intervals: tuple[Interval, ...]
    segmented: bool = True  # False for points and for items without times
    unit: float = 1.0  # seconds per step of the times, as far as the format tells
    sample_rate: float | None = None  # if the times were counted in audio samples


@dataclass(frozen=True)
class Audio:
    rate: int
    samples: Floats  # (samples, channels)

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate


@dataclass(frozen=True)
class Palatography:
    on: Bools  # (frames, 8, 8), laid out like Contacts.on
    rate: float | None
    start: float = 0.0


@dataclass(frozen=True)
class Contents:
    tracks: tuple[Track, ...] = ()
    tiers: tuple[Tier, ...] = ()
    audio: Audio | None = None
    epg: Palatography | None = None
    sentence: str = ""
    notes: tuple[str, ...] = ()  # how anything ambiguous was read


@dataclass(frozen=True)
class Format:
    """A file is recognised by its first bytes or, failing that, by its extension."""

    name: str
    read: Callable[[Path], Contents]
    signature: bytes | None = None  # a regular expression
    suffixes: tuple[str, ...] = ()
    max_bytes: int = MAX_FILE_BYTES
