"""Every format that Polytract reads. To add one, write its module and list it here."""

import re
from pathlib import Path

from analysis.corpus.contents import Contents, Format
from analysis.corpus.formats import (
    audio,
    carstens,
    delimited,
    emu,
    epg,
    est,
    lab,
    matlab,
    ndi,
    ssff,
    textgrid,
    xrmb,
)
from analysis.corpus.limits import MAX_FILE_BYTES
from analysis.corpus.text import reading
from analysis.errors import CorpusError

FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT
    for module in (
        audio,
        carstens,
        delimited,
        emu,
        epg,
        est,
        lab,
        matlab,
        ndi,
        ssff,
        textgrid,
        xrmb,
    )
}

_HEAD_BYTES = 2048
_BYTE_ORDER_MARKS = {b"\xef\xbb\xbf": "utf-8-sig", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}


def recognise(path: Path) -> Format | None:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            head = head.decode(encoding, "ignore").encode()
    for candidate in FORMATS.values():
        if candidate.signature and re.match(candidate.signature, head, re.S):
            return candidate
    return next((f for f in FORMATS.values() if path.suffix.lower() in f.suffixes), None)


def format_of(path: Path) -> Format:
    with reading(path, MAX_FILE_BYTES):
        found = recognise(path)
        if found is None:
            raise CorpusError(
                f"its format is none that Polytract knows ({', '.join(FORMATS)}). "
                "Export it as CSV, with columns named like TT_x and TT_y."
            )
        return found


def read_file(path: Path, format_name: str | None = None) -> Contents:
    chosen = FORMATS[format_name] if format_name else format_of(path)
    with reading(path, chosen.max_bytes):
        return chosen.read(path)
