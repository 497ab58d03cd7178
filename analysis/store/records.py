"""A dataclass as a folder: `record.json`, with each array in a file beside it.

Floats are plain `.npy`, so that they can be memory-mapped. Indices and flags change little from
row to row, so an `.npz` of their steps is a small part of their size.
"""

import dataclasses
import itertools
import json
from pathlib import Path
from typing import Any, TypeVar

import cattrs
import numpy as np

from analysis.arrays import Bools, Floats, Ints

Record = TypeVar("Record")

converter = cattrs.Converter(detailed_validation=False)
converter.register_structure_hook_func(
    lambda annotation: annotation in (Floats, Ints, Bools), lambda array, _: array
)


def write_record(folder: Path, record: object) -> None:
    folder.mkdir()
    numbers = itertools.count()

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            number = next(numbers)
            if value.dtype.kind == "f":
                np.save(folder / f"{number}.npy", value)
                return {"$array": number}
            steps = np.diff(value, axis=0, prepend=value.dtype.type(0))
            np.savez_compressed(folder / f"{number}.npz", allow_pickle=False, steps=steps)
            return {"$steps": number}
        if isinstance(value, np.generic):
            return value.item()
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}

    (folder / "record.json").write_text(json.dumps(record, default=encode), encoding="utf-8")


def read_record(folder: Path, kind: type[Record]) -> Record:
    """Arrays come back read-only, and server workers share those that are memory-mapped."""

    def decode(fields: dict[str, Any]) -> Any:
        match fields:
            case {"$array": int(number)}:
                return np.asarray(np.load(folder / f"{number}.npy", mmap_mode="r"))
            case {"$steps": int(number)}:
                with np.load(folder / f"{number}.npz") as stored:
                    steps = stored["steps"]
                add = np.logical_xor if steps.dtype == bool else np.add
                array = add.accumulate(steps, axis=0, dtype=steps.dtype)
                array.flags.writeable = False
                return array
        return fields

    fields = json.loads((folder / "record.json").read_bytes(), object_hook=decode)
    return converter.structure(fields, kind)
