"""The lists that may come with a corpus: sentences, shared texts and recording order."""

import csv
import re
from pathlib import Path

from analysis.corpus.tables import split_fields
from analysis.corpus.text import read_text, reading
from analysis.errors import CorpusError

_ENTRY = re.compile(r'"?([^\s,;"]+?)"?(?:[.:)]?\s+|[,;]\s*)(.+)')


def list_key(name: str) -> str:
    """Spreadsheets turn 001 into 1, so numbers match by value."""
    name = name.strip().casefold()
    return name.lstrip("0") or name[:1] if name.isdecimal() else name


def read_pairs(path: Path) -> dict[str, str]:
    """A key and a text on each line: `001. Text`, or two columns of a table."""
    pairs: dict[str, str] = {}
    with reading(path):
        lines = [line.strip() for line in read_text(path).split("\n")]
        delimiter = next((d for d in "\t;," if _leads_most(lines, d)), None)
        for number, line in enumerate(lines, 1):
            key, text = _split(line, delimiter)
            if text and pairs.setdefault(list_key(key), text) != text:
                raise CorpusError(f"line {number} gives {key} a second text. Keep one.")
        if not pairs:
            raise CorpusError("no line has a name or number and then a text. Write `001. Text`.")
    return pairs


def _leads_most(lines: list[str], delimiter: str) -> bool:
    filled = [line for line in lines if line]
    keyed = re.compile(rf"(?!\S+[.:)] )[^\t;,]+{delimiter}")
    return sum(bool(keyed.match(line)) for line in filled) > 0.7 * len(filled)


def _split(line: str, delimiter: str | None) -> tuple[str, str]:
    if delimiter is None:
        entry = _ENTRY.fullmatch(line)
        return (entry[1], entry[2]) if entry else ("", "")
    try:
        key, *rest = split_fields(line, delimiter) or [""]
    except csv.Error as error:
        raise CorpusError(f"it is not a table ({error}). Save it again.") from error
    return key.strip().rstrip("."), f"{delimiter} ".join(filter(None, map(str.strip, rest)))


def read_order(path: Path) -> dict[str, int]:
    """Each utterance's place, from a name on each line."""
    with reading(path):
        names = (re.split(r"[\t;,]", line)[0].strip(' "') for line in read_text(path).split("\n"))
        return {list_key(name): place for place, name in enumerate(names) if name}
