"""Cleaning across a speaker's utterances, and the account of what it did."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from analysis.arrays import Bools, Floats
from analysis.corpus.types import Problem
from analysis.settings import CleaningMethod
from analysis.signals.drift import smoothed_means
from analysis.signals.faults import fault_problem, out_of_reach
from analysis.signals.head import SMALLEST_MOVEMENT_MM, poses_from_coils, poses_from_references
from analysis.signals.levels import SMALLEST_STEP_MM, Levels, find_levels
from analysis.signals.offsets import centred, content_effects, speech_means
from analysis.signals.types import FRAME_RATE, Cleaning, Frames

FOLLOWING = 0.7  # the share of the references' movement that the other coils must show


def clean(frames: Frames, references: Floats | None, method: CleaningMethod) -> Frames:
    """`frames` holds the positions as recorded; `references` is (frames, references, 2)."""
    positions = frames.positions.copy()
    if method == "drift":
        level = smoothed_means(speech_means(frames, positions))
        problems = _drift_problems(frames, level, np.zeros(level.shape[:2], dtype=bool))
        _subtract(frames, positions, level)
    else:
        problems = _clean_fully(frames, positions, references)
    raw_means = speech_means(frames, np.where(np.isnan(positions), np.nan, frames.positions))
    shifts = np.nan_to_num(speech_means(frames, positions) - raw_means)
    cleaning = Cleaning((*frames.cleaning.problems, *problems), raw_means, shifts)
    return replace(frames, positions=positions, cleaning=cleaning)


def _clean_fully(frames: Frames, positions: Floats, references: Floats | None) -> list[Problem]:
    """Changes `positions` in place."""
    # Until the levels are known, only its own utterance can say where a coil should be.
    problems = _mask_out_of_reach(frames, positions, within_utterances=True)
    content = content_effects(frames, positions)
    if references is not None:
        problems += _follow_references(frames, positions, content, references)
    problems += _follow_coils(frames, positions, content)
    levels = find_levels(speech_means(frames, positions) - content, frames.take_text)
    _subtract(frames, positions, levels.level)
    problems += _step_problems(frames, levels)
    problems += _drift_problems(frames, levels.level, np.asarray(levels.steps.any(axis=2)))
    for utterance, coil in np.argwhere(levels.stray):
        positions[frames.starts[utterance] : frames.starts[utterance + 1], coil] = np.nan
        message = (
            f"{frames.coils[coil]} sits far from where it is in the neighbouring utterances, "
            "as a loose coil does: left out for this utterance."
        )
        problems.append(Problem("loose", message, frames.takes[utterance].name, frames.coils[coil]))
    return problems + _mask_out_of_reach(frames, positions, within_utterances=False)


def _subtract(frames: Frames, positions: Floats, level: Floats) -> None:
    positions -= np.repeat(level.astype(np.float32), np.diff(frames.starts), axis=0)


def _mask_out_of_reach(
    frames: Frames, positions: Floats, *, within_utterances: bool
) -> list[Problem]:
    problems = []
    for index, coil in enumerate(frames.coils):
        distances = positions[:, index].copy()
        present = np.isfinite(distances[:, 0])
        for start, end in pairwise(frames.starts if within_utterances else (0, len(distances))):
            if present[start:end].any():
                distances[start:end] -= np.median(distances[start:end][present[start:end]], axis=0)
        spoken = np.abs(distances[present & frames.speech])
        if not len(spoken):
            continue
        deviations = np.percentile(spoken, 90, axis=0) / 1.645
        for take, (start, end) in zip(frames.takes, pairwise(frames.starts), strict=True):
            far = out_of_reach(distances[start:end], deviations)
            if far.any():
                positions[start:end, index][far] = np.nan
                problem = fault_problem("range", coil, far, np.zeros_like(far), FRAME_RATE)
                problems.append(replace(problem, utterance=take.name))
    return problems


def _follow_references(
    frames: Frames, positions: Floats, content: Floats, references: Floats
) -> list[Problem]:
    poses = poses_from_references(references, frames.starts)
    if poses is None:
        return []
    still = poses.undo(positions)
    moved = np.nan_to_num(centred(speech_means(frames, positions - still)))
    size = _typical(moved)
    if size < SMALLEST_MOVEMENT_MM:
        return []
    offsets = np.nan_to_num(centred(speech_means(frames, positions) - content))
    if (offsets * moved).sum() < FOLLOWING * (moved**2).sum():
        message = (
            f"The reference coils suggest head movement of about {size:.1f} mm, but the other "
            "coils do not follow it: the references were not used."
        )
        return [Problem("reference", message)]
    positions[:] = still
    message = f"The head moves by about {size:.1f} mm: undone with the reference coils."
    return [Problem("head", message)]


def _follow_coils(frames: Frames, positions: Floats, content: Floats) -> list[Problem]:
    means = speech_means(frames, positions)
    counts = np.maximum(np.isfinite(means).sum(axis=0), 1)
    usual = np.nansum(means, axis=0) / counts
    poses = poses_from_coils(means - content, usual, frames.coils, frames.starts)
    if poses is None:
        return []
    positions[:] = poses.undo(positions)
    size = _typical(np.nan_to_num(means - speech_means(frames, positions)))
    message = (
        f"All coils move together by about {size:.1f} mm from utterance to utterance, as when the "
        "head moves: their common movement was undone."
    )
    return [Problem("head", message)]


def _typical(movements: Floats) -> float:
    return float(np.sqrt((movements**2).sum(axis=-1).mean()))


def _step_problems(frames: Frames, levels: Levels) -> list[Problem]:
    problems = []
    for utterance in np.flatnonzero(levels.steps.any(axis=(1, 2))):
        name, jumps = frames.takes[utterance].name, levels.steps[utterance]
        own = jumps.any(axis=1)
        common = np.median(jumps, axis=0)
        if own.sum() >= max(3, 0.75 * len(own)) and np.hypot(*common) >= SMALLEST_STEP_MM:
            message = (
                f"From {name} on, the coils together sit {_direction(common)}, as when the head "
                "has moved: each was brought back to its usual level."
            )
            problems.append(Problem("head", message, name))
            own &= np.hypot(*(jumps - common).T) >= 2 * SMALLEST_STEP_MM
        for coil in np.flatnonzero(own):
            message = (
                f"From {name} on, {frames.coils[coil]} sits {_direction(jumps[coil])}, as when a "
                "coil is re-attached or a new sitting begins: both sides were brought to one level."
            )
            problems.append(Problem("step", message, name, frames.coils[coil]))
    return problems


def _direction(jump: Floats) -> str:
    words = (("further forward", "further back"), ("lower", "higher"))
    return " and ".join(
        f"{abs(mm):.1f} mm {pair[int(mm > 0)]}"
        for mm, pair in zip(jump, words, strict=True)
        if abs(mm) >= 0.3 * np.abs(jump).max()
    )


def _drift_problems(frames: Frames, level: Floats, stepped: Bools) -> list[Problem]:
    problems = []
    for index, coil in enumerate(frames.coils):
        between_steps = np.split(level[:, index], np.flatnonzero(stepped[:, index]))
        span = max(np.hypot(*np.ptp(part, axis=0)) for part in between_steps)
        if span >= SMALLEST_STEP_MM:
            message = f"{coil} drifts by up to {span:.1f} mm over the recordings: subtracted."
            problems.append(Problem("drift", message, coil=coil))
    return problems
