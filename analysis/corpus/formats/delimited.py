"""CSV, TSV and other columns of text, the Carstens text export included."""

import re
from pathlib import Path

import numpy as np

from analysis.corpus.columns import named_channels, timed, zeros_as_gaps
from analysis.corpus.contents import Contents, Format, Track
from analysis.corpus.tables import Table, parse_table
from analysis.corpus.text import read_text

_TIME = re.compile(
    r"(?:t|time|times|timestamp|seconds|secs?)(?:[\s_.]*[(\[]?(?P<unit>s|sec|ms|msec)[)\]]?)?", re.I
)


def read(path: Path) -> Contents:
    table = parse_table(read_text(path))
    clock = next((i for i, name in enumerate(table.header) if _TIME.fullmatch(name)), None)
    columns = _position_columns(table, clock)
    values = table.numbers(columns)
    channels = named_channels([table.header[i] for i in columns] if table.header else [])
    blank = table.blank_rows()
    if clock is None:
        note = (
            f"line {table.cells.index[int(np.argmax(blank))]} has only empty cells. With no time "
            "column such a row counts as a lost frame: delete it if it is none."
        )
        track = zeros_as_gaps(Track(values, channels))
        return Contents(tracks=(track,), notes=(note,) if blank.any() else ())
    per_second = 1000 if "ms" in table.header[clock].lower() else 1
    track = timed(values[~blank], channels, table.numbers([clock])[~blank, 0] / per_second)
    return Contents(tracks=(zeros_as_gaps(track),))


def _position_columns(table: Table, clock: int | None) -> list[int]:
    named = [i for channel in named_channels(table.header) for i in channel.columns.values()]
    return named or [i for i in table.filled_columns() if i != clock and table.is_numeric(i)]


FORMAT = Format("table", read, suffixes=(".csv", ".tsv", ".txt", ".dat", ".pal", ".asc"))
