"""Runnalls' merging of two-dimensional mixtures, guided by Huber's bound on their entropy."""

import math

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.mixtures.batches import MIN_WEIGHT, heaviest_first, offsets_of
from analysis.mixtures.compiled import doubles, indices, kernel, subroutine
from analysis.mixtures.types import Mixtures

UNIT_ENTROPY = math.log(2 * math.pi * math.e)  # of a planar Gaussian with determinant 1

# While it is merged, a component is one row with these columns.
WEIGHT, X, Y, XX, XY, YY, LOG_DET, SHARE = range(8)  # SHARE is its term in the bound


def merge(mixtures: Mixtures, *, first_rise: bool = False) -> tuple[Mixtures, Floats]:
    """Each mixture where its entropy bound is lowest, heaviest first, and that bound in nats.

    The cheapest pair is merged again and again, down to one component, or with `first_rise`
    until the bound rises. Weights below MIN_WEIGHT are dropped beforehand.
    """
    counts = np.zeros(len(mixtures), dtype=np.int64)
    bounds = np.empty(len(mixtures))
    merged = np.empty((len(mixtures.weights), LOG_DET))
    most = mixtures.counts.max(initial=0)
    _merge_all(
        indices(mixtures.offsets), doubles(mixtures.weights), doubles(mixtures.means),
        mixtures.planar_covariances, indices(mixtures.shape), first_rise,
        np.empty((most, SHARE + 1)), np.empty((most, most)), merged, counts, bounds,
    )  # fmt: skip
    merged = merged[: counts.sum()]
    covariances = merged[:, [XX, XY, XY, YY]].reshape(-1, 2, 2)
    modes = Mixtures(
        offsets_of(counts), merged[:, WEIGHT], merged[:, X:XX], covariances, np.arange(len(merged))
    )
    return heaviest_first(modes), bounds


@subroutine
def _joined(parts: Floats, i: int, j: int) -> tuple[float, float, float, float, float, float]:
    """The Gaussian with the mass, mean and covariance of parts i and j together."""
    weight = parts[i, WEIGHT] + parts[j, WEIGHT]
    a, b = parts[i, WEIGHT] / weight, parts[j, WEIGHT] / weight
    dx, dy = parts[j, X] - parts[i, X], parts[j, Y] - parts[i, Y]
    return (
        weight,
        parts[i, X] + b * dx,
        parts[i, Y] + b * dy,
        a * parts[i, XX] + b * parts[j, XX] + a * b * dx * dx,
        a * parts[i, XY] + b * parts[j, XY] + a * b * dx * dy,
        a * parts[i, YY] + b * parts[j, YY] + a * b * dy * dy,
    )


@subroutine
def _enter(parts: Floats, costs: Floats, i: int, count: int) -> None:
    """Works out part i's share of the bound, and the cost of merging it with each other part."""
    parts[i, LOG_DET] = math.log(parts[i, XX] * parts[i, YY] - parts[i, XY] * parts[i, XY])
    parts[i, SHARE] = parts[i, WEIGHT] * (parts[i, LOG_DET] / 2 - math.log(parts[i, WEIGHT]))
    for j in range(count):
        if j != i:
            weight, _, _, xx, xy, yy = _joined(parts, i, j)
            apart = parts[i, WEIGHT] * parts[i, LOG_DET] + parts[j, WEIGHT] * parts[j, LOG_DET]
            costs[i, j] = costs[j, i] = weight * math.log(xx * yy - xy * xy) - apart


@subroutine
def _merge_cheapest(parts: Floats, costs: Floats, count: int) -> None:
    """Leaves the first `count - 1` parts."""
    kept, gone, lowest = 0, 1, costs[0, 1]
    for j in range(count):
        for i in range(j):
            if costs[j, i] < lowest:
                kept, gone, lowest = i, j, costs[j, i]
    joined = _joined(parts, kept, gone)
    for column in range(LOG_DET):
        parts[kept, column] = joined[column]
    last = count - 1
    for column in range(SHARE + 1):
        parts[gone, column] = parts[last, column]
    for i in range(last):
        costs[gone, i] = costs[i, gone] = costs[last, i]
    _enter(parts, costs, kept, last)


@kernel
def _merge_all(
    offsets: Ints, weights: Floats, means: Floats, table: Floats, shape: Ints, first_rise: bool,
    parts: Floats, costs: Floats, merged: Floats, counts: Ints, bounds: Floats,
) -> None:  # fmt: skip
    written = 0
    for row in range(len(counts)):
        total = 0.0
        for k in range(offsets[row], offsets[row + 1]):
            if weights[k] >= MIN_WEIGHT:
                total += weights[k]
        count = 0
        for k in range(offsets[row], offsets[row + 1]):
            if weights[k] >= MIN_WEIGHT:
                parts[count, WEIGHT] = weights[k] / total
                parts[count, X], parts[count, Y] = means[k, 0], means[k, 1]
                for entry in range(3):
                    parts[count, XX + entry] = table[shape[k], entry]
                _enter(parts, costs, count, count)
                count += 1
        bounds[row] = math.inf
        while count > 0:
            bound = UNIT_ENTROPY
            for i in range(count):
                bound += parts[i, SHARE]
            if bound <= bounds[row]:
                bounds[row], counts[row] = bound, count
                for i in range(count):
                    for column in range(LOG_DET):
                        merged[written + i, column] = parts[i, column]
            elif first_rise:
                break
            if count > 1:
                _merge_cheapest(parts, costs, count)
            count -= 1
        written += counts[row]
