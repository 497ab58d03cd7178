"""`polytract check`."""

import json
import textwrap
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from analysis.corpus.opening import open_corpus
from analysis.corpus.types import Problem, Speaker
from analysis.errors import CorpusError
from analysis.models.folds import MIN_TEXTS
from analysis.signals.assemble import speaker_frames
from analysis.signals.types import FRAME_RATE, Frames
from analysis.signals.vetting import vet
from analysis.work import Work
from app.commands.terminal import say

_SHOWN_OF_A_KIND = 6


@dataclass(frozen=True)
class _Findings:
    summary: dict[str, Any]
    faults: tuple[Problem, ...]
    problems: tuple[Problem, ...]


def run(
    path: Path, *, as_json: bool = False, picture: Path | None = None, everything: bool = False
) -> bool:
    """Whether the corpus can be built."""
    if picture:
        from app.commands.coil_picture import CoilPicture

        drawing = CoilPicture(picture)
    try:
        corpus = open_corpus(path)
    except CorpusError as error:
        if as_json:
            _print_json([_Findings({"name": None}, (Problem("corpus", str(error)),), ())])
        raise
    found = []
    for speaker in corpus.speakers:
        findings, frames = _check(speaker)
        found.append(findings)
        if picture and frames and frames.coils:
            drawing.add(frames)
        if not as_json:
            _show(findings, everything)
    sound = not any(findings.faults for findings in found)
    if as_json:
        _print_json(found)
    else:
        say("No errors." if sound else "`build` would stop at the errors above.")
    if picture:
        drawing.save()
    return sound


def _check(speaker: Speaker) -> tuple[_Findings, Frames | None]:
    summary: dict[str, Any] = {"name": speaker.name, "paired": len(speaker.recordings), "read": 0}
    try:
        frames, faults = vet(speaker, speaker_frames(speaker, Work()))
    except CorpusError as error:
        faults = speaker.faults or (Problem("unreadable", str(error)),)
        return _Findings(summary, faults, speaker.problems), None
    epg = frames.palatograms
    summary |= {
        "read": len(frames.takes),
        "texts": len({take.text_id for take in frames.takes}),
        "seconds": round(sum(take.duration for take in frames.takes), 2),
        "speech_seconds": int(frames.speech.sum()) / FRAME_RATE,
        "coils": list(frames.coils),
        "labelled": len(np.unique(frames.tokens.utterance)),
        "phones": sum(phone.kind != "silence" for phone in frames.phones),
        "with_epg": int(np.count_nonzero(np.diff(epg.starts))) if epg else 0,
        "palate": speaker.palate is not None,
    }
    # Cleaning finds a fault everywhere in positions that were misread, and none of it helps.
    problems = speaker.problems if speaker.faults else frames.cleaning.problems
    if frames.coils and summary["texts"] < MIN_TEXTS:
        message = (
            f"{speaker.name} has {_count(summary['texts'], 'text')}, and the analyses default and "
            f"paper hold some out, which needs at least {MIN_TEXTS}. Add recordings of other texts."
        )
        problems = (Problem("few-texts", message), *problems)
    return _Findings(summary, faults, problems), frames


def _print_json(found: list[_Findings]) -> None:
    problems = [
        {
            "speaker": findings.summary["name"],
            **asdict(problem),
            "fatal": problem in findings.faults,
        }
        for findings in found
        for problem in (*findings.faults, *findings.problems)
    ]
    speakers = [findings.summary for findings in found if findings.summary["name"]]
    print(json.dumps({"speakers": speakers, "problems": problems}, indent=2))


def _show(findings: _Findings, everything: bool) -> None:
    summary = findings.summary
    say(summary["name"])
    say(f"  paired   {_count(summary['paired'], 'utterance')}, {summary['read']} of them read")
    if summary["read"]:
        speech = f"{summary['speech_seconds']:.0f} s in {summary['seconds']:.0f} s of audio"
        labels = (
            f"{_count(summary['phones'], 'phone')} in {_count(summary['labelled'], 'utterance')}"
        )
        say(f"  speech   {speech}, {_count(summary['texts'], 'text')}")
        say(f"  coils    {' '.join(summary['coils']) or 'none'}")
        say(f"  labels   {labels if summary['labelled'] else 'none; silence is found by energy'}")
        epg = _count(summary["with_epg"], "utterance")
        say(f"  EPG      {epg if summary['with_epg'] else 'none'}")
        say(f"  palate   {'traced' if summary['palate'] else 'no trace'}")
    for fault in findings.faults:
        say(f"\n{_wrapped(f'Error: {fault.message}', 2)}")
    kinds = defaultdict(list)
    for problem in findings.problems:
        kinds[problem.kind].append(problem)
    for kind, problems in kinds.items():
        say(f"\n  {kind} ({len(problems)})")
        shown = problems if everything else problems[:_SHOWN_OF_A_KIND]
        for problem in shown:
            named = (problem.utterance or "") in problem.message
            say(
                _wrapped(problem.message if named else f"{problem.utterance}: {problem.message}", 4)
            )
        if len(problems) > len(shown):
            say(f"    and {len(problems) - len(shown)} more; --all lists them")
    say("")


def _wrapped(text: str, indent: int) -> str:
    return textwrap.fill(
        text,
        100,
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + 2),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
