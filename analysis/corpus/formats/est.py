"""Edinburgh Speech Tools tracks, binary or text: MOCHA-TIMIT and mngu0."""

import re
from pathlib import Path

import numpy as np

from analysis.arrays import Floats
from analysis.corpus.columns import named_channels, timed
from analysis.corpus.contents import Contents, Format
from analysis.corpus.limits import MAX_COLUMNS, require_held
from analysis.corpus.tables import parse_table
from analysis.corpus.text import decode
from analysis.errors import CorpusError

MOCHA_CHANNELS = tuple(
    f"{coil}_{axis}" if coil else "****"
    for coils in (("ui", "li", "ul", "ll", "tt"), ("tb", "td", "v", "", "bn"))
    for axis in "xy"
    for coil in coils
)
_HEADER_END = re.compile(rb"EST_Header_End[ \t]*(?:\r\n|\n|\r)")


def read(path: Path) -> Contents:
    data = path.read_bytes()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode(data).encode()
    end = _HEADER_END.search(data)
    if end is None:
        return _read_headerless(data)
    header = dict(re.findall(r"^[ \t]*(\S+)[ \t]+(.*?)[ \t]*$", decode(data[: end.start()]), re.M))
    frames, channels = _count(header, "NumFrames"), _count(header, "NumChannels")
    if channels > MAX_COLUMNS:
        raise CorpusError(f"it claims {channels} channels. The header is damaged: export it again.")
    flagged = header.get("BreaksPresent", "true").lower() != "false"
    width = 1 + flagged + channels
    if header.get("DataType", "ascii") == "ascii":
        # Blank lines stand in for the header, so that messages count lines as the file does.
        rows = _text_rows("\n" * data.count(b"\n", 0, end.end()) + decode(data[end.end() :]), width)
    else:
        order = ">" if header.get("ByteOrder") == "10" else "<"
        held = (len(data) - end.end()) // (4 * width)
        rows = np.frombuffer(data, f"{order}f4", held * width, end.end()).reshape(held, width)
    require_held(frames, len(rows), "frames")
    if len(rows) > frames:
        raise CorpusError(
            f"the header promises {frames} frames, but the file holds {len(rows)}. Export it again."
        )
    return _contents(rows, [header.get(f"Channel_{i}", "") for i in range(channels)], flagged)


def _read_headerless(data: bytes) -> Contents:
    """MOCHA converted to text keeps its 22 columns and loses its header."""
    if b"EST_File" in data[:64]:
        raise CorpusError("the header has no end. The file was cut short: copy it again.")
    return _contents(_text_rows(decode(data), 2 + len(MOCHA_CHANNELS)), [*MOCHA_CHANNELS], True)


def _count(header: dict[str, str], key: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", header.get(key, "")):
        raise CorpusError(f"the header gives no number for {key}. Export the track again.")
    return int(header[key])


def _text_rows(text: str, width: int) -> Floats:
    table = parse_table(text.replace("\t", " "))
    if table.cells.shape[1] != width:
        raise CorpusError(
            f"its rows have {table.cells.shape[1]} columns, not {width}. Export the track again, "
            'or set articulation.format = "table" if it is a plain table.'
        )
    return table.numbers(range(width))


def _contents(rows: Floats, names: list[str], flagged: bool) -> Contents:
    values = rows[:, 1 + flagged :].astype(rows.dtype.newbyteorder("="))
    if flagged:
        values[rows[:, 1] == 0] = np.nan
    return Contents(tracks=(timed(values, named_channels(names), rows[:, 0]),))


FORMAT = Format("est", read, signature=rb"\s*EST_File\s+Track", suffixes=(".ema", ".est"))
