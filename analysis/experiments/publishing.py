"""Adds sweeps to a folder of results."""

from dataclasses import replace
from pathlib import Path

from analysis.errors import ResultsError
from analysis.experiments.sweeps import sweep
from analysis.settings import PaperSettings
from analysis.store import SpeakerResults, open_results
from analysis.store.layout import RECORDINGS, SWEEPS
from analysis.store.provenance import analysis_provenance
from analysis.store.publishing import publishing
from analysis.work import Work


def add_sweeps(folder: Path, only: str | None, work: Work) -> list[str]:
    """Sweep one speaker, or all that have coils, and return their names."""
    open_results(folder)  # refuses a folder without results before anything is written to it
    with publishing(folder) as publisher:
        with_coils = {n: s for n, s in open_results(folder).speakers.items() if s.frames.coils}
        chosen = {name: each for name, each in with_coils.items() if only in (None, name)}
        if not chosen:
            raise ResultsError(
                f"{folder} holds no coil tracks{f' of {only}' if only else ''}, and a sweep needs "
                f"them. Speakers with coils: {', '.join(with_coils) or 'none'}."
            )
        for name, speaker in chosen.items():
            settings = _settings(speaker)
            provenance = analysis_provenance(settings, speaker.parts[RECORDINGS])
            provenance = replace(provenance, settings={SWEEPS: provenance.settings})
            part = publisher.finished(provenance)
            if part is None:
                with publisher.drafting(provenance) as draft:
                    draft.write("findings", sweep(speaker.frames, settings, work.named(name)))
                part = draft.part
            entry = publisher.speakers[name]
            parts = dict(sorted((entry.parts | {SWEEPS: part.id}).items()))
            publisher.publish(name, replace(entry, parts=parts))
    return list(chosen)


def _settings(speaker: SpeakerResults) -> PaperSettings:
    built = speaker.analysis("paper").settings if "paper" in speaker.analyses else None
    return built if isinstance(built, PaperSettings) else PaperSettings()
