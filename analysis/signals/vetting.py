"""Frames that can be trusted to be read rightly: what `build` and `check` both start from."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analysis.arrays import Bools, Floats
from analysis.corpus.types import Problem, Speaker
from analysis.errors import CorpusError
from analysis.settings import CleaningMethod
from analysis.signals.assemble import KeepAudio, speaker_frames
from analysis.signals.synchrony import LAGS, REACH, Synchrony, synchrony
from analysis.signals.types import FRAME_RATE, Frames, Palatograms
from analysis.work import Work

# On real and synthetic speakers the best lag is 0 or 1 frames. The background falls from about
# 0.4 with 8 s of speech to under 0.05 with minutes; with unrelated movement it is over 0.5.
_LEAST_SPEAKER_FRAMES = 400
_LEAST_FRAMES_TO_DOUBT_ALL = 6000
_CLEAR_PEAK, _NO_PEAK, _FAINT_PEAK = 0.15, 0.35, 0.45
_STRONGEST_RIVAL = 0.5  # of a faint peak; repeated syllables give several
_SUSPECT_LAG, _WRONG_LAG, _WRONG_UTTERANCE_LAG = 3, 5, 8  # frames
_LEAST_UTTERANCE_FRAMES = 120
_SUBJECTS = {"articulation": "articulation", "epg": "EPG"}  # by section of corpus.toml


def checked_frames(
    speaker: Speaker,
    work: Work,
    *,
    cleaning: CleaningMethod = "full",
    keep_audio: KeepAudio | None = None,
) -> Frames:
    """`speaker_frames`, unless a setting would misread the speaker."""
    faults = speaker.faults
    if not faults:
        frames = speaker_frames(speaker, work, cleaning=cleaning, keep_audio=keep_audio)
        frames, faults = vet(speaker, frames)
    if faults:
        raise CorpusError(f"{speaker.name}: {' '.join(fault.message for fault in faults)}")
    return frames


def vet(speaker: Speaker, frames: Frames) -> tuple[Frames, tuple[Problem, ...]]:
    """The frames without misread utterances, and the faults that forbid a build."""
    faults = list(speaker.faults)
    problems = list(_unknown_labels(frames))
    for section, movement in _movements(frames):
        if section in speaker.unchecked_timing or speaker.faults:
            continue
        found = synchrony(frames.log_mel, movement, frames.speech, frames.starts)
        if found.frames.sum() < _LEAST_SPEAKER_FRAMES:
            continue
        clear = found.background < _CLEAR_PEAK
        faint = found.background < _FAINT_PEAK and found.rival < _STRONGEST_RIVAL
        if (clear or faint) and abs(found.lag) >= _WRONG_LAG:
            faults.append(_delayed(section, found.lag))
        elif clear:
            if abs(found.lag) >= _SUSPECT_LAG:
                problems.append(_delayed(section, found.lag))
            if stray := _out_of_step(section, found, frames):
                names = {problem.utterance for problem in stray}
                dropped = np.array([take.name in names for take in frames.takes])
                frames = _without(frames, section, dropped)
                problems += stray
        elif found.background > _NO_PEAK and found.frames.sum() > _LEAST_FRAMES_TO_DOUBT_ALL:
            problems.append(_unrelated(section))
    cleaning = replace(frames.cleaning, problems=(*frames.cleaning.problems, *problems))
    return replace(frames, cleaning=cleaning), tuple(faults)


def _unknown_labels(frames: Frames) -> Iterator[Problem]:
    counts = np.bincount(frames.tokens.phone, minlength=len(frames.phones))
    for index, phone in enumerate(frames.phones):
        if phone.kind == "unknown":
            first = frames.takes[frames.tokens.utterance[np.argmax(frames.tokens.phone == index)]]
            message = (
                f"The label {phone.label!r} ({counts[index]} in all) is not in the phone set, and "
                "is kept as speech of no class. Set labels.phones, labels.ipa or labels.silence."
            )
            yield Problem("unknown-label", message, first.name)


def _movements(frames: Frames) -> Iterator[tuple[str, Floats]]:
    if frames.coils:
        yield "articulation", frames.positions.reshape(len(frames.positions), -1)
    if epg := frames.palatograms:
        utterance = np.repeat(np.arange(len(frames.takes)), np.diff(frames.starts))
        seconds = (np.arange(len(utterance)) - frames.starts[utterance]) / FRAME_RATE
        sample = epg.starts[utterance] + np.round(seconds * epg.rate).astype(int)
        known = sample < epg.starts[utterance + 1]
        contacts_in_rows = np.full((len(sample), 8), np.nan, dtype=np.float32)
        contacts_in_rows[known] = epg.on[sample[known]].sum(axis=2)
        yield "epg", contacts_in_rows


def _timing(section: str, lag: int) -> str:
    side = "after" if lag > 0 else "before"
    return f"The {_SUBJECTS[section]} comes {abs(lag) * 1000 // FRAME_RATE} ms {side} the sound"


def _delayed(section: str, lag: int) -> Problem:
    message = (
        f"{_timing(section, lag)}, so the two are out of step. Add {-lag / FRAME_RATE:g} to "
        f"{section}.offset. If the timing is right, set {section}.check_timing = false."
    )
    return Problem("offset", message)


def _unrelated(section: str) -> Problem:
    message = (
        f"The sound and the {_SUBJECTS[section]} do not follow each other at any delay up to "
        f"{REACH / FRAME_RATE:g} s: they are out of step, or not the same recordings. Check the "
        f"file names, audio.channel, {section}.rate and {section}.offset."
    )
    return Problem("unrelated", message)


def _out_of_step(section: str, found: Synchrony, frames: Frames) -> list[Problem]:
    distance = abs(LAGS - found.lag)
    in_step = found.agreement[:, distance < _WRONG_LAG].max(axis=1)
    elsewhere = np.where(distance >= _WRONG_UTTERANCE_LAG, found.agreement, -1)
    judged = found.frames >= _LEAST_UTTERANCE_FRAMES
    if not judged.any():
        return []
    usual = np.median(in_step[judged])
    shifted = (elsewhere.max(axis=1) > 2 * in_step) & (elsewhere.max(axis=1) > 0.75 * usual)
    problems = []
    for index in np.flatnonzero(judged & (shifted | (in_step < 0.2 * usual))):
        finding = f"The {_SUBJECTS[section]} does not follow the sound"
        if shifted[index]:
            finding = _timing(section, int(LAGS[np.argmax(elsewhere[index])]))
        message = (
            f"{finding} in this utterance: it is out of step, and left out. Check that its files "
            f"are one recording; {section}.check_timing = false keeps it."
        )
        problems.append(Problem("out-of-step", message, frames.takes[index].name))
    return problems


def _without(frames: Frames, section: str, dropped: Bools) -> Frames:
    epg = frames.palatograms
    if section == "epg" and epg:
        lengths = np.diff(epg.starts)
        starts = np.append(0, np.cumsum(lengths * ~dropped))
        on = epg.on[np.repeat(~dropped, lengths)]
        return replace(frames, palatograms=Palatograms(epg.rate, starts, on))
    positions = frames.positions.copy()
    positions[np.repeat(dropped, np.diff(frames.starts))] = np.nan
    return replace(frames, positions=positions)
