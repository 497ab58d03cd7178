"""Praat TextGrids in the long and short text forms, read by praatio."""

import re
from pathlib import Path

from praatio.utilities.errors import PraatioException
from praatio.utilities.textgrid_io import parseTextgridStr

from analysis.corpus.contents import Contents, Format, Interval, Tier
from analysis.corpus.limits import MAX_ANNOTATION_BYTES
from analysis.corpus.text import decode
from analysis.errors import CorpusError

# Praat reads only strings, flags and free-standing numbers; all else is comment.
_TOKEN = re.compile(
    r'![^\n]*|("[^"]*(?:""[^"]*)*"|<\w+>|(?<![^\s=])[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?(?!\S))'
)
_GRID_TOKENS = 6  # file type, class, start, end, <exists>, tier count
_TIER_TOKENS = 5  # class, name, start, end, entry count


def read(path: Path) -> Contents:
    data = path.read_bytes()
    if data.startswith(b"ooBinaryFile"):
        raise CorpusError(
            "it is a binary TextGrid. Open it in Praat and choose Save > Save as text file."
        )
    text = decode(data)
    if "Praat chronological TextGrid" in text[:200]:
        tokens = _from_chronological(_tokens(text))
    else:
        tokens = _tokens(text)
    try:
        return Contents(tiers=_tiers(tokens))
    except (PraatioException, ValueError, IndexError) as error:
        raise _damaged() from error


def _damaged() -> CorpusError:
    return CorpusError("it is not a whole TextGrid. Open it in Praat and save it again as text.")


def _tokens(text: str) -> list[str]:
    found = filter(None, _TOKEN.findall(text))
    return [token if token[0] == '"' else token.replace(",", ".") for token in found]


def _tiers(tokens: list[str]) -> tuple[Tier, ...]:
    """praatio gets the short form: in the long one it loses signs, exponents and old key names."""
    if tokens[4:5] == ["<absent>"]:
        return ()
    body = "\n".join(tokens[2:])
    parsed = parseTextgridStr(f'File type = "ooTextFile short"\n"TextGrid"\n\n{body}\n', True)
    tiers, place = [], _GRID_TOKENS
    for tier in parsed["tiers"]:
        promised = int(tokens[place + _TIER_TOKENS - 1])
        place += _TIER_TOKENS + sum(map(len, tier["entries"]))
        intervals = (Interval(float(e[0]), float(e[-2]), e[-1]) for e in tier["entries"])
        tiers.append(Tier(tier["name"], tuple(intervals), tier["class"] == "IntervalTier"))
    # praatio stops at damage without a word, so count what it read. Some programs miscount a
    # tier's entries, so a last tier that reaches its end is whole whatever it promised.
    last = tiers[-1].intervals
    reached = not tiers[-1].segmented or (last and last[-1].end >= parsed["tiers"][-1]["xmax"])
    cut = len(last) < promised and not reached
    if cut or place != len(tokens) or int(tokens[_GRID_TOKENS - 1]) != len(tiers):
        raise _damaged()
    return tuple(tiers)


def _from_chronological(tokens: list[str]) -> list[str]:
    """That form lists the tiers first, and then all entries, each led by its tier's number."""
    try:
        count = int(tokens[3])
        place = 4 + 4 * count
        heads = [tokens[first : first + 4] for first in range(4, min(place, len(tokens)), 4)]
        entries: dict[int, list[list[str]]] = {number: [] for number in range(1, len(heads) + 1)}
        while place < len(tokens):
            number = int(tokens[place])
            size = 3 if heads[number - 1][0] == '"IntervalTier"' else 2
            entries[number].append(tokens[place + 1 : place + 1 + size])
            place += 1 + size
    except (ValueError, LookupError) as error:
        raise _damaged() from error
    short = ['"ooTextFile"', '"TextGrid"', *tokens[1:3], "<exists>", str(count)]
    for head, own in zip(heads, entries.values(), strict=True):
        short += [*head, str(len(own)), *(token for entry in own for token in entry)]
    return short


FORMAT = Format(
    "textgrid",
    read,
    signature=rb'\s*File type = "ooTextFile[^\n]*\s*(?:Object class = )?"TextGrid',
    suffixes=(".textgrid",),
    max_bytes=MAX_ANNOTATION_BYTES,
)
