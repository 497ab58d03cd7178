"""The validity checks that consult a frame's acoustic neighbours."""

from collections.abc import Mapping

import numpy as np
from scipy.special import entr

from analysis.arrays import Bools, Floats, Ints
from analysis.measures.check_types import (
    MODE_NEIGHBOURS,
    ModePhones,
    PhoneAccuracy,
    SharedPhone,
    TimeSpread,
)
from analysis.measures.neighbours import Neighbours
from analysis.measures.tallies import ratio
from analysis.measures.types import CoilDensities
from analysis.measures.verdict import Verdict, graded
from analysis.mixtures.types import Mixtures
from analysis.signals.types import Frames

MIN_FRAMES = 30  # multimodal frames of a coil, for it to have a say in a verdict
SPREAD_FRAMES = 1000
DIVISIONS = 5
MIN_PER_MODE = 5  # neighbours; fewer cannot be spread over the divisions
BATCH = 5000

NO_LABELS = Verdict("untested", "Not tested: this corpus has no phone labels.")
FEW_MODES = Verdict(
    "untested", f"Not tested: no coil has {MIN_FRAMES} multimodal frames that can be examined."
)


def time_spread(
    frames: Frames, coils: Mapping[str, CoilDensities], neighbours: Neighbours, seed: int
) -> TimeSpread:
    """A coil that moved gives modes that each belong to one part of the session."""
    rng = np.random.default_rng(seed)
    sums = np.zeros((3, len(frames.coils)))
    for index, name in enumerate(frames.coils):
        rows = rng.permutation(np.flatnonzero(coils[name].n_modes > 1))[:SPREAD_FRAMES]
        near = neighbours.of(rows)
        distances = _distances(frames, index, coils[name].modes.take(rows), near)
        first = np.concatenate([[0], np.cumsum(coils[name].n_modes[rows])])[:-1]
        heaviest, second = distances[first], distances[first + 1]
        sides = np.stack([heaviest <= second, second < heaviest], axis=-1)  # neither if NaN
        usable = (sides.sum(axis=1) >= MIN_PER_MODE).all(axis=1)
        sides, utterances = sides[usable], frames.row_utterance[near[usable]]
        shuffled = rng.permutation(len(frames.takes))[utterances]
        spreads = (spread_entropy(sides, order).sum() for order in (utterances, shuffled))
        sums[:, index] = usable.sum(), *spreads
    counts, entropy, chance = sums[0].astype(np.int64), *ratio(sums[1:], sums[0])

    relative = np.where(counts >= MIN_FRAMES, ratio(entropy, chance), np.nan)
    if np.isnan(relative).all():
        return TimeSpread(counts, entropy, chance, FEW_MODES)
    worst = int(np.nanargmin(relative))
    verdict = graded(
        relative[worst],
        passing=(0.9, "The modes are used throughout the session, so no moved coil explains them."),
        caution=(0.75, "Some modes lean to one part of the session. Check that coil for drift."),
        failing="Modes belong to separate parts of the session, as when a coil drifts or is "
        "re-attached. Do not read them as ways of speaking.",
        figures=f"Time-spread entropy is furthest below chance for {frames.coils[worst]}: "
        f"{entropy[worst]:.2f}, against {chance[worst]:.2f} with the recordings in random order.",
    )
    return TimeSpread(counts, entropy, chance, verdict)


def spread_entropy(sides: Bools, order: Ints) -> Floats:
    """(frames,) entropy of the mode within divisions of time, over its entropy in all of them.

    `sides` is (frames, neighbours, 2) and marks each neighbour's mode; `order` is its time.
    """
    timed = np.take_along_axis(sides, order.argsort(axis=1, kind="stable")[..., None], axis=1)
    parts = np.array_split(timed, DIVISIONS, axis=1)
    counts = np.stack([part.sum(axis=1) for part in parts], axis=1)

    def information(by_mode: Ints) -> Floats:
        return np.asarray(entr(by_mode).sum(axis=-1) - entr(by_mode.sum(axis=-1)))

    return np.asarray(information(counts).sum(axis=1) / information(counts.sum(axis=1)))


def shared_phone(
    frames: Frames, coils: Mapping[str, CoilDensities], neighbours: Neighbours
) -> SharedPhone:
    """Two ways to say one phone have that phone around both modes."""
    by_mode = {}
    sums = np.zeros((3, len(frames.coils)), dtype=np.int64)
    for index, name in enumerate(frames.coils if frames.phones else ()):
        modes = coils[name].modes
        same = np.full(len(modes.weights), -1, dtype=np.int8)
        commonest = np.full(len(modes.weights), -1, dtype=np.int16)
        examined = np.flatnonzero((modes.counts > 1) & (frames.row_phone >= 0))
        for start in range(0, len(examined), BATCH):
            rows = examined[start : start + BATCH]
            batch = modes.take(rows)
            phones = _phones_at_modes(frames, index, batch, neighbours.of(rows))
            matches = phones == frames.row_phone[rows][batch.owner, None]
            at = np.arange(len(phones)) + (modes.offsets[rows] - batch.offsets[:-1])[batch.owner]
            same[at], commonest[at] = matches.sum(axis=1), _commonest(phones, len(frames.phones))
            tests = (matches.any(axis=1), matches[:, :3].all(axis=1))
            passed = (np.logical_and.reduceat(test, batch.offsets[:-1]).sum() for test in tests)
            sums[:, index] += len(rows), *passed
        by_mode[name] = ModePhones(same, commonest)

    if not frames.phones:
        verdict = NO_LABELS
    elif sums[0].max() < MIN_FRAMES:
        verdict = FEW_MODES
    else:
        any_of_ten, first_three = sums[1:].sum(axis=1) / sums[0].sum()
        verdict = graded(
            any_of_ten,
            passing=(0.75, "Most multimodal frames have their own phone around every mode."),
            caution=(0.5, "Many modes may be another phone that sounds alike."),
            failing="Most multimodal frames have a mode that belongs to another phone, not to "
            "another way of saying the same one.",
            figures=f"In {any_of_ten:.0%} of them, every mode has the frame's phone among its "
            f"{MODE_NEIGHBOURS} nearest neighbours; in {first_three:.0%}, the first three do.",
        )
    return SharedPhone(by_mode, sums[0], ratio(sums[1], sums[0]), ratio(sums[2], sums[0]), verdict)


def phone_accuracy(frames: Frames, rows: Ints, neighbours: Neighbours) -> PhoneAccuracy:
    """Classify the labelled `rows` by the vote of their neighbours."""
    truth = frames.row_phone[rows]
    if len(np.unique(truth)) < 2:
        one_phone = Verdict("untested", "Not tested: the labels name fewer than two phones.")
        return PhoneAccuracy(0, 0, None, None, one_phone if frames.phones else NO_LABELS)
    voted = _commonest(frames.row_phone[neighbours.of(rows)], len(frames.phones))
    accuracy, chance = float(np.mean(voted == truth)), float(np.bincount(truth).max() / len(rows))
    verdict = graded(
        (accuracy - chance) / (1 - chance),
        passing=(1 / 3, "The acoustic features tell phones apart well enough."),
        caution=(0.1, "The acoustic features often confuse phones, which can give false modes."),
        failing="The acoustic features hardly tell phones apart. Do labels and audio match?",
        figures=f"A vote of {neighbours.count} neighbours names the phone of {accuracy:.0%} of the "
        f"frames; always naming the commonest phone gives {chance:.0%}.",
    )
    return PhoneAccuracy(len(rows), neighbours.count, accuracy, chance, verdict)


def _distances(frames: Frames, coil: int, modes: Mixtures, near: Ints) -> Floats:
    """(components, neighbours) squared, from each mode to its frame's neighbours."""
    x, y = (frames.row_positions[near, coil, axis][modes.owner] for axis in (0, 1))
    return np.asarray((x - modes.means[:, :1]) ** 2 + (y - modes.means[:, 1:]) ** 2)


def _phones_at_modes(frames: Frames, coil: int, modes: Mixtures, near: Ints) -> Ints:
    """(components, MODE_NEIGHBOURS) phones of the neighbours nearest each mode, nearest first.

    A neighbour counts only for the mode that it is nearest to; places left over hold -1.
    """
    distances = _distances(frames, coil, modes, near)
    own = distances == np.minimum.reduceat(distances, modes.offsets[:-1])[modes.owner]
    order = np.where(own, distances, np.inf).argsort(axis=1)[:, :MODE_NEIGHBOURS]
    phones = frames.row_phone[near[modes.owner[:, None], order]]
    return np.where(np.take_along_axis(own, order, axis=1), phones, -1)


def _commonest(phones: Ints, count: int) -> Ints:
    """Of each row, leaving out -1 unless there is nothing else."""
    cells = np.arange(len(phones))[:, None] * (count + 1) + phones + 1
    votes = np.bincount(cells.ravel(), minlength=len(phones) * (count + 1)).reshape(-1, count + 1)
    votes[:, 0] = 0
    return np.asarray(votes.argmax(axis=1) - 1)
