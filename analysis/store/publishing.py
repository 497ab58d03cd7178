"""Writing results, so that a build that stops at any moment leaves the earlier ones whole."""

import io
import os
import shutil
import threading
from collections.abc import Iterator, Sequence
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
    RECORDINGS,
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
from analysis.store.provenance import made_from
from analysis.store.records import write_record

LOCK = ".build.lock"
DRAFTS = ".drafts"


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


class Draft:
    """A part while it is being written. `part` can be read once the draft is finished."""

    def __init__(self, folder: Path, part: Part) -> None:
        self.folder = folder
        self.part = part

    def write(self, name: str, record: object) -> None:
        write_record(self.folder / name, record)

    def write_audio(self, name: str, samples: Floats, rate: int) -> None:
        # Encoded in memory, because libsndfile does not say when a disk is full.
        encoded = io.BytesIO()
        soundfile.write(encoded, samples, rate, subtype="PCM_16", format="WAV")
        (self.folder / short_digest(name)).write_bytes(encoded.getbuffer())

    def number_audio(self, names: Sequence[str]) -> None:
        """Call once all audio is written, with the utterances in their final order."""
        for utterance, name in enumerate(names):
            path = self.folder / audio_file(utterance)
            path.parent.mkdir(exist_ok=True)
            (self.folder / short_digest(name)).rename(path)


class Publisher:
    """The one writer of a results folder. Get it from `publishing`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.speakers = dict(read_manifest(folder).speakers) if (folder / MANIFEST).exists() else {}
        self._publishing = threading.Lock()

    def stored(self, part_id: str) -> Part:
        return Part(self.folder / PARTS / part_id)

    def finished(self, provenance: Provenance) -> Part | None:
        """The part with this provenance, if it is there already and intact."""
        part = self.stored(short_digest(provenance))
        return part if part.is_intact() else None

    @contextmanager
    def drafting(self, provenance: Provenance) -> Iterator[Draft]:
        part = self.stored(short_digest(provenance))
        folder = self.folder / DRAFTS / part.id
        folder.mkdir(parents=True)
        yield Draft(folder, part)
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        files = {path.relative_to(folder).as_posix(): file_digest(path) for path in paths}
        (folder / PART_INDEX).write_text(to_json(PartIndex(provenance, files)), encoding="utf-8")
        for path in (*paths, folder / PART_INDEX):
            _flush(path)
        shutil.rmtree(part.folder, ignore_errors=True)  # a damaged one
        folder.rename(part.folder)

    def earlier_parts(
        self, speaker: str, recordings: Part
    ) -> tuple[dict[str, Part], dict[str, Part]]:
        """A speaker's published analyses: those whole and of these recordings, and the rest."""
        current: dict[str, Part] = {}
        outdated: dict[str, Part] = {}
        entry = self.speakers.get(speaker)
        for name, part_id in entry.parts.items() if entry else ():
            if name != RECORDINGS:
                part = self.stored(part_id)
                holds = part.is_intact() and part.index.provenance.inputs == made_from(recordings)
                (current if holds else outdated)[name] = part
        return current, outdated

    def publish(self, speaker: str, entry: SpeakerEntry) -> None:
        with self._publishing:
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
            shutil.rmtree(folder / DRAFTS, ignore_errors=True)
            publisher = Publisher(folder)
            try:
                yield publisher
            finally:
                shutil.rmtree(folder / DRAFTS, ignore_errors=True)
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
