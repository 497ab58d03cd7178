"""NDI Wave tables, in both dialects. Column names repeat, so sensors are found by position."""

import re
from pathlib import Path

import numpy as np

from analysis.arrays import Floats
from analysis.corpus.columns import timed
from analysis.corpus.contents import Channel, Contents, Format
from analysis.corpus.tables import Table, parse_table
from analysis.corpus.text import read_text
from analysis.errors import CorpusError

_CLOCK = r"(?:Wav Time|AudioTime ?\[s\])"
_SENSOR_COLUMNS = 8  # after the state or status: a position and a quaternion, in either order
_MISSING_BELOW = -1e20  # written as -3.697314E28


def read(path: Path) -> Contents:
    text = read_text(path)
    heading = re.search(rf'^[#" ]*{_CLOCK}', text, re.M | re.I)
    if heading is None:
        raise CorpusError("its first column is neither Wav Time nor AudioTime[s]. Export it again.")
    title_lines = text.count("\n", 0, heading.start())
    table = parse_table("\n" * title_lines + text[heading.start() :], ragged=True)
    sensors = [
        _sensor(table, column)
        for column, name in enumerate(table.header)
        if re.fullmatch(r"state|(?:.*\W)?status", name, re.I)
    ]
    if not sensors:
        raise CorpusError("it has no State or Status column. Export it again with all columns.")
    names = [name for name, _ in sensors]
    if len(set(names)) < len(names):
        names = [f"Sensor {place}" for place in range(1, len(names) + 1)]
    channels = tuple(
        Channel(name, {axis: 3 * place + i for i, axis in enumerate("xyz")})
        for place, name in enumerate(names)
    )
    kept = ~table.blank_rows()
    values = np.hstack([positions for _, positions in sensors])[kept]
    return Contents(tracks=(timed(values, channels, table.numbers([0])[kept, 0]),))


def _sensor(table: Table, state: int) -> tuple[str, Floats]:
    names = table.header[state + 1 : state + _SENSOR_COLUMNS]
    columns = [
        state + 1 + place
        for axis in "xyz"
        for place, name in enumerate(names)
        if re.fullmatch(rf"T?{axis}(?: ?\[mm\])?", name, re.I)
    ]
    if len(columns) != 3:
        raise CorpusError(f"no position follows column {state + 1}. Export it with all columns.")
    positions = table.numbers(columns)
    positions[positions < _MISSING_BELOW] = np.nan
    if table.header[state].lower() != "state":
        return re.sub(r"(?i)\W*status$", "", table.header[state]) or "Sensor", positions
    # A tool that is not OK can still show plausible numbers.
    positions[table.words(state).str.upper().to_numpy() != "OK"] = np.nan
    return table.header[max(0, state - 2)], positions


FORMAT = Format("ndi", read, signature=rb'(?i)(?:.*[\r\n])?[#" ]*' + _CLOCK.encode())
