"""The one CSV writer, for the command line and the app."""

import math
import os
import re
import secrets
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from analysis.errors import PolytractError

Columns = Mapping[str, Any]  # equally long arrays or sequences, by column name

NUMBER = "%.7g"
# Signs alone compute nothing, and `@`, the schwa, starts a formula only before more syntax.
FORMULA = re.compile(r"\s*(?:[=+\-](?![=+\-]*\Z)|@.*[(|!=+\-*/&^<>])|[\t\r]", re.DOTALL)


def csv_chunks(tables: Iterable[Columns]) -> Iterator[bytes]:
    """One file from consecutive pieces of a table. None, NaN and infinities are left empty.

    The byte-order mark tells Excel that the file is UTF-8. Whole columns are formatted at once,
    which is several times faster than pandas' writer.
    """
    for index, table in enumerate(tables):
        if index == 0:
            # A reader that keeps the mark would take a quote after it as part of the name.
            names = [name if name.isidentifier() else _field(name) for name in table]
            yield BOM_UTF8 + _lines([names])
        yield _lines(zip(*(_column(table[name]) for name in table), strict=True))


def write_csv(path: Path, tables: Iterable[Columns]) -> None:
    """A file that is already there is replaced only by a complete new one."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            with path.open("wb") as stream:
                stream.writelines(csv_chunks(tables))
            return
        target = path.resolve()
        pending = target.with_name(f".polytract-{secrets.token_hex(4)}.partial")
        try:
            with pending.open("xb") as file:
                file.writelines(csv_chunks(tables))
                file.flush()
                os.fsync(file.fileno())
            pending.replace(target)
        finally:
            pending.unlink(missing_ok=True)
    except OSError as error:
        raise PolytractError(
            f"Cannot write {path}: {error.strerror or error}. Name a file in a folder that exists "
            "and has room, and close it in any other program."
        ) from error


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    return "\n".join([*map(",".join, rows), ""]).encode(errors="replace")


def _column(values: Any) -> list[str]:
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        numbers = np.where(np.isfinite(values), values, np.nan).tolist()
        return (f"{NUMBER}," * len(numbers) % tuple(numbers)).replace("nan", "").split(",")[:-1]
    return list(map(_field, values.tolist() if isinstance(values, np.ndarray) else values))


@lru_cache(maxsize=4096, typed=True)
def _field(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | np.integer):
        return str(value)
    if isinstance(value, float | np.floating):
        return NUMBER % value if math.isfinite(value) else ""
    text = str(value)
    # R reads NA as a missing value even between quotes.
    if FORMULA.match(text) or text == "NA":
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"'
