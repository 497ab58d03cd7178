"""A speaker's recordings, read one at a time and joined into `Frames`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.corpus.types import Contacts, Phone, Problem, Recording, Segment, Speaker
from analysis.errors import CorpusError
from analysis.settings import CleaningMethod
from analysis.signals.acoustics import log_mel
from analysis.signals.cleaning import clean
from analysis.signals.faults import mend, mend_references
from analysis.signals.palate import estimate_palate
from analysis.signals.speech import segment_of_frames, speech_by_energy
from analysis.signals.tracks import on_frame_grid
from analysis.signals.types import Cleaning, Frames, Palatograms, Take, Tokens
from analysis.work import Work

KeepAudio = Callable[[str, Floats, int], None]


@dataclass(frozen=True)
class _Framed:
    """What is kept of an utterance once its audio has been let go."""

    take: Take
    log_mel: Floats
    speech: Bools
    positions: Floats
    references: Floats | None
    segments: tuple[Segment, ...]
    segment: Ints  # of each frame, or -1
    contacts: Contacts | None
    problems: tuple[Problem, ...]


def speaker_frames(
    speaker: Speaker,
    work: Work,
    *,
    cleaning: CleaningMethod = "full",
    keep_audio: KeepAudio | None = None,
) -> Frames:
    """`keep_audio(name, samples, rate)` gets each usable utterance once, from any thread."""
    tasks = [(recording, speaker.coils, cleaning, keep_audio) for recording in speaker.recordings]
    outcomes = work.map(f"Reading {speaker.name}", _frame_recording, tasks, local=True)
    kept = [outcome for outcome in outcomes if isinstance(outcome, _Framed)]
    problems = list(speaker.problems)
    for outcome in outcomes:
        problems += outcome.problems if isinstance(outcome, _Framed) else [outcome]
    if not kept:
        cause = problems[len(speaker.problems)].message if outcomes else "Add recordings."
        raise CorpusError(f"No recording of {speaker.name} can be read. {cause}")

    frames = _join(speaker, kept, problems)
    if not frames.coils:
        return frames
    frames = clean(frames, _join_references(kept), cleaning)
    if frames.palate is not None:
        return frames
    palate = estimate_palate(frames.positions, frames.coils)
    return replace(frames, palate=palate, palate_estimated=palate is not None)


def _join(speaker: Speaker, kept: Sequence[_Framed], problems: Sequence[Problem]) -> Frames:
    """With the positions as recorded, and without any coil that has none."""
    phones, tokens, token = _join_labels(kept)
    speech = np.concatenate([one.speech for one in kept])
    positions = np.concatenate([one.positions for one in kept])
    alive = np.isfinite(positions[:, :, 0]).any(axis=0)
    dead = list(compress(speaker.coils, ~alive))
    problems = [problem for problem in problems if problem.coil not in dead] + [
        Problem("dead", f"{coil} has no usable position in any recording: left out.", coil=coil)
        for coil in dead
    ]
    unmoved = np.zeros((len(kept), alive.sum(), 2))
    return Frames(
        speaker=speaker.name,
        coils=tuple(compress(speaker.coils, alive)),
        phones=phones,
        takes=tuple(one.take for one in kept),
        starts=_starts([len(one.log_mel) for one in kept]),
        log_mel=np.concatenate([one.log_mel for one in kept]),
        speech=speech,
        positions=np.ascontiguousarray(positions[:, alive]),
        token=token,
        tokens=tokens,
        palatograms=_join_contacts([one.contacts for one in kept]),
        palate=speaker.palate,
        palate_estimated=False,
        cleaning=Cleaning(tuple(problems), unmoved, unmoved),
    )


def _frame_recording(
    recording: Recording,
    coils: tuple[str, ...],
    cleaning: CleaningMethod,
    keep_audio: KeepAudio | None,
) -> _Framed | Problem:
    try:
        utterance = recording.load()
    except CorpusError as error:
        return Problem("skipped", str(error), recording.name)
    spectra = log_mel(utterance.audio, utterance.audio_rate)
    count = len(spectra)
    segment = segment_of_frames(utterance.segments, count)
    spoken = np.array([*(each.phone.kind != "silence" for each in utterance.segments), False])
    speech = np.where(segment < 0, speech_by_energy(spectra), spoken[segment])
    positions: Floats = np.full((count, len(coils), 2), np.nan, dtype=np.float32)
    references, problems = None, list(utterance.problems)
    if (tracks := utterance.coils) is not None:
        if cleaning == "full":
            tracks, faults = mend(tracks, coils)
            problems += faults
        positions = on_frame_grid(tracks, count)
    if (tracks := utterance.references) is not None and cleaning == "full":
        references = on_frame_grid(mend_references(tracks), count)
    if keep_audio is not None:
        keep_audio(recording.name, utterance.audio, utterance.audio_rate)
    duration = len(utterance.audio) / utterance.audio_rate
    return _Framed(
        take=Take(recording.name, recording.text_id, recording.text, duration),
        log_mel=spectra,
        speech=speech,
        positions=positions,
        references=references,
        segments=utterance.segments,
        segment=segment,
        contacts=utterance.contacts,
        problems=tuple(replace(each, utterance=recording.name) for each in problems),
    )


def _starts(lengths: Sequence[int]) -> Ints:
    return np.cumsum([0, *lengths], dtype=np.int64)


def _join_references(kept: Sequence[_Framed]) -> Floats | None:
    count = max(0 if one.references is None else one.references.shape[1] for one in kept)
    parts = [
        one.references
        if one.references is not None and one.references.shape[1] == count
        else np.full((len(one.log_mel), count, 2), np.nan, dtype=np.float32)
        for one in kept
    ]
    return np.concatenate(parts) if count else None


def _join_labels(kept: Sequence[_Framed]) -> tuple[tuple[Phone, ...], Tokens, Ints]:
    """The phones in order of their labels, every token, and each frame's token."""
    segments = [segment for one in kept for segment in one.segments]
    by_label = {segment.phone.label: segment.phone for segment in segments}
    number = {label: index for index, label in enumerate(sorted(by_label))}
    counts = [len(one.segments) for one in kept]
    tokens = Tokens(
        utterance=np.repeat(np.arange(len(kept)), counts),
        start=np.array([segment.start for segment in segments], dtype=np.float64),
        end=np.array([segment.end for segment in segments], dtype=np.float64),
        phone=np.array([number[segment.phone.label] for segment in segments], dtype=np.int64),
    )
    token = [
        np.where(one.segment < 0, -1, one.segment + first)
        for one, first in zip(kept, _starts(counts), strict=False)
    ]
    return tuple(by_label[label] for label in number), tokens, np.concatenate(token)


def _join_contacts(all_contacts: Sequence[Contacts | None]) -> Palatograms | None:
    """At the highest rate found; a slower recording repeats its nearest sample."""
    rate = max((contacts.rate for contacts in all_contacts if contacts), default=None)
    if rate is None:
        return None
    parts = []
    for contacts in all_contacts:
        if contacts is None:
            parts.append(np.zeros((0, 8, 8), dtype=bool))
            continue
        nearest = np.arange(0, len(contacts.on) - 0.5, contacts.rate / rate).round().astype(int)
        parts.append(contacts.on[nearest])
    return Palatograms(rate, _starts([len(part) for part in parts]), np.concatenate(parts))
