"""The three formats called `.lab`: xlabel, HTK, and start, end and label in seconds."""

import re
from pathlib import Path

from analysis.corpus.contents import Contents, Format, Interval, Tier
from analysis.corpus.limits import MAX_ANNOTATION_BYTES
from analysis.corpus.text import read_text
from analysis.errors import CorpusError

_TIME = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?"
_XLABEL_ROW = re.compile(rf"({_TIME})\s+-?\d+(?:\s+(.*))?")
_PLAIN_ROWS = tuple(
    re.compile(rf'"?({time})"?{gap}"?({time})"?(?:{gap}(.*))?')
    for time, gap in (
        (_TIME, r"\s+"),
        (_TIME, r"\s*;\s*"),
        (_TIME.replace("[.,]", r"\."), r"\s*,\s*"),
    )
)
_CONTEXT = re.compile(r"[^-+]+-([^-+]+)\+.+")
_HTK_UNIT = 1e-7
_LEAST_HTK_STEPS = 50_000  # 5 ms; as a count of audio samples it would be a phone of seconds

Lines = list[tuple[int, str]]


def read(path: Path) -> Contents:
    numbered = enumerate((line.strip() for line in read_text(path).split("\n")), 1)
    lines = [(number, line) for number, line in numbered if line.strip(",;\x1a")]
    mark = next((index for index, (_, line) in enumerate(lines) if line == "#"), None)
    tier = _plain(lines) if mark is None else _xlabel(lines[mark + 1 :])
    if not tier.intervals:
        raise CorpusError(
            "it holds no timed labels. Each line needs a start, an end and a phone: "
            "align the transcript first."
        )
    return Contents(tiers=(tier,))


def _xlabel(lines: Lines) -> Tier:
    intervals, start = [], 0.0
    for number, line in lines:
        row = _XLABEL_ROW.fullmatch(line)
        if row is None:
            raise _bad_line(number, line, "an end time, a colour and a label")
        intervals.append(Interval(start, _number(row[1]), (row[2] or "").split(";")[0].strip()))
        start = intervals[-1].end
    return Tier("labels", tuple(intervals))


def _plain(lines: Lines) -> Tier:
    pattern = max(_PLAIN_ROWS, key=lambda row: sum(bool(row.fullmatch(text)) for _, text in lines))
    rows = []
    for number, line in lines:
        if row := pattern.fullmatch(line):
            rows.append(row)
        elif (rows or line[0].isdigit()) and line != "." and not line.startswith("#"):
            raise _bad_line(number, line, "a start, an end and a label")
    spans = [(_number(row[1]), _number(row[2])) for row in rows]
    lengths = sorted(end - start for start, end in spans)
    whole = all(time.is_integer() for span in spans for time in span)
    htk = bool(spans) and whole and lengths[len(lengths) // 2] >= _LEAST_HTK_STEPS
    labels = [_label(row[3] or "", htk) for row in rows]
    intervals = tuple(Interval(*span, label) for span, label in zip(spans, labels, strict=True))
    return Tier("labels", intervals, unit=_HTK_UNIT if htk else 1.0)


def _label(field: str, htk: bool) -> str:
    """The phone alone: scores and words may follow it, and its neighbours surround it."""
    label = re.split(r"[\s;,]" if htk else r"[\t;,]", field)[0].strip()
    label = label[1:-1] if len(label) > 1 and label[0] == label[-1] == '"' else label
    context = _CONTEXT.fullmatch(label)
    return context[1] if context else label


def _number(word: str) -> float:
    return float(word.replace(",", "."))


def _bad_line(number: int, line: str, expected: str) -> CorpusError:
    return CorpusError(f"line {number} is {line[:40]!r}. Give it {expected}, or remove it.")


FORMAT = Format("lab", read, suffixes=(".lab", ".phn"), max_bytes=MAX_ANNOTATION_BYTES)
