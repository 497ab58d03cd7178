"""From a table's columns to sensors and times."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.arrays import Floats
from analysis.corpus.contents import Channel, Track
from analysis.errors import CorpusError

CARSTENS_COLUMNS = ("x", "y", "z", "phi", "theta", "rms", "extra")

_UNIT = re.compile(r"\s*[(\[].*[)\]]$|[\s_.](?:mm|cm)$")
_AXIS_LAST = re.compile(r"(?P<name>.+?)(?:[\s_.-]+(?:pos[\s_.-]?|p)?|pos)?(?P<axis>[xyz])", re.I)
_AXIS_FIRST = re.compile(r"(?P<axis>[xyz])[\s_.-]+(?P<name>.+)", re.I)
_NOT_POSITION = re.compile(r".*[\s_.-](?:o|ori|q|rot|vel|acc)", re.I)


def named_channels(names: Sequence[str]) -> tuple[Channel, ...]:
    """Sensors behind names such as `tt_x`, `TTx`, `T3_px`, `tt_posx`, `x_TT` and `TT x (mm)`."""
    sensors: dict[str, Channel] = {}
    for column, raw in enumerate(names):
        name = _UNIT.sub("", raw.strip())
        match = _AXIS_FIRST.fullmatch(name) or _AXIS_LAST.fullmatch(name)
        if match is None or _NOT_POSITION.fullmatch(match["name"]):
            continue
        sensor = sensors.setdefault(match["name"].casefold(), Channel(match["name"], {}))
        if sensor.columns.setdefault(match["axis"].lower(), column) != column:
            raise CorpusError(f"two columns are named {raw!r}. Rename or remove one.")
    return tuple(
        Channel(sensor.name, dict(sorted(sensor.columns.items())))
        for sensor in sensors.values()
        if len(sensor.columns) > 1
    )


def with_columns(track: Track, columns: Sequence[str], skip: int = 0) -> Track:
    """A bare matrix in which `columns` repeat for each sensor, after `skip` leading ones."""
    width = track.values.shape[1] - skip
    if width <= 0 or width % len(columns):
        raise CorpusError(
            f"its {width} columns do not divide into sensors of {len(columns)}. "
            "Set articulation.columns to the columns that each sensor has."
        )
    axes = {axis: columns.index(axis) for axis in "xyz" if axis in columns}
    channels = tuple(
        Channel(f"Ch{number}", {axis: first + column for axis, column in axes.items()})
        for number, first in enumerate(range(skip, skip + width, len(columns)), 1)
    )
    return zeros_as_gaps(replace(track, channels=channels))


def zeros_as_gaps(track: Track) -> Track:
    """Carstens machines write 0, 0, 0 for a sensor that they did not measure."""
    values = track.values.copy()
    for channel in track.channels:
        columns = list(channel.columns.values())
        if len(columns) == 3:
            values[np.ix_((values[:, columns] == 0).all(axis=1), columns)] = np.nan
    return replace(track, values=values)


def evident_columns(values: Floats) -> tuple[str, ...] | None:
    """The Carstens columns, if angles and fitting errors stand where they would put them."""
    for size in (7, 6):
        if values.size and values.shape[1] % size == 0:
            sensors = values.reshape(len(values), -1, size)
            phi, theta, rms = sensors[..., 3], sensors[..., 4], sensors[..., 5]
            impossible = (abs(phi) > 360) | (abs(theta) > 180) | (rms < 0)
            # Positions are smooth and a fitting error is not: this tells it from a height.
            with np.errstate(all="ignore"):
                rough = np.nansum(np.diff(sensors, 2, axis=0) ** 2, axis=(0, 1))
            spare = size == 7 and not np.nan_to_num(sensors[..., 6]).any()
            if impossible.mean() < 0.01 and (spare or rough[5] > 4 * rough[:3].mean()):
                return CARSTENS_COLUMNS[:size]
    return None


def timed(values: Floats, channels: tuple[Channel, ...], times: Floats) -> Track:
    """A track whose rate comes from its time stamps, in spite of jitter and dropped frames."""
    if not len(times):
        raise CorpusError("it holds no frames. Export it again.")
    if not np.isfinite(times).all():
        frame = int(np.argmin(np.isfinite(times))) + 1
        raise CorpusError(f"frame {frame} has no time. Fill it in, or remove that row.")
    times = times.astype(np.float64)
    steps = np.diff(times)
    if (steps < 0).any() or (steps == 0).sum() > len(steps) / 10:
        frame = int(np.argmax(steps < 0 if (steps < 0).any() else steps == 0)) + 1
        raise CorpusError(
            f"time goes from {times[frame - 1]:g} to {times[frame]:g} at frame {frame + 1}. "
            "Export one utterance to a file, in order, with times to at least 4 decimals."
        )
    fresh = np.append(True, steps > 0)
    values, times, steps = values[fresh], times[fresh], steps[steps > 0]
    if not len(steps):
        return Track(values, channels, None, float(times[0]), times)
    usual = steps[steps < 1.6 * np.quantile(steps, 0.5, method="lower")].mean()
    rate = np.maximum(1, np.round(steps / usual)).sum() / (times[-1] - times[0])
    return Track(values, channels, float(f"{rate:.6g}"), float(times[0]), times)
