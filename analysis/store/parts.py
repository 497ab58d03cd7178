"""Reading one immutable part. Every file is checked against its checksum before it is used."""

import json
import threading
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from analysis.errors import ResultsError
from analysis.store.layout import PART_INDEX, UNREADABLE, PartIndex, damaged, file_digest
from analysis.store.records import Record, converter, read_record


class Part:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._records: dict[str, Any] = {}
        self._verified: dict[str, int] = {}  # when each checked file was written
        self._loading = threading.Lock()

    @property
    def id(self) -> str:
        return self.folder.name

    @cached_property
    def index(self) -> PartIndex:
        path = self.folder / PART_INDEX
        try:
            return converter.structure(json.loads(path.read_bytes()), PartIndex)
        except UNREADABLE as error:
            raise damaged(path) from error

    def file(self, name: str) -> Path:
        path = self.folder / name
        try:
            written = path.stat().st_mtime_ns
            if self._verified.get(name) != written:
                if file_digest(path) != self.index.files.get(name):
                    raise damaged(path)
                self._verified[name] = written
        except OSError as error:
            raise damaged(path) from error
        return path

    def record(self, name: str, kind: type[Record]) -> Record:
        with self._loading:
            if name not in self._records:
                for file in self.index.files:
                    if file.startswith(f"{name}/"):
                        self.file(file)
                try:
                    self._records[name] = read_record(self.folder / name, kind)
                except UNREADABLE as error:
                    raise damaged(self.folder / name) from error
            return cast(Record, self._records[name])

    def is_intact(self) -> bool:
        try:
            for name in self.index.files:
                self.file(name)
        except ResultsError:
            return False
        return True
