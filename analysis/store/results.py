"""Reading results. Opening is quick: each record is loaded when it is first asked for."""

from dataclasses import dataclass
from pathlib import Path

from analysis.errors import ResultsError
from analysis.measures.check_types import Sweeps
from analysis.measures.latent_types import LatentAnalysis
from analysis.signals.types import Frames
from analysis.store.layout import (
    PARTS,
    RECORDINGS,
    SWEEPS,
    Provenance,
    SpeakerEntry,
    audio_file,
    read_manifest,
    short_digest,
)
from analysis.store.parts import Part
from analysis.store.records import Record
from analysis.store.types import CoilAnalysis

COIL_ANALYSES = ("default", "paper")


class SpeakerResults:
    def __init__(self, folder: Path, name: str, entry: SpeakerEntry) -> None:
        self.name = name
        self.corpus = entry.corpus
        self.synthetic = entry.synthetic
        self.parts = {key: Part(folder / PARTS / part) for key, part in entry.parts.items()}

    @property
    def frames(self) -> Frames:
        return self.record(RECORDINGS, "frames", Frames)

    def audio_path(self, utterance: int) -> Path:
        """A mono 16-bit WAV, by index into `frames.takes`."""
        return self.parts[RECORDINGS].file(audio_file(utterance))

    @property
    def analyses(self) -> tuple[str, ...]:
        """The analyses of the coils that were built, the preferred one first."""
        return tuple(name for name in COIL_ANALYSES if name in self.parts)

    def analysis(self, name: str) -> CoilAnalysis:
        return self.record(name, "findings", CoilAnalysis)

    @property
    def latent(self) -> LatentAnalysis:
        return self.record("latent", "findings", LatentAnalysis)

    @property
    def sweeps(self) -> Sweeps | None:
        """None until `polytract sweep` has run with the settings that `paper` has now."""
        if SWEEPS not in self.parts:
            return None
        swept = self.provenance(SWEEPS).settings[SWEEPS]
        if "paper" in self.parts and swept != self.provenance("paper").settings:
            return None
        return self.record(SWEEPS, "findings", Sweeps)

    def provenance(self, part: str) -> Provenance:
        return self._part(part).index.provenance

    def record(self, part: str, name: str, kind: type[Record]) -> Record:
        """An analysis has the record `findings` and, for the coils, `model`."""
        return self._part(part).record(name, kind)

    def _part(self, name: str) -> Part:
        if name not in self.parts:
            raise ResultsError(
                f"The results hold no analysis `{name}` of {self.name}. "
                f"Add it with `polytract build --analysis {name}`."
            )
        return self.parts[name]


@dataclass(frozen=True)
class Results:
    folder: Path
    version: str  # changes with every build that changes anything
    speakers: dict[str, SpeakerResults]


def open_results(folder: Path) -> Results:
    folder = folder.absolute()
    manifest = read_manifest(folder)
    speakers = {
        name: SpeakerResults(folder, name, entry) for name, entry in manifest.speakers.items()
    }
    return Results(folder, short_digest(manifest), speakers)
