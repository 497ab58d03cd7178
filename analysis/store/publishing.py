"""Writing results, so that a build that stops at any moment leaves the earlier ones whole."""

import io
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import soundfile
from filelock import FileLock, Timeout

from analysis.arrays import Floats
from analysis.errors import ResultsError
from analysis.store.layout import (
    FORMAT,
    MANIFEST,
    PART_ID,
    PART_INDEX,
    PARTS,
    Manifest,
    PartIndex,
    Provenance,
    SpeakerEntry,
    audio_file,
    file_digest,
    read_manifest,
    short_digest,
    to_json,
)
from analysis.store.parts import Part
from analysis.store.records import write_record

LOCK = ".build.lock"
DRAFT = ".draft"


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


class Draft:
    """A part while it is being written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, name: str, record: object) -> None:
        write_record(self.folder / name, record)

    def write_audio(self, utterance: int, samples: Floats, rate: int) -> None:
        # Encoded in memory, because libsndfile does not say when a disk is full.
        encoded = io.BytesIO()
        soundfile.write(encoded, samples, rate, subtype="PCM_16", format="WAV")
        path = self.folder / audio_file(utterance)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(encoded.getbuffer())


class Publisher:
    """The one writer of a results folder. Get it from `publishing`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.speakers = dict(read_manifest(folder).speakers) if (folder / MANIFEST).exists() else {}

    def stored(self, part_id: str) -> Part:
        return Part(self.folder / PARTS / part_id)

    def part(self, provenance: Provenance, write: Callable[[Draft], None]) -> Part:
        """The part with this provenance; `write` runs only if it is not there already, intact."""
        part = self.stored(short_digest(provenance))
        if part.is_intact():
            return part
        draft = self.folder / DRAFT
        draft.mkdir()
        write(Draft(draft))
        paths = sorted(path for path in draft.rglob("*") if path.is_file())
        files = {path.relative_to(draft).as_posix(): file_digest(path) for path in paths}
        (draft / PART_INDEX).write_text(to_json(PartIndex(provenance, files)), encoding="utf-8")
        for path in (*paths, draft / PART_INDEX):
            _flush(path)
        shutil.rmtree(part.folder, ignore_errors=True)
        draft.rename(part.folder)
        return self.stored(part.id)

    def publish(self, speaker: str, entry: SpeakerEntry) -> None:
        if self.speakers.get(speaker) == entry:
            return
        self.speakers[speaker] = entry
        pending = self.folder / f".{MANIFEST}"
        manifest = Manifest(FORMAT, dict(sorted(self.speakers.items())))
        pending.write_text(to_json(manifest), encoding="utf-8")
        _flush(pending)
        pending.replace(self.folder / MANIFEST)

    def remove_unused_parts(self) -> None:
        used = {part for entry in self.speakers.values() for part in entry.parts.values()}
        for folder in (self.folder / PARTS).iterdir():
            if PART_ID.fullmatch(folder.name) and folder.name not in used:
                shutil.rmtree(folder, ignore_errors=True)


def _require_results_or_empty(folder: Path) -> None:
    ours = {PARTS, "lost+found"}
    foreign = [path for path in folder.glob("[!.]*") if path.name not in ours]
    if foreign and not (folder / MANIFEST).exists():
        raise ResultsError(
            f"{folder} holds other files, such as {foreign[0].name}. "
            "Give --out a new or empty folder, or one with earlier results."
        )


@contextmanager
def publishing(folder: Path) -> Iterator[Publisher]:
    """Finished parts outlive a failed build, and the next one picks them up."""
    try:
        _require_results_or_empty(folder)
        (folder / PARTS).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK, timeout=0):
            shutil.rmtree(folder / DRAFT, ignore_errors=True)
            publisher = Publisher(folder)
            try:
                yield publisher
            finally:
                shutil.rmtree(folder / DRAFT, ignore_errors=True)
            publisher.remove_unused_parts()
    except Timeout as error:
        raise ResultsError(
            f"Another build is writing to {folder}. Wait for it, or choose another --out."
        ) from error
    except OSError as error:
        raise ResultsError(
            f"Cannot write to {folder}: {error.strerror or error}. Earlier results there are "
            "unchanged. Free some space or choose another --out, and build again."
        ) from error
