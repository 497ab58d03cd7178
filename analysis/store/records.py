"""A dataclass as a folder: `record.json`, with each array in a `.npy` file beside it."""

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
            np.save(folder / f"{number}.npy", value, allow_pickle=False)
            return {"$array": number}
        if isinstance(value, np.generic):
            return value.item()
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}

    (folder / "record.json").write_text(json.dumps(record, default=encode), encoding="utf-8")


def read_record(folder: Path, kind: type[Record]) -> Record:
    """Arrays come back memory-mapped and read-only, so server workers share them."""

    def decode(fields: dict[str, Any]) -> Any:
        number = fields.get("$array")
        if not isinstance(number, int):
            return fields
        return np.asarray(np.load(folder / f"{number}.npy", mmap_mode="r", allow_pickle=False))

    fields = json.loads((folder / "record.json").read_bytes(), object_hook=decode)
    return converter.structure(fields, kind)
