"""Delimited text, as instruments and spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.arrays import Bools, Floats
from analysis.corpus.limits import MAX_COLUMNS
from analysis.errors import CorpusError

_NUMBER = re.compile(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:[.,]\d{3})+"
_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?")
_MISSING = (
    "",
    "na",
    "n/a",
    "nan",
    "-nan",
    "null",
    "none",
    "-",
    "--undefined--",
    *_SPREADSHEET_ERRORS,
)
_PROBED_LINES = 200


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]  # empty if there is none
    cells: pd.DataFrame  # indexed by line number
    decimal: str

    def words(self, column: int) -> "pd.Series[str]":
        return self.cells[column].fillna("").astype(str).str.strip()

    def blank_rows(self) -> Bools:
        return self.cells.isna().all(axis=1).to_numpy()

    def filled_columns(self) -> range:
        """All but the nameless empty one that a delimiter at the end of each line leaves."""
        last = self.cells.shape[1] - 1
        spare = self.cells[last].isna().all() and not any(self.header[last:])
        return range(last if spare else last + 1)

    def is_numeric(self, column: int) -> bool:
        """Meant as numbers, though perhaps not readable as such."""
        if self.cells[column].dtype.kind in "fiu":
            return True
        return bool(self.words(column).str.fullmatch(r"\W*\d[\d\W]*").any())

    def numbers(self, columns: Sequence[int]) -> Floats:
        return np.column_stack([self._numbers(column) for column in columns])

    def _numbers(self, column: int) -> Floats:
        if self.cells[column].dtype.kind in "fiu":
            return self.cells[column].to_numpy(np.float64)
        words = self.words(column)
        plain = words.str.replace("−", "-")
        if self.decimal == ",":
            plain = plain.mask(
                plain.str.fullmatch(_THOUSANDS) & plain.str.contains(".", regex=False)
            )
            plain = plain.str.replace(",", ".")
        numbers = pd.to_numeric(plain, errors="coerce")
        wrong = words[numbers.isna() & ~words.str.lower().isin(_MISSING)]
        if len(wrong):
            raise CorpusError(
                f"line {wrong.index[0]}, column {column + 1} holds {wrong.iloc[0][:40]!r}. "
                f"Write a plain number such as 12{self.decimal}5, or nothing for a gap."
            )
        return numbers.to_numpy(np.float64)


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word.strip()) is not None


def split_fields(line: str, delimiter: str) -> list[str]:
    line = line.strip() if delimiter == " " else line
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def parse_table(text: str, *, ragged: bool = False) -> Table:
    """The rows of numbers and their header.

    A `ragged` table opens with its header, and its rows may omit empty cells at their end.
    """
    lines = [
        (number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(" \x1a\xa0")
    ]
    try:
        return _parse_lines(lines, ragged)
    except (csv.Error, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise CorpusError(f"it is not a table ({error}). Export it again.") from error


def _parse_lines(lines: list[tuple[int, str]], ragged: bool) -> Table:
    delimiter = _delimiter([line for _, line in lines[:_PROBED_LINES]])
    if delimiter == " ":
        lines = [(number, " ".join(line.split())) for number, line in lines]
    probed = [split_fields(line, delimiter) for _, line in lines[:_PROBED_LINES]]
    widths = Counter(len(row) for row in probed if _is_data(row))
    if not widths:
        raise CorpusError("it has no rows of numbers. Export it as a table, one frame to a row.")
    width = widths.most_common(1)[0][0]
    first = next(index for index, row in enumerate(probed) if _is_data(row))
    header, first = _header(probed, first, width)
    if ragged:
        header, first = [name.strip("# ") for name in probed[0]], max(1, first)
        width = len(header)
    body = [entry for entry in lines[first:] if not _is_comment(entry[1])]
    while not body[-1][1].strip(delimiter + ' "'):
        body.pop()
    if width > MAX_COLUMNS:
        raise CorpusError(
            f"it has {width} columns, and the limit is {MAX_COLUMNS}. Put one frame on each row."
        )
    _require_width(body, delimiter, width, ragged)
    decimal = _decimal_mark(probed[first:])
    cells = pd.read_csv(
        io.BytesIO("\n".join(line for _, line in body).encode(errors="replace")),
        sep=delimiter,
        decimal="." if delimiter == "," else decimal,
        names=range(width),
        usecols=range(width),
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        dtype=str if delimiter == decimal else None,
    )
    if len(cells) != len(body):
        raise CorpusError("a quotation mark is never closed. Remove it, or export the file again.")
    cells.index = pd.Index([number for number, _ in body])
    header = [*header, *[""] * width][:width] if header else []
    return Table(tuple(header), cells, decimal)


def _is_comment(line: str) -> bool:
    start = line.lstrip()[:8].lower()
    return start.startswith("#") and not start.startswith(_SPREADSHEET_ERRORS)


def _decimal_mark(rows: list[list[str]]) -> str:
    numbers = [cell.strip() for row in rows for cell in row if is_number(cell)]
    commas = [number for number in numbers if "," in number]
    if 0 < len(commas) < len(numbers) and all(re.fullmatch(_THOUSANDS, n) for n in commas):
        raise CorpusError(
            f"the comma in {commas[0]} may mark thousands or decimals. "
            "Save it without thousands separators, or with decimal points."
        )
    return "," if commas else "."


def _is_data(row: list[str]) -> bool:
    numbers = sum(map(is_number, row))
    words = sum(cell.strip().lower() not in _MISSING for cell in row) - numbers
    led = numbers >= 2 and (words <= numbers or is_number(row[0]))
    return led and not _is_comment(row[0])


def _delimiter(lines: list[str]) -> str:
    """The first that splits most lines into numbers. Commas may be decimal, so they go last."""

    def rows(delimiter: str) -> int:
        return sum(_is_data(split_fields(line, delimiter)) for line in lines[-20:])

    counts = {delimiter: rows(delimiter) for delimiter in "\t;| ,"}
    return max(counts, key=lambda delimiter: counts[delimiter])


def _header(rows: list[list[str]], first: int, width: int) -> tuple[list[str], int]:
    """The column names, and where the frames begin: they may open with gaps."""

    def names(row: list[str]) -> int:
        return len({cell for cell in row if cell.strip().lower() not in _MISSING})

    def is_gap(row: list[str]) -> bool:
        words = {cell.strip().lower() for cell in row if not is_number(cell)}
        units = "-" in words and not any(map(is_number, row))
        half_numbers = 2 * sum(map(is_number, row)) >= width
        return len(row) == width and (half_numbers or words.issubset(_MISSING)) and not units

    while first and is_gap(rows[first - 1]):
        first -= 1
    # Of the full rows above the frames, names differ from each other more than units do.
    full = [row for row in rows[:first] if sum(map(bool, row)) > max(1, width / 2)]
    if not full:
        while first and not any(rows[first]):  # the empty row under a title
            first += 1
        return [], first
    header = [cell.strip() for cell in max(reversed(full), key=names)]
    header = header[1:] if header[0] == "#" and len(header) > width else header
    header[0] = header[0].lstrip("#% ")
    # R writes row names without a heading.
    return ([""] if len(header) == width - 1 and rows[first][-1] else []) + header, first


def _require_width(body: list[tuple[int, str]], delimiter: str, width: int, ragged: bool) -> None:
    for number, line in body:
        if '"' not in line and line.count(delimiter) == width - 1:
            continue
        row = split_fields(line, delimiter)
        short = len(row) < width and any(row) and (not ragged or number == body[-1][0])
        if short or any(cell.strip() for cell in row[width:]):
            raise CorpusError(
                f"line {number} has {len(row)} columns where the others have {width}. "
                "Remove that line if it is no frame, or export the file again."
            )
