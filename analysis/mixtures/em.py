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
from analysis.threads import use_one_thread

REACH = 10.0  # nats below a point's best component at which another stops mattering to it
CAUTION = 8.0  # standard errors by which a remembered distance is taken to have fallen
SETTLED = 1e-4  # points of responsibility; with less turnover a component is left as it is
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
    """At most `iterations` of EM; `floor` is added to every variance.

    It ends early once an iteration would move no component, or has changed the likelihood by less
    than `tolerance`. The points should be of about unit scale.
    """
    use_one_thread()  # the products are too small to share: a second thread doubles the time
    points = singles(points)
    search = _Search(points, start)
    members, likelihood = search.expect()
    sources: dict[int, Members] = {}  # the members from which each component was last estimated
    zeros = np.zeros(len(points), np.float32)
    done, change = 0, math.inf
    while done < iterations and change >= tolerance:
        due = {
            k: own
            for k, own in enumerate(members)
            if k not in sources or _turnover(sources[k], own, zeros) > SETTLED
        }
        if not due:
            break
        sources |= due
        which, before = np.array(list(due)), likelihood
        search.move(which, _maximise(points, list(due.values()), search.means[which], floor))
        members, likelihood = search.expect()
        done, change = done + 1, abs(likelihood - before)
    weights = search.weights / search.weights.sum()
    return Fit(Gaussians(weights, search.means, search.factors), likelihood, done)


def _turnover(before: Members, after: Members, zeros: Floats) -> float:
    """How much responsibility, in points, a component has gained and lost. `zeros` is lent."""
    zeros[before[0]] = before[1]
    common = np.minimum(zeros[after[0]], after[1])
    zeros[before[0]] = 0
    return float(np.sum(after[1] - common)) * 2 + _mass(before) - _mass(after)


def _mass(members: Members) -> float:
    return float(members[1].sum(dtype=np.float64))


class _Search:
    """The current mixture, and the E-step with its memory."""

    def __init__(self, points: Floats, start: Gaussians) -> None:
        self.weights = start.weights.astype(np.float64)
        self.means = start.means.astype(np.float64)
        self.factors = start.factors.astype(np.float64)
        self._points = points
        self._whiteners = whiteners(start.factors)
        self._falls, self._gains = np.zeros((2, len(start.weights)), np.float32)
        self._hopes = np.zeros((len(start.weights), len(points)), np.float32)
        self._best = np.full(len(points), -np.inf, np.float32)

    def move(self, which: Ints, new: Gaussians) -> None:
        """Replaces these components, and notes how much their scores may have risen."""
        whitener = whiteners(new.factors)
        self._falls[which] = _plausible_falls(
            self.factors[which], new.means - self.means[which], whitener
        )
        self._gains[which] = np.log(new.weights / self.weights[which]).clip(min=0)
        self.weights[which], self.means[which] = new.weights, new.means
        self.factors[which], self._whiteners[which] = new.factors, whitener

    def expect(self) -> tuple[list[Members], float]:
        """Each component's members, and the mean log-likelihood."""
        means, heights = singles(self.means), singles(log_heights(self.weights, self.factors))
        bar = self._best - np.float32(REACH)
        best = np.full_like(bar, -np.inf)
        scored = []
        for k, hopes in enumerate(self._hopes):
            rows = _raise_hopes(hopes, heights[k], self._falls[k], self._gains[k], bar)
            scores = heights[k] - half_distances(self._points, rows, means[k], self._whiteners[k])
            kept = _record(rows, scores, hopes, best)
            scored.append((rows[:kept].copy(), scores[:kept].copy()))
        total = np.zeros_like(best)
        members = [_exponentiate(rows, scores, best, total) for rows, scores in scored]
        self._best = best
        self._falls[:] = self._gains[:] = 0
        likelihood = float(np.mean(best + np.log(total), dtype=np.float64))
        return [(rows, odds / total[rows]) for rows, odds in members], likelihood


def _plausible_falls(factors: Floats, shifts: Floats, whitener: Floats) -> Floats:
    """(K,) the share by which a squared distance may have fallen since the old `factors`.

    For a point in a random direction, the relative change has a deviation of √2 / d times the
    size of the component's change, taken in its own whitened coordinates.
    """
    d = shifts.shape[1]
    turned = singles(factors).mT @ whitener
    stretch = turned @ turned.mT - np.eye(d, dtype=np.float32)
    shift = singles(shifts)[:, None] @ whitener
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
        masses[k] = _mass((rows, shares)) + EMPTY
        shifts[k], scatters[k] = roots @ centred, centred.T @ centred
    shifts /= masses[:, None]
    scatters /= masses[:, None, None]
    scatters -= shifts[:, :, None] * shifts[:, None, :]
    return Gaussians(masses / len(points), centres + shifts, _floored_factors(scatters, floor))


def _floored_factors(covariances: Floats, floor: float) -> Floats:
    identity = np.eye(covariances.shape[1])
    try:
        return np.linalg.cholesky(covariances + floor * identity)
    except np.linalg.LinAlgError:
        # A component that spans fewer dimensions than there are can round to below zero.
        deficit = np.linalg.eigvalsh(covariances)[:, :1, None].clip(max=0)
        return np.linalg.cholesky(covariances + (floor - deficit) * identity)
