"""Pellet tracks of the Wisconsin X-ray microbeam database."""

from pathlib import Path

import numpy as np

from analysis.corpus.columns import named_channels, timed
from analysis.corpus.contents import Contents, Format
from analysis.corpus.tables import parse_table
from analysis.corpus.text import read_text
from analysis.errors import CorpusError

_PELLETS = ("UL", "LL", "T1", "T2", "T3", "T4", "MNI", "MNM")
_MISSING = 1_000_000
_STEPS_PER_SECOND = 1e6


def read(path: Path) -> Contents:
    table = parse_table(read_text(path))
    names = [f"{pellet}_{axis}" for pellet in _PELLETS for axis in "xy"]
    if len(table.filled_columns()) != 1 + len(names):
        raise CorpusError(
            f"it has {len(table.filled_columns())} columns, not a time and eight pellets. "
            'Copy it again, or set articulation.format = "table".'
        )
    rows = table.numbers(range(1 + len(names)))[~table.blank_rows()]
    values = np.where(abs(rows[:, 1:]) >= _MISSING, np.nan, rows[:, 1:])
    return Contents(tracks=(timed(values, named_channels(names), rows[:, 0] / _STEPS_PER_SECOND),))


FORMAT = Format("xrmb", read, suffixes=(".txy",))
