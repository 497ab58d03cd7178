"""What each part is made from. Equal provenance means that a part need not be made again."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

from analysis.corpus.types import Speaker
from analysis.errors import ResultsError
from analysis.settings import SETTINGS, CleaningMethod, Settings
from analysis.store.layout import RECORDINGS, Provenance, file_digest
from analysis.store.parts import Part
from analysis.store.records import converter
from analysis.work import code_digest, package_versions


def recordings_provenance(speaker: Speaker, cleaning: CleaningMethod) -> Provenance:
    settings = {
        "speaker": speaker.name,
        "cleaning": cleaning,
        "reading": speaker.reading,
        "coils": speaker.coils,
        "palate": None if speaker.palate is None else speaker.palate.tolist(),
        "utterances": [(each.name, each.text_id, each.text) for each in speaker.recordings],
        "problems": [problem.message for problem in speaker.problems],
    }
    inputs = {
        f"{recording.name}/{number}/{path.name}": _input_digest(path)
        for recording in speaker.recordings
        for number, path in enumerate(recording.files)
    }
    return Provenance(settings, inputs, package_versions(), code_digest())


def _input_digest(path: Path) -> str:
    try:
        return file_digest(path)
    except OSError:
        return "unreadable"  # reading the utterance will say why


def made_from(recordings: Part) -> dict[str, str]:
    return {RECORDINGS: recordings.index.content}


def analysis_provenance(settings: Settings, recordings: Part) -> Provenance:
    return Provenance(asdict(settings), made_from(recordings), package_versions(), code_digest())


def stored_settings(parts: Mapping[str, Part]) -> Iterator[Settings]:
    """The settings of those parts that are analyses, as far as they can still be read."""
    for name, part in parts.items():
        try:
            fields = part.index.provenance.settings
        except ResultsError:
            continue
        if name in SETTINGS:
            yield converter.structure(fields, SETTINGS[name])
