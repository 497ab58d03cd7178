"""`polytract invert`: a recording's modes under a speaker's model, as CSV."""

import sys
from pathlib import Path

from analysis.corpus.formats.audio import FORMAT as AUDIO
from analysis.errors import PolytractError
from analysis.inference import inversion_table, invert, inverting_analyses
from analysis.store import Results, SpeakerResults, open_results
from analysis.store.csv_text import write_csv
from app.commands.export import refuse_own_file
from app.commands.terminal import printable

MAX_SECONDS = 900


def run(folder: Path, audio: Path, out: Path, speaker: str | None, analysis: str | None) -> None:
    results = open_results(folder)
    chosen = _speaker(results, speaker)
    refuse_own_file(folder, out)
    if out.suffix.lower() in AUDIO.suffixes or (
        out.exists() and audio.exists() and out.samefile(audio)
    ):
        raise PolytractError(f"Writing {out} could destroy a recording. Name a .csv file.")
    analysis = analysis or next(iter(inverting_analyses(chosen)), "default")
    inversion = invert(chosen, analysis, audio, max_seconds=MAX_SECONDS)
    write_csv(out, inversion_table(inversion))
    likeness = inversion.likeness
    lines = [f"Wrote {out}", ("" if likeness.outcome == "pass" else "Warning: ") + likeness.text]
    if chosen.synthetic:
        lines.append(f"The model is of a synthetic speaker: {chosen.name}.")
    print(printable("\n".join(lines)), file=sys.stderr)


def _speaker(results: Results, name: str | None) -> SpeakerResults:
    if name is None and len(results.speakers) == 1:
        [name] = results.speakers
    if name is None or name not in results.speakers:
        cause = "There are several speakers" if name is None else f"There is no speaker {name}"
        raise PolytractError(f"{cause}. Give --speaker with one of {', '.join(results.speakers)}.")
    return results.speakers[name]
