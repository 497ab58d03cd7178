"""SSFF, the signal files of an emuDB: positions, EPG, or anything else."""

import math
import re
from pathlib import Path

import numpy as np

from analysis.corpus.columns import named_channels, zeros_as_gaps
from analysis.corpus.contents import Contents, Format, Palatography, Track
from analysis.corpus.formats.epg import contacts_of
from analysis.corpus.limits import MAX_COLUMNS
from analysis.corpus.text import decode
from analysis.errors import CorpusError

_TYPES = {"BYTE": "u1", "CHAR": "u1", "SHORT": "i2", "LONG": "i4", "FLOAT": "f4", "DOUBLE": "f8"}
_BYTE_ORDERS = {"IBM-PC": "<", "VAX": "<", "SPARC": ">"}
_HEADER_END = re.compile(rb"\n-{5,}\r?\n")


def read(path: Path) -> Contents:
    data = path.read_bytes()
    end = _HEADER_END.search(data)
    if end is None:
        raise CorpusError("the header has no end. The file was cut short: copy it again.")
    lines = [line.split() for line in decode(data[: end.start()]).split("\n")]
    header = {line[0]: line[1] for line in lines if len(line) > 1}
    columns = [line[1:] for line in lines if line[:1] == ["Column"]]
    try:
        order = _BYTE_ORDERS[header["Machine"]]
        rate, start = float(header["Record_Freq"]), float(header.get("Start_Time", 0))
        counts = [int(count) for _, _, count in columns]
        if not (0 < rate < math.inf and math.isfinite(start) and min(counts) > 0):
            raise ValueError("a number is out of range")
        if sum(counts) > MAX_COLUMNS:
            raise ValueError(f"over {MAX_COLUMNS} columns")
        record = np.dtype([(name, order + _TYPES[kind], (int(n),)) for name, kind, n in columns])
    except (KeyError, ValueError) as error:
        raise CorpusError(f"its header is damaged ({error}). Copy it again.") from error
    frames, spare = divmod(len(data) - end.end(), record.itemsize)
    if spare or not frames:
        raise CorpusError("it does not hold whole records. It was cut short: copy it again.")
    records = np.frombuffer(data, record, offset=end.end())
    fields = {name: records[name] for name, _, _ in columns}
    for name, field in fields.items():
        if field.shape[1] == 8 and (field.dtype == np.uint8 or name.lower() == "epg"):
            on, _ = contacts_of(field.astype(np.uint8).ravel(), sizes=(8,))
            return Contents(epg=Palatography(on, rate, start))
    names = [each for name, field in fields.items() for each in _names(name, field.shape[1])]
    with np.errstate(invalid="ignore"):  # signalling NaNs
        values = np.hstack([field.astype(np.float64) for field in fields.values()])
    track = Track(values, named_channels(names), rate, start, name=" ".join(fields))
    return Contents(tracks=(zeros_as_gaps(track),))


def _names(column: str, count: int) -> list[str]:
    """A column of two or three values is taken as one sensor's axes."""
    if count in (2, 3):
        return [f"{column}_{axis}" for axis in "xyz"[:count]]
    return [column] if count == 1 else [""] * count


FORMAT = Format("ssff", read, signature=rb"SSFF -- ", suffixes=(".ssff",))
