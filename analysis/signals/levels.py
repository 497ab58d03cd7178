"""Each coil's resting level over the recording order: slow drift, broken by steps.

An utterance's level comes from its neighbours and never from itself, so an articulation that holds
through a whole utterance stays where it was measured. Takes of one text that follow each other
form a *run*, and count as one witness: what they share may be the text, not a fault.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from analysis.arrays import Bools, Floats, Ints
from analysis.signals.offsets import centred

FEWEST_RUNS = 8
WINDOW = 12  # runs compared on each side of a possible step
SHORTEST_LEVEL = 3  # runs
SMALLEST_STEP_MM = 1.0
DRIFT_WIDTHS = (3.0, 6.0, 12.0, 24.0, 48.0, np.inf)  # runs
STRAY_MM = 6.0
STRAY_DEVIATIONS = 7.0
STRAY_SHARE = 0.02  # anything commoner may be a second way of speaking, and is kept
_JOINING = 10.0  # chi-square (2 degrees of freedom) at which a coil joins a step of others
_BEYOND_DRIFT_MM = 2.0  # within one window; a smaller step may be drift and chance,
_SHARPER = 10.0  # so it must fit better than a slope by this chi-square
_NOISE_FLOOR = 0.1**2  # mm²
_SLOPE_RIDGE = 10.0  # runs²; a level of a few runs has no slope to speak of


@dataclass(frozen=True)
class Levels:
    level: Floats  # (utterances, coils, 2)
    steps: Floats  # (utterances, coils, 2) the jump just before each utterance, or 0
    stray: Bools  # (utterances, coils) far from all neighbours, and nearly alone in that


def find_levels(offsets: Floats, texts: Ints) -> Levels:
    """From (utterances, coils, 2) offsets, NaN where unknown, and each utterance's text."""
    run = np.cumsum(np.diff(texts, prepend=texts[0]) != 0)
    stray = np.zeros(offsets.shape[:2], dtype=bool)
    if run[-1] + 1 < FEWEST_RUNS:
        return Levels(np.zeros_like(offsets), np.zeros_like(offsets), stray)
    for coil in range(offsets.shape[1]):
        stray[:, coil] = _strays(offsets[:, coil])
    offsets = np.where(stray[:, :, None], np.nan, offsets)
    level, steps = _fit(offsets, run)
    # Takes of the same text elsewhere in the session show what that text does to the mean.
    if len(np.unique(texts)) <= run[-1]:
        level, steps = _fit(offsets - _text_effects(centred(offsets - level), texts, run), run)
    return Levels(level, steps, stray)


def _strays(offsets: Floats) -> Bools:
    seen = np.flatnonzero(np.isfinite(offsets[:, 0]))
    stray = np.zeros(len(offsets), dtype=bool)
    if len(seen) < FEWEST_RUNS:
        return stray
    local = ndimage.median_filter(offsets[seen], (2 * SHORTEST_LEVEL - 1, 1), mode="mirror")
    deviation = np.median(np.abs(np.diff(offsets[seen], axis=0)), axis=0)  # 0.95 of a Gaussian's
    excess = np.abs(offsets[seen] - local) / np.maximum(STRAY_MM, STRAY_DEVIATIONS * deviation)
    # Near misses count too: the far tail of a common variant is not a fault.
    if (excess.max(axis=1) > 0.7).sum() <= max(1, STRAY_SHARE * len(seen)):
        stray[seen] = excess.max(axis=1) > 1
    return stray


def _text_effects(residuals: Floats, texts: Ints, run: Ints) -> Floats:
    def in_other_runs(values: Floats) -> Floats:
        sums = np.zeros((2, max(texts.max(), run.max()) + 1, *values.shape[1:]))
        np.add.at(sums[0], texts, values)
        np.add.at(sums[1], run, values)
        return np.asarray(sums[0, texts] - sums[1, run])

    counts = in_other_runs(np.isfinite(residuals).astype(float))
    return in_other_runs(np.nan_to_num(residuals)) / (counts + 1)


class _Series:
    """One coil's known offsets, and the steps found in them so far."""

    def __init__(self, offsets: Floats, run: Ints) -> None:
        self.utterances = len(offsets)
        self.seen = np.flatnonzero(np.isfinite(offsets[:, 0]))
        self.values = offsets[self.seen]
        _, self.run, sizes = np.unique(run[self.seen], return_inverse=True, return_counts=True)
        self.weights = 1 / sizes[self.run]
        self.bounds = [0, len(self.seen)]

    def cut(self, utterance: int) -> None:
        self.bounds = sorted([*self.bounds, int(np.searchsorted(self.seen, utterance))])

    def _noise(self) -> Floats:
        """Deliberately not robust: a two-way articulation must count as noise, not as steps."""
        changes = np.diff(self.values, axis=0)
        usable = np.diff(self.run) > 0
        usable[np.array(self.bounds[1:-1], dtype=int) - 1] = False
        changes = changes[usable]
        changes = changes[np.argsort(np.hypot(*changes.T))[:-1]]  # the largest may be the step
        return np.asarray(changes.T @ changes / (2 * len(changes)) + _NOISE_FLOOR * np.eye(2))

    def evidence(self) -> tuple[Floats, Floats]:
        """The chi-square of a further step just before each utterance, and that step in mm."""
        evidence, sizes = np.zeros(self.utterances), np.zeros((self.utterances, 2))
        if self.weights.sum() < FEWEST_RUNS - 0.5:
            return evidence, sizes
        precision = np.linalg.inv(self._noise())
        for start, end in pairwise(self.bounds):
            at = self.seen[start + 1 : end]
            evidence[at], sizes[at] = _step_evidence(
                self.values[start:end], self.weights[start:end], precision
            )
        return evidence, sizes

    def level(self) -> Floats:
        """(utterances, 2) smoothed between steps, as widely as best predicts each left-out run."""
        if self.weights.sum() < FEWEST_RUNS - 0.5:
            return np.zeros((self.utterances, 2))
        fits = [
            fit
            for width in DRIFT_WIDTHS
            for fit in np.hstack([self._smooth(slice(*at), width) for at in pairwise(self.bounds)])
        ]
        errors = [self.weights @ ((fit - self.values) ** 2).sum(axis=1) for fit in fits]
        best = fits[int(np.argmin(errors))]
        previous = np.searchsorted(self.seen, np.arange(self.utterances), side="right") - 1
        return np.asarray((best - np.median(best, axis=0))[np.maximum(previous, 0)])

    def _smooth(self, part: slice, width: float) -> Floats:
        """(2, part, 2) the other runs' local mean, and their local line, which suits the ends."""
        run = self.run[part] - self.run[part][0]
        weighted = np.column_stack([self.values[part], np.ones(len(run))])
        sums = np.zeros((run[-1] + 1, 3))
        np.add.at(sums, run, weighted * self.weights[part, None])
        reach = int(min(4 * width, len(sums)))
        lags = np.arange(-reach, reach + 1)
        kernel = np.exp(-0.5 * (lags / width) ** 2) * (lags != 0)
        plain, first, second = (
            ndimage.correlate1d(sums, kernel * lags**power, axis=0, mode="constant")[run]
            for power in range(3)
        )
        mass = plain[:, 2:]
        mean, centre = plain[:, :2] / mass, first[:, 2:] / mass
        spread = second[:, 2:] - mass * centre**2 + _SLOPE_RIDGE
        return np.stack([mean, mean - centre * (first[:, :2] - first[:, 2:] * mean) / spread])


def _step_evidence(values: Floats, weights: Floats, precision: Floats) -> tuple[Floats, Floats]:
    """For a step before each of `values[1:]`; no evidence where a slope explains as much."""
    edges = np.concatenate([[0], np.cumsum(weights)])
    time = (edges[:-1] + edges[1:]) / 2
    terms = np.column_stack([np.ones(len(time)), time, time**2, values, time[:, None] * values])
    sums = np.vstack([np.zeros(7), np.cumsum(weights[:, None] * terms, axis=0)])
    cut = np.arange(1, len(values))
    before = sums[cut] - sums[np.searchsorted(edges, edges[cut] - WINDOW - 1e-6)]
    after = sums[np.searchsorted(edges, edges[cut] + WINDOW + 1e-6) - 1] - sums[cut]
    both = before + after

    def squared(vectors: Floats) -> Floats:
        return np.asarray(((vectors @ precision) * vectors).sum(axis=1))

    jump = after[:, 3:5] / after[:, :1] - before[:, 3:5] / before[:, :1]
    as_step = squared(jump) * before[:, 0] * after[:, 0] / both[:, 0]
    trend = both[:, 5:7] - both[:, 1:2] * both[:, 3:5] / both[:, :1]
    as_slope = squared(trend) / (both[:, 2] - both[:, 1] ** 2 / both[:, 0])
    possible = np.minimum(before[:, 0], after[:, 0]) > SHORTEST_LEVEL - 1e-6
    size = np.hypot(*jump.T)
    margin = _SHARPER * (size < _BEYOND_DRIFT_MM)
    possible &= (size >= SMALLEST_STEP_MM) & (as_step > as_slope + margin)
    return as_step * possible, jump


def _fit(offsets: Floats, run: Ints) -> tuple[Floats, Floats]:
    """Takes the strongest step again and again; other coils that jump there are cut with it."""
    series = [_Series(offsets[:, coil], run) for coil in range(offsets.shape[1])]
    found = [one.evidence() for one in series]
    steps = np.zeros_like(offsets)
    threshold = 2 * np.log(offsets[:, :, 0].size) + 4
    while True:
        surplus = np.maximum([evidence - _JOINING for evidence, _ in found], 0)
        # Coils move in concert, so their evidence may say where a step is, but not whether.
        pooled = surplus.sum(axis=0) * (surplus.max(axis=0) > threshold)
        utterance = int(pooled.argmax())
        if not pooled[utterance]:
            return np.stack([one.level() for one in series], axis=1), steps
        for coil in np.flatnonzero(surplus[:, utterance]):
            steps[utterance, coil] = found[coil][1][utterance]
            series[coil].cut(utterance)
            found[coil] = series[coil].evidence()
