"""The results folder: one manifest that names immutable parts.

polytract.json       the manifest; replacing it publishes a build
parts/ID/part.json   what made the part, and the checksum of each of its files
parts/ID/NAME/       a record
parts/ID/audio/      in a speaker's `recordings` part, one WAV per utterance
"""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analysis.errors import ResultsError
from analysis.store.records import converter

FORMAT = 1
MANIFEST = "polytract.json"
PARTS = "parts"
PART_INDEX = "part.json"
PART_ID = re.compile(r"[0-9a-f]{20}")
RECORDINGS = "recordings"
SWEEPS = "sweeps"

# What parsing raises when a file is cut short, or holds something else.
UNREADABLE = (OSError, ValueError, KeyError, TypeError, AttributeError)


@dataclass(frozen=True)
class SpeakerEntry:
    corpus: str
    synthetic: bool
    parts: dict[str, str]  # RECORDINGS and each analysis, to its part's ID


@dataclass(frozen=True)
class Manifest:
    format: int
    speakers: dict[str, SpeakerEntry]


@dataclass(frozen=True)
class Provenance:
    """All that a part depends on. Its digest is the part's ID."""

    settings: dict[str, Any]
    inputs: dict[str, str]  # SHA-256 of each input file, or of the recordings part
    packages: dict[str, str]
    code: str


@dataclass(frozen=True)
class PartIndex:
    provenance: Provenance
    files: dict[str, str]  # SHA-256 by relative path

    @property
    def content(self) -> str:
        """The same for parts that hold the same data, whatever made them."""
        return digest(self.files)


def to_json(value: object) -> str:
    return json.dumps(converter.unstructure(value), indent=1)


def digest(value: object) -> str:
    return hashlib.sha256(to_json(value).encode()).hexdigest()


def short_digest(value: object) -> str:
    return digest(value)[:20]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def audio_file(utterance: int) -> str:
    return f"audio/{utterance}.wav"


def damaged(path: Path) -> ResultsError:
    return ResultsError(
        f"The results are damaged: {path} is missing or has changed since it was written. "
        "Copy the results again, or run `polytract build` again."
    )


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise ResultsError(
            f"{folder} holds no results ({MANIFEST} is missing). "
            "Name the folder that was given to `polytract build` as --out."
        )
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise ResultsError(
                f"{folder} holds results of format {fields['format']}, and this Polytract reads "
                f"up to format {FORMAT}. Upgrade Polytract."
            )
        manifest = converter.structure(fields, Manifest)
        for speaker in manifest.speakers.values():
            if RECORDINGS not in speaker.parts or not all(
                PART_ID.fullmatch(part) for part in speaker.parts.values()
            ):
                raise ValueError("not a list of parts")
    except UNREADABLE as error:
        raise ResultsError(
            f"The results are damaged: {path} cannot be read. "
            "Copy the results again, or build into an empty folder."
        ) from error
    return manifest
