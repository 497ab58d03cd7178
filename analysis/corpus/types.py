"""A corpus once it is read: millimetres and seconds, x towards the back, y up."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from analysis.arrays import Bools, Floats

PhoneClass = Literal[
    "vowel", "diphthong", "stop", "affricate", "fricative", "nasal", "approximant",
    "silence", "unknown",
]  # fmt: skip

VOWEL_CLASSES = ("vowel", "diphthong")
CONSONANT_CLASSES = ("stop", "affricate", "fricative", "nasal", "approximant")

# A corpus may name its coils freely; these names have a known place in the mouth.
COIL_NAMES = {
    "LJ": "jaw",
    "UL": "upper lip",
    "LL": "lower lip",
    "TT": "tongue tip",
    "TB": "tongue body",
    "TD": "tongue dorsum",
    "TR": "tongue root",
    "V": "velum",
}
TONGUE_COILS = ("TT", "TB", "TD", "TR")


@dataclass(frozen=True)
class Phone:
    label: str  # the corpus's own symbol
    ipa: str
    kind: PhoneClass


@dataclass(frozen=True)
class Segment:
    start: float
    end: float
    phone: Phone


@dataclass(frozen=True)
class CoilTracks:
    """Sample i is at i / rate seconds of the audio. A gap is NaN."""

    rate: float
    xy: Floats  # (samples, coils, 2)


@dataclass(frozen=True)
class Contacts:
    """Sample i is at i / rate seconds. Row 0 is the front, column 0 is drawn on the left."""

    rate: float
    on: Bools  # (samples, 8, 8); the front row's corners do not exist and are False


@dataclass(frozen=True)
class Problem:
    """Something wrong or suspect in the recordings, and what was done about it."""

    kind: str
    message: str
    utterance: str | None = None
    coil: str | None = None


@dataclass(frozen=True)
class Utterance:
    audio: Floats  # (samples,), mono, within ±1
    audio_rate: int
    coils: CoilTracks | None  # in the order of Speaker.coils
    references: CoilTracks | None  # coils fixed to the head, where the corpus has them
    contacts: Contacts | None
    segments: tuple[Segment, ...]  # empty without labels
    problems: tuple[Problem, ...] = ()  # noticed while reading; the utterance is still usable


@dataclass(frozen=True)
class Recording:
    """An utterance that has been found but not yet read."""

    name: str  # the file stem, unique within its speaker
    text_id: str  # takes of the same text share it
    text: str  # what was said, or "" if unknown
    files: tuple[Path, ...]
    load: Callable[[], Utterance]  # raises CorpusError


@dataclass(frozen=True)
class Speaker:
    name: str
    coils: tuple[str, ...]  # empty for EPG alone
    palate: Floats | None  # (points, 2), front to back
    recordings: tuple[Recording, ...]  # in recording order
    reading: str  # every setting that affects `load`, so that a change to one forces a rebuild
    problems: tuple[Problem, ...] = ()
    faults: tuple[Problem, ...] = ()  # settings that would misread every utterance; no build
    unchecked_timing: tuple[str, ...] = ()  # "articulation", "epg": the user vouches for these


@dataclass(frozen=True)
class Corpus:
    name: str
    synthetic: bool
    speakers: tuple[Speaker, ...]
