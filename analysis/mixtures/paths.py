"""One mode per frame, chosen by continuity."""

import math

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.mixtures.compiled import doubles, indices, kernel
from analysis.mixtures.types import Mixtures

MASS_WEIGHT = 0.25


def continuous_path(
    modes: Mixtures, run_starts: Bools, *, mass_weight: float = MASS_WEIGHT
) -> Ints:
    """(n,) the rank, from 0, of each frame's mode on the shortest path through its run.

    `run_starts` marks the frames that do not follow the one before. Jumps are measured in the
    two frames' mean spread. Each nat of a mode's improbability counts as `mass_weight` of such
    a deviation, so that a faint mode is taken only to avoid a real detour; 0 gives length alone.
    """
    if not len(modes):
        return np.zeros(0, dtype=np.int64)
    table = modes.covariances
    variances = (table if modes.diagonal else table.diagonal(axis1=1, axis2=2))[modes.shape]
    spread = np.add.reduceat(modes.weights[:, None] * variances, modes.offsets[:-1])
    spread /= np.add.reduceat(modes.weights, modes.offsets[:-1])[:, None]
    costs = -mass_weight * np.log(doubles(modes.weights))
    path = np.empty(len(modes), dtype=np.int64)
    _shortest(
        indices(modes.offsets), doubles(modes.means), doubles(spread), np.array(run_starts, bool),
        costs, np.empty(len(costs), dtype=np.int64), path,
    )  # fmt: skip
    return path


@kernel
def _shortest(
    offsets: Ints, means: Floats, spread: Floats, run_starts: Bools, costs: Floats,
    came_from: Ints, path: Ints,
) -> None:  # fmt: skip
    """`costs` comes in as each mode's own, and becomes that of the best path to it."""
    rows = len(path)
    for row in range(1, rows):
        if run_starts[row]:
            continue
        for mode in range(offsets[row], offsets[row + 1]):
            best, came_from[mode] = math.inf, offsets[row - 1]
            for before in range(offsets[row - 1], offsets[row]):
                squared = 0.0
                for i in range(means.shape[1]):
                    jump = means[mode, i] - means[before, i]
                    squared += 2 * jump * jump / (spread[row, i] + spread[row - 1, i])
                cost = costs[before] + math.sqrt(squared)
                if cost < best:
                    best, came_from[mode] = cost, before
            costs[mode] += best
    chosen = 0
    for row in range(rows - 1, -1, -1):
        if row == rows - 1 or run_starts[row + 1]:
            chosen = offsets[row]
            for mode in range(offsets[row], offsets[row + 1]):
                if costs[mode] < costs[chosen]:
                    chosen = mode
        else:
            chosen = came_from[chosen]
        path[row] = chosen - offsets[row]
