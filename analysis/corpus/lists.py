"""The lists that may come with a corpus: sentences, shared texts and recording order."""

import csv
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from analysis.corpus.formats.registry import FORMATS
from analysis.corpus.tables import split_fields
from analysis.corpus.text import read_text, reading
from analysis.errors import CorpusError

Value = TypeVar("Value")

_KEY_COLUMNS = ("utterance", "name", "file", "id")
_TEXT_COLUMNS = ("text", "sentence", "prompt")
_ENTRY = re.compile(r'"?([^\s,;"]+?)"?(?:(?: ?[.:)])?\s+|[,;]\s*)(.+)')


def list_key(name: str) -> str:
    """A file may be listed with its extension. Spreadsheets turn 001 into 1."""
    name = name.strip().casefold()
    stem, dot, suffix = name.rpartition(".")
    if stem and any(dot + suffix in each.suffixes for each in FORMATS.values()):
        name = stem
    number = re.fullmatch(r"0*([0-9]+)(?:\.0+)?", name)
    return number[1] if number else name


def entry_of(entries: Mapping[str, Value], speaker: str, name: str) -> Value | None:
    """Where speakers share utterance names, a list tells them apart as `speaker/name`."""
    return entries.get(list_key(f"{speaker}/{name}"), entries.get(list_key(name)))


def read_pairs(path: Path) -> dict[str, str]:
    """A key and a text on each line: `001. Text`, or two columns of a table."""
    pairs: dict[str, str] = {}
    with reading(path):
        lines = [line.strip() for line in read_text(path).replace("\xa0", " ").split("\n")]
        lines = ["" if line.startswith("#") else line for line in lines]
        delimiter = next((d for d in "\t;," if _leads_most(lines, d)), None)
        entries = _table_entries(lines, delimiter) if delimiter else map(_entry, lines)
        for number, (key, text) in enumerate(entries, 1):
            if key and text and pairs.setdefault(list_key(key), text) != text:
                raise CorpusError(f"line {number} gives {key} a second text. Keep one.")
        if not pairs:
            raise CorpusError("no line has a name or number and then a text. Write `001. Text`.")
    return pairs


def _leads_most(lines: list[str], delimiter: str) -> bool:
    filled = [line for line in lines if line]
    keyed = re.compile(rf"(?!\S+ ?[.:)] )[^\t;,]*{delimiter}")
    return sum(bool(keyed.match(line)) for line in filled) > 0.7 * len(filled)


def _entry(line: str) -> tuple[str, str]:
    entry = _ENTRY.fullmatch(line)
    return (entry[1], entry[2]) if entry else ("", "")


def _table_entries(lines: list[str], delimiter: str) -> Iterator[tuple[str, str]]:
    """From the columns that a header names; without one, a text may hold the delimiter."""
    key, text = slice(0, 1), slice(1, None)
    for line in lines:
        try:
            cells = [cell.strip() for cell in split_fields(line, delimiter)]
        except csv.Error as error:
            raise CorpusError(f"it is not a table ({error}). Save it again.") from error
        heads = [
            next((slice(i, i + 1) for i, cell in enumerate(cells) if cell.lower() in names), None)
            for names in (_KEY_COLUMNS, _TEXT_COLUMNS)
        ]
        if heads[0] and heads[1]:
            if len(cells) > 2 or heads[0].start:
                key, text = heads[0], heads[1]
            cells = []
        yield "".join(cells[key]).rstrip("."), f"{delimiter} ".join(filter(None, cells[text]))


def read_order(path: Path) -> dict[str, int]:
    """Each utterance's place, from a name on each line."""
    with reading(path):
        names = (re.split(r"[\t;,]", line)[0].strip(' "') for line in read_text(path).split("\n"))
        return {list_key(name): place for place, name in enumerate(names) if name}
