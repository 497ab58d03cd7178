"""A palate trace as one line from front to back."""

from pathlib import Path

import numpy as np

from analysis.arrays import Floats
from analysis.corpus.columns import with_columns
from analysis.corpus.config import ArticulationConfig, PalateConfig
from analysis.corpus.contents import Track
from analysis.corpus.formats.registry import read_file
from analysis.corpus.sensors import Sensor, find_sensor, sensors_in
from analysis.corpus.text import naming
from analysis.errors import CorpusError

_MOST_OUTLINE_POINTS = 150  # more than this is a sweep of a probe, not a drawn outline
_BINS = 40
_TOP = 0.9  # the probe is on the palate where it is highest


def read_palate(path: Path, config: PalateConfig, layout: ArticulationConfig) -> Floats:
    tracks = read_file(path).tracks
    back, up = config.back or layout.back, config.up or layout.up
    with naming(path):
        sensors = _sensors(tracks, layout, back[1] + up[1])
        if config.channel is not None:
            chosen = find_sensor(sensors, config.channel)
            sensors = [chosen] if chosen else []
        unit = config.unit or layout.unit
        traces = [sensor.midsagittal(unit, back, up, layout.missing) for sensor in sensors]
        traces = [trace[~np.isnan(trace[:, 0])] for trace in traces]
        traces = [trace for trace in traces if len(trace) > 1 and np.ptp(trace[:, 0]) > 0]
        if not traces:
            raise CorpusError("no sensor traces a palate in it. Check palate.channel.")
    # The probe is the sensor that travels farthest.
    trace = max(traces, key=lambda xy: float(np.ptp(np.quantile(xy[:, 0], [0.05, 0.95]))))
    if len(trace) > _MOST_OUTLINE_POINTS:
        return _upper_outline(trace)
    return trace if trace[0, 0] < trace[-1, 0] else trace[::-1]


def _sensors(tracks: tuple[Track, ...], layout: ArticulationConfig, plane: str) -> list[Sensor]:
    if len(tracks) == 1 and not tracks[0].channels and tracks[0].values.shape[1] in (2, 3):
        track = with_columns(tracks[0], plane if tracks[0].values.shape[1] == 2 else "xyz")
        return [Sensor(track, track.channels[0])]
    return sensors_in(tracks, layout)


def _upper_outline(trace: Floats) -> Floats:
    front, back = np.quantile(trace[:, 0], [0.005, 0.995])
    bins = np.digitize(trace[:, 0], np.linspace(front, back, _BINS + 1))
    groups = (trace[bins == number] for number in range(1, _BINS + 1))
    return np.array([(np.median(g[:, 0]), np.quantile(g[:, 1], _TOP)) for g in groups if len(g)])
