"""The local maxima of mixtures in any dimension, found by climbing from every centroid.

A peak that no centroid climbs to, such as the crossing of two thin components, has no mass and
is not reported. Lengths here are in local deviations, so that no result depends on the units.
"""

import math
from typing import NamedTuple

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.mixtures.batches import heaviest_first, offsets_of, pool
from analysis.mixtures.compiled import kernel, subroutine
from analysis.mixtures.surface import (
    Probe,
    Surface,
    cholesky,
    curvature,
    height_at,
    probe_for,
    slope_at,
    solve,
    surface_of,
)
from analysis.mixtures.types import Mixtures

ARRIVED = 3e-3  # Newton's last step; the error left is about its square
SAME_PEAK = 0.1
LONGEST_LEAP = 0.5  # a longer Newton step could cross a valley
SHORTEST_STRIDE = 0.05  # where the surface is not concave
MAX_STEPS = 500


class _Steps(NamedTuple):
    safe: Floats  # (d,) the fixed-point step, which never goes downhill
    bold: Floats  # (d,) the step that is tried first
    gap: Floats  # (d,)
    factor: Floats  # (d, d)


def find_peaks(mixtures: Mixtures) -> Mixtures:
    """Each mixture's peaks, heaviest first.

    A peak's weight and covariance are those of the components that climb to it, taken together;
    its mean is its position. Its height is `log_density(mixtures, peaks.means, peaks.owner)`.
    """
    surface = surface_of(mixtures)
    d = mixtures.means.shape[1]
    steps = _Steps(np.empty(d), np.empty(d), np.empty(d), np.empty((d, d)))
    positions = np.empty_like(surface.means)
    reached = np.empty(len(positions), dtype=np.int64)
    counts = np.empty(len(mixtures), dtype=np.int64)
    _climb_all(surface, probe_for(surface), steps, positions, reached, counts)
    found = int(counts.sum())
    mass, _, spread = pool(mixtures, reached, found)
    return heaviest_first(
        Mixtures(offsets_of(counts), mass, positions[:found], spread, np.arange(found))
    )


def error_bars(mixtures: Mixtures, peaks: Mixtures) -> Floats:
    """(peaks, d, d) the covariance of the Gaussian that has the density's curvature at each peak.

    Its eigenvectors are the bars' directions, and the roots of its eigenvalues their lengths.
    """
    return np.linalg.inv(curvature(mixtures, peaks.means, peaks.owner))


@subroutine
def _length(metric: Floats, vector: Floats) -> float:
    squared = 0.0
    for i in range(len(metric)):
        for j in range(len(vector)):
            squared += metric[i, j] * vector[j] * vector[j if len(metric) == 1 else i]
    return math.sqrt(squared)


@subroutine
def _choose_step(probe: Probe, steps: _Steps, curved: bool) -> tuple[float, bool]:
    """Fills both steps. Returns the bold one's length, and whether it is Newton's."""
    safe, bold, _, factor = steps
    gradient, metric, d = probe.gradient, probe.metric, len(safe)
    for i in range(d):
        bold[i] = gradient[i]
        safe[i] = gradient[i] / metric[0, i] if len(metric) == 1 else gradient[i]
    if len(metric) > 1:
        cholesky(metric, factor)
        solve(factor, safe)
    length = _length(metric, safe)
    newton = curved and length < LONGEST_LEAP and cholesky(probe.curvature, factor)
    if newton:
        solve(factor, bold)
        length = _length(metric, bold)
        wanted = length if length < LONGEST_LEAP else LONGEST_LEAP
    else:
        stuck = curved and length < 1e-9  # on a saddle or in a pit: leave in any direction
        for i in range(d):
            precision = metric[0 if len(metric) == 1 else i, i]
            bold[i] = math.cos(i + 1.0) / math.sqrt(precision) if stuck else safe[i]
            safe[i] = bold[i] * ARRIVED if stuck else safe[i]
        length = _length(metric, bold)
        wanted = SHORTEST_STRIDE if stuck or (curved and length < SHORTEST_STRIDE) else length
    if wanted != length:
        for i in range(d):
            bold[i] *= wanted / length
    return wanted, newton


@subroutine
def _climb(
    surface: Surface, row: int, probe: Probe, steps: _Steps, peaks: Floats, first: int, new: int
) -> int:
    """Moves the probe uphill to one of `peaks[first:new]`, or to a new peak. Returns its index."""
    point, d = probe.point, len(probe.point)
    safe, bold, gap, _ = steps
    floor, length = -math.inf, math.inf
    for step in range(MAX_STEPS):
        height = height_at(surface, row, probe)
        if height < floor:
            for i in range(d):
                point[i] += safe[i] - bold[i]
            floor = -math.inf
            continue
        # The Hessian costs about d gradients, so it waits until those have had their chance.
        curved = step >= d // 4 or length < ARRIVED
        slope_at(surface, row, probe, curved)
        for peak in range(first, new):
            for i in range(d):
                gap[i] = peaks[peak, i] - point[i]
            if _length(probe.metric, gap) < SAME_PEAK:
                return peak
        length, newton = _choose_step(probe, steps, curved)
        for i in range(d):
            point[i] += bold[i]
        if newton and length < ARRIVED:
            break
        floor = height
    for i in range(d):
        peaks[new, i] = point[i]
    return new


@kernel
def _climb_all(
    surface: Surface, probe: Probe, steps: _Steps, peaks: Floats, reached: Ints, counts: Ints
) -> None:
    offsets, means, d = surface.offsets, surface.means, len(probe.point)
    found = 0
    for row in range(len(counts)):
        first = found
        for k in range(offsets[row], offsets[row + 1]):
            reached[k] = -1
            for earlier in range(offsets[row], k):
                i = 0
                while i < d and means[earlier, i] == means[k, i]:
                    i += 1
                if i == d:
                    reached[k] = reached[earlier]
            if reached[k] < 0:
                for i in range(d):
                    probe.point[i] = peaks[found, i] = means[k, i]
                alone = offsets[row + 1] - offsets[row] == 1
                reached[k] = (
                    found if alone else _climb(surface, row, probe, steps, peaks, first, found)
                )
                found += reached[k] == found
        counts[row] = found - first
