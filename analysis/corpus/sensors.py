"""From a file's channels to coils in millimetres on the audio's clock."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.arrays import Floats
from analysis.corpus.columns import evident_columns, with_columns
from analysis.corpus.config import ArticulationConfig
from analysis.corpus.contents import Channel, Track
from analysis.corpus.limits import MAX_TRACK_RATE, require_duration
from analysis.corpus.types import CoilTracks
from analysis.errors import CorpusError

_FARTHEST_MM = 1e7  # beyond this a value is some program's mark for "missing"
_WIDEST_STEP = 1.5  # in frames; a longer step between time stamps is a gap


@dataclass(frozen=True)
class Sensor:
    track: Track
    channel: Channel

    def midsagittal(self, unit: float, back: str, up: str, missing: float | None = None) -> Floats:
        """(frames, 2) in mm."""
        axes = list(self.channel.columns)
        if back[1] not in axes or up[1] not in axes:
            raise CorpusError(
                f"channel {self.channel.name} has the axes {' and '.join(axes)}. "
                "Set back and up to two of those."
            )
        xy = self.track.positions(self.channel)[:, [axes.index(back[1]), axes.index(up[1])]]
        gaps = abs(xy) > _FARTHEST_MM / unit
        if missing is not None:
            gaps |= np.isclose(xy, missing, rtol=1e-6, atol=0)
        xy[gaps.any(axis=1)] = np.nan
        return xy * [float(f"{back[0]}1") * unit, float(f"{up[0]}1") * unit]


def sensors_in(tracks: Sequence[Track], config: ArticulationConfig) -> list[Sensor]:
    if not any(track.channels for track in tracks):
        tracks = [_laid_out(tracks, config)]
    return [Sensor(track, channel) for track in tracks for channel in track.channels]


def _laid_out(matrices: Sequence[Track], config: ArticulationConfig) -> Track:
    if not matrices:
        raise CorpusError("it holds no positions. Check articulation.files.")
    chosen = [track for track in matrices if config.variable in (None, track.name)]
    if len(chosen) != 1:
        names = ", ".join(track.name for track in matrices)
        raise CorpusError(f"it holds the matrices {names}. Set articulation.variable to one.")
    columns = config.columns or evident_columns(chosen[0].values[:, config.skip_columns :])
    if columns is None:
        raise CorpusError(
            "its columns are not named like TT_x and TT_y. Set articulation.columns to the "
            'columns that each sensor has, such as ["x", "y", "z"].'
        )
    return with_columns(chosen[0], columns, config.skip_columns)


def find_sensor(sensors: Sequence[Sensor], wanted: int | str) -> Sensor | None:
    """By name, or by number: the one in names such as `Sensor 3`, else the place in the file."""
    names = [sensor.channel.name.casefold() for sensor in sensors]
    if isinstance(wanted, int) or wanted.isdecimal():
        if all(re.fullmatch(r"(?:ch|channel|sensor)?[ _]?\d+", name) for name in names):
            names = [str(int(re.sub(r"\D", "", name))) for name in names]
        else:
            names = [str(place) for place in range(1, len(names) + 1)]
    key = str(wanted).casefold()
    return sensors[names.index(key)] if key in names else None


def coil_tracks(
    sensors: Sequence[Sensor], coils: Mapping[str, int | str], config: ArticulationConfig
) -> CoilTracks | None:
    """A coil that this file lacks is all gap; None if it lacks them all."""
    found = [find_sensor(sensors, channel) for channel in coils.values()]
    clocked = {i: _clocked(sensor.track, config) for i, sensor in enumerate(found) if sensor}
    if not clocked:
        return None
    rate = max(own_rate for _, own_rate in clocked.values())
    end = max(times[-1] for times, _ in clocked.values())
    require_duration(end)
    grid = np.arange(max(0, round(end * rate) + 1)) / rate
    xy = np.full((len(grid), len(found), 2), np.nan)
    for index, sensor in enumerate(found):
        if sensor:
            own = sensor.midsagittal(config.unit, config.back, config.up, config.missing)
            xy[:, index] = _resampled(own, *clocked[index], grid)
    return CoilTracks(rate, xy)


def _clocked(track: Track, config: ArticulationConfig) -> tuple[Floats, float]:
    """Each frame's time, and the rate. A rate in corpus.toml overrules the file's."""
    rate = config.rate or track.rate
    if rate is None:
        raise CorpusError("it does not state its rate. Set articulation.rate, in Hz.")
    if not 10 <= rate <= MAX_TRACK_RATE:
        raise CorpusError(
            f"it gives a rate of {rate:g} Hz, so its times are probably not in seconds. "
            "Set articulation.rate."
        )
    if track.times is None or track.rate is None:
        track = replace(track, times=track.start + np.arange(len(track.values)) / rate, rate=rate)
    assert track.times is not None and track.rate is not None
    return track.times * (track.rate / rate) + config.offset, rate


def _resampled(xy: Floats, times: Floats, rate: float, grid: Floats) -> Floats:
    if len(times) == len(grid) and abs(times - grid).max() < 0.02 / rate:
        return xy
    place = np.interp(grid, times, np.arange(len(times)))
    # A grid point on a frame takes that frame alone, so that a gap does not grow.
    place = np.where(abs(place - place.round()) < 0.02, place.round(), place)
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    result = xy[before] + (place - before)[:, None] * (xy[after] - xy[before])
    nearest = np.minimum(abs(grid - times[before]), abs(grid - times[after]))
    dropped = (times[after] - times[before]) * rate > _WIDEST_STEP
    result[(dropped & (nearest * rate > 0.5)) | (nearest * rate > _WIDEST_STEP)] = np.nan
    return np.asarray(result)
