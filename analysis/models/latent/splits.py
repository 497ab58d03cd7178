"""Which samples are held out from a latent model, and which it learns from."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Bools, Ints

BLOCKS = 10
GUARD = 0.025  # seconds: windows any closer than this share audio
RANDOM_SHARE = 0.2
MOST_LEARNT = 24_000  # samples; beyond this, more of their near copies teach nothing
MOST_TESTED = 10_000  # samples; each has its modes climbed to in up to 62 dimensions


@dataclass(frozen=True)
class Fold:
    learnt: Ints  # sample numbers
    walked: Ints  # unbroken stretches for a path to follow
    scored: Bools  # (walked,) those that were held out
    practised: Ints  # unbroken stretches from which the path's trend is learnt
    taught: Bools  # (practised,) those that were not held out


def thinned(at: Ints) -> Ints:
    return at.take(np.linspace(0, len(at) - 1, min(len(at), MOST_LEARNT), dtype=np.int64))


def some_stretches(at: Ints, count: int, rng: np.random.Generator) -> Ints:
    stretches = np.split(at, np.flatnonzero(np.diff(at) > 1) + 1)
    return np.sort(np.concatenate([stretches[i] for i in rng.permutation(len(stretches))])[:count])


def grouped_folds(at: Ints, group: Ints, guard: int, rng: np.random.Generator) -> list[Fold]:
    """Holds out each group of `at` in turn, until about MOST_TESTED samples have been.

    Samples within `guard` of a held-out one are not learnt from either.
    """
    folds, left = [], MOST_TESTED
    for held in rng.permutation(np.unique(group)):
        tested = at[group == held]
        near = np.searchsorted(tested, at - guard) < np.searchsorted(tested, at + guard, "right")
        walked = some_stretches(tested, left, rng)
        practised = some_stretches(at[~near], MOST_LEARNT, rng)
        scored, taught = (np.ones(len(each), dtype=bool) for each in (walked, practised))
        folds.append(Fold(thinned(at[~near]), walked, scored, practised, taught))
        left -= len(walked)
        if left < MOST_TESTED / 4:
            break
    return folds


def block_folds(at: Ints, rate: float, rng: np.random.Generator) -> list[Fold]:
    return grouped_folds(at, np.arange(len(at)) * BLOCKS // len(at), round(GUARD * rate), rng)


def random_fold(at: Ints, rng: np.random.Generator) -> Fold:
    """The paper's split. A path still needs the samples between those held out."""
    held = rng.choice(at, round(RANDOM_SHARE * len(at)), replace=False)
    walked = some_stretches(at, MOST_TESTED, rng)
    scored = np.isin(walked, held)
    return Fold(thinned(np.setdiff1d(at, held)), walked, scored, walked, ~scored)
