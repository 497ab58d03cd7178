"""Expectation-maximisation for one large mixture with full covariances.

In many dimensions a point belongs to one or two components and is far from the rest, so most of
a plain E-step computes zeros. Here each point remembers its score under each component. When a
component moves, those scores are raised by as much as the move plausibly could raise them, and
only the ones that then come within reach of the point's best are measured again.
"""

import math
from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.mixtures.compiled import kernel, singles
from analysis.mixtures.types import Gaussians
from analysis.mixtures.whitening import gather, half_distances, log_heights, whiteners

REACH = 10.0  # nats below a point's best component at which another stops mattering to it
CAUTION = 8.0  # standard errors by which a remembered distance is taken to have fallen
EMPTY = 1e-9  # the mass of a component that has lost every point

Members = tuple[Ints, Floats]  # one component's points, and its responsibility for each


@dataclass(frozen=True)
class Fit:
    gaussians: Gaussians
    log_likelihood: float  # mean over the points
    iterations: int


def from_labels(points: Floats, labels: Ints, floor: float) -> Gaussians:
    """One Gaussian for the points of each label, with `floor` added to every variance."""
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    members: list[Members] = [(rows, np.ones(len(rows), np.float32)) for rows in groups]
    centres = np.array([points[rows].mean(axis=0) for rows in groups])
    return _maximise(singles(points), members, centres, floor)


def fit(
    points: Floats, start: Gaussians, *, iterations: int, floor: float, tolerance: float = 0.0
) -> Fit:
    """At most `iterations` of EM, fewer if one changes the likelihood by less than `tolerance`.

    `floor` is added to every variance. The points should be of about unit scale.
    """
    points = singles(points)
    search = _Search(points, start)
    gaussians, done, change = start, 0, math.inf
    members, likelihood = search.expect(gaussians)
    while done < iterations and change >= tolerance:
        gaussians, before = _maximise(points, members, gaussians.means, floor), likelihood
        members, likelihood = search.expect(gaussians)
        done, change = done + 1, abs(likelihood - before)
    return Fit(gaussians, likelihood, done)


class _Search:
    """The E-step, with its memory."""

    def __init__(self, points: Floats, start: Gaussians) -> None:
        self._points = points
        self._last = start
        self._hopes = np.zeros((len(start.weights), len(points)), np.float32)
        self._best = np.full(len(points), -np.inf, np.float32)

    def expect(self, gaussians: Gaussians) -> tuple[list[Members], float]:
        """Each component's members, and the mean log-likelihood."""
        means, whitener = singles(gaussians.means), whiteners(gaussians.factors)
        heights = singles(log_heights(gaussians.weights, gaussians.factors))
        falls = singles(_plausible_falls(self._last, means, whitener))
        gains = singles(np.log(gaussians.weights / self._last.weights).clip(min=0))
        bar = self._best - np.float32(REACH)
        best = np.full_like(bar, -np.inf)
        scored = []
        for k, hopes in enumerate(self._hopes):
            rows = _raise_hopes(hopes, heights[k], falls[k], gains[k], bar)
            scores = heights[k] - half_distances(self._points, rows, means[k], whitener[k])
            kept = _record(rows, scores, hopes, best)
            scored.append((rows[:kept].copy(), scores[:kept].copy()))
        total = np.zeros_like(best)
        members = [_exponentiate(rows, scores, best, total) for rows, scores in scored]
        self._last, self._best = gaussians, best
        likelihood = float(np.mean(best + np.log(total), dtype=np.float64))
        return [(rows, odds / total[rows]) for rows, odds in members], likelihood


def _plausible_falls(last: Gaussians, means: Floats, whitener: Floats) -> Floats:
    """(K,) the share by which a squared distance may have fallen since `last`.

    For a point in a random direction, the relative change has a deviation of √2 / d times the
    size of the component's change, taken in its own whitened coordinates.
    """
    d = means.shape[1]
    turned = singles(last.factors).mT @ whitener
    stretch = turned @ turned.mT - np.eye(d, dtype=np.float32)
    shift = singles(means - last.means)[:, None] @ whitener
    size = np.hypot(np.linalg.norm(stretch, axis=(1, 2)), np.linalg.norm(shift, axis=(1, 2)))
    return np.asarray(-np.expm1(-CAUTION * math.sqrt(2) / d * size))


@kernel
def _raise_hopes(hopes: Floats, height: float, fall: float, gain: float, bar: Floats) -> Ints:
    """The points whose hope now reaches the bar. No hope sinks, so the last best is among them."""
    flags = np.empty((len(hopes) + 7) // 8 * 8, np.uint8)
    for n in range(len(hopes)):
        room = height - hopes[n]
        hopes[n] += gain + (fall * room if room > 0 else np.float32(0))
        flags[n] = hopes[n] >= bar[n]
    for n in range(len(hopes), len(flags)):
        flags[n] = 0
    rows, count = np.empty(len(flags) + 1, np.int64), 0
    eights = flags.view(np.uint64)
    for eight in range(len(eights)):
        if eights[eight]:
            for n in range(8 * eight, 8 * eight + 8):
                rows[count] = n
                count += flags[n]
    return rows[:count]


@kernel
def _record(rows: Ints, scores: Floats, hopes: Floats, best: Floats) -> int:
    """Moves the scores within reach of the best so far to the front, and counts them."""
    count = 0
    for n in range(len(rows)):
        row, score = rows[n], scores[n]
        hopes[row] = score
        best[row] = score if score > best[row] else best[row]
        rows[count], scores[count] = row, score
        count += score - best[row] > -REACH
    return count


@kernel
def _exponentiate(rows: Ints, scores: Floats, best: Floats, total: Floats) -> Members:
    """The points within reach, and this component's density there over their best one's."""
    count = 0
    for n in range(len(rows)):
        row, gap = rows[n], scores[n] - best[rows[n]]
        rows[count], scores[count] = row, gap
        count += gap > -REACH
    for n in range(count):
        scores[n] = math.exp(scores[n])
        total[rows[n]] += scores[n]
    return rows[:count], scores[:count]


def _maximise(points: Floats, members: list[Members], centres: Floats, floor: float) -> Gaussians:
    """Sums are taken about `centres`, near the new means, so that single precision is enough."""
    count, d = centres.shape
    centres = singles(centres)
    masses, shifts, scatters = np.empty(count), np.empty((count, d)), np.empty((count, d, d))
    for k, (rows, shares) in enumerate(members):
        roots, centred = np.sqrt(shares), np.empty((len(rows), d), np.float32)
        gather(points, rows, centres[k], centred)
        centred *= roots[:, None]
        masses[k] = shares.sum(dtype=np.float64) + EMPTY
        shifts[k], scatters[k] = roots @ centred, centred.T @ centred
    shifts /= masses[:, None]
    scatters /= masses[:, None, None]
    scatters -= shifts[:, :, None] * shifts[:, None, :]
    return Gaussians(masses / masses.sum(), centres + shifts, _floored_factors(scatters, floor))


def _floored_factors(covariances: Floats, floor: float) -> Floats:
    identity = np.eye(covariances.shape[1])
    try:
        return np.linalg.cholesky(covariances + floor * identity)
    except np.linalg.LinAlgError:
        # A component that spans fewer dimensions than there are can round to below zero.
        deficit = np.linalg.eigvalsh(covariances)[:, :1, None].clip(max=0)
        return np.linalg.cholesky(covariances + (floor - deficit) * identity)
