"""Frames that can be trusted to be read rightly: what `build` and `check` both start from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from analysis.arrays import Bools, Floats
from analysis.corpus.geometry import places_and_movement
from analysis.corpus.types import Problem, Speaker
from analysis.errors import CorpusError
from analysis.settings import CleaningMethod
from analysis.signals.assemble import KeepAudio, speaker_frames
from analysis.signals.synchrony import LAGS, REACH, Synchrony, synchrony
from analysis.signals.types import FRAME_RATE, Frames, Palatograms
from analysis.work import Work

# On real and synthetic speakers the best lag is 0 or 1 frames, and the coupling at most other
# lags is under 5% of that at the best.
_LEAST_SPEAKER_FRAMES = 1000
_LEAST_FRAMES_TO_DOUBT_ALL = 6000
_CLEAR_PEAK = 0.15
_NO_PEAK = 0.35
_SUSPECT_LAG, _WRONG_LAG, _WRONG_UTTERANCE_LAG = 3, 5, 8  # frames
_LEAST_UTTERANCE_FRAMES = 120
_APART_MM = 8.0
_SIGNS_OF_A_SWAP = ("loose", "out-of-step")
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
    doubtful = [] if faults else list(_swaps(speaker, frames))
    for section, movement in _movements(frames):
        if section in speaker.unchecked_timing or speaker.faults:
            continue
        found = synchrony(frames.log_mel, movement, frames.speech, frames.starts)
        if found.frames.sum() < _LEAST_SPEAKER_FRAMES:
            continue
        background = np.median(found.coupling) / (found.coupling.max() + 1e-12)
        if background > _NO_PEAK and found.frames.sum() > _LEAST_FRAMES_TO_DOUBT_ALL:
            problems.append(_unrelated(section))
        elif background < _CLEAR_PEAK:
            if abs(found.lag) >= _SUSPECT_LAG:
                findings = faults if abs(found.lag) >= _WRONG_LAG else problems
                findings.append(_delayed(section, found.lag))
            if abs(found.lag) < _WRONG_LAG:
                doubtful += _out_of_step(section, found, frames)
    for section in _SUBJECTS:
        names = {problem.utterance for own, problem in doubtful if own == section}
        if names:
            frames = _without(frames, section, np.array([t.name in names for t in frames.takes]))
    # A swap also looks like loose coils and bad timing; only the cause is told.
    swapped = {problem.utterance for _, problem in doubtful if problem.kind == "swapped"}
    problems = [*frames.cleaning.problems, *problems, *(problem for _, problem in doubtful)]
    told = (p for p in problems if p.utterance not in swapped or p.kind not in _SIGNS_OF_A_SWAP)
    cleaning = replace(frames.cleaning, problems=tuple(told))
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


def _swaps(speaker: Speaker, frames: Frames) -> Iterator[tuple[str, Problem]]:
    """Utterances in which two coils have each other's place, as when plugs were exchanged."""
    if len(frames.coils) < 2:
        return
    means = _recorded_means(speaker, frames)
    usual = np.ma.median(np.ma.masked_invalid(means), axis=0).filled(np.nan)
    for one, other in combinations(range(len(frames.coils)), 2):
        apart = np.linalg.norm(usual[one] - usual[other])
        crossed = np.linalg.norm(means[:, [one, other]] - usual[[other, one]], axis=2).max(axis=1)
        first, second = frames.coils[one], frames.coils[other]
        for index in np.flatnonzero((crossed < apart / 2) & (apart > _APART_MM)):
            message = (
                f"{first} and {second} are swapped in this utterance, so its coils are left out. "
                "Exchange the channels in its file, or list it in utterances.exclude."
            )
            yield "articulation", Problem("swapped", message, frames.takes[index].name, first)


def _recorded_means(speaker: Speaker, frames: Frames) -> Floats:
    """(utterances, coils, 2). Cleaning drops a swapped pair as loose, so those are read again."""
    means = frames.cleaning.raw_means.copy()
    loose = Counter(each.utterance for each in frames.cleaning.problems if each.kind == "loose")
    recordings = {recording.name: recording for recording in speaker.recordings}
    columns = [speaker.coils.index(coil) for coil in frames.coils]
    for index, take in enumerate(frames.takes):
        if loose[take.name] and (tracks := recordings[take.name].load().coils):
            means[index] = places_and_movement([tracks.xy[:, columns]])[0]
    return means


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


def _out_of_step(section: str, found: Synchrony, frames: Frames) -> Sequence[tuple[str, Problem]]:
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
        problems.append((section, Problem("out-of-step", message, frames.takes[index].name)))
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
