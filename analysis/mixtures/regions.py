"""Highest-density regions of two-dimensional mixtures.

The mass above a level is summed over fixed points: each component contributes a sunflower
spiral, in which every point stands for an equal part of its mass. With up to eight components,
masses are typically right to 0.003 and seldom off by 0.01. A single Gaussian's are exact.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.mixtures.batches import offsets_of
from analysis.mixtures.compiled import doubles, indices, kernel, subroutine
from analysis.mixtures.types import Mixtures

BLOCK = 16  # spirals come in multiples of this many points
BLOCKS = 56  # shared among a mixture's components
BISECTIONS = 11
F32 = np.float32


def highest_density_regions(
    mixtures: Mixtures, masses: Sequence[float], log_density: Floats
) -> tuple[Floats, Floats]:
    """Levels and regions.

    The first is (n, masses): the log density on the edge of the smallest region with each mass.
    The second is (n,): the mass of the region whose edge has `log_density`, NaN for NaN.
    """
    levels, region = np.empty((len(mixtures), len(masses))), np.empty(len(mixtures))
    room = BLOCK * (BLOCKS + mixtures.counts.max(initial=0))
    _measure_all(
        indices(mixtures.offsets), doubles(mixtures.weights), doubles(mixtures.means),
        _factors(mixtures.planar_covariances), indices(mixtures.shape), *_spirals(),
        np.empty((4, room), dtype=F32), np.array(masses, dtype=np.float64), doubles(log_density),
        levels, region,
    )  # fmt: skip
    return levels, region


def _factors(covariances: Floats) -> Floats:
    """(shapes, 3) the xx, yx and yy entries of the Cholesky factors."""
    xx, xy, yy = covariances.T
    return np.stack([np.sqrt(xx), xy / np.sqrt(xx), np.sqrt(yy - xy * xy / xx)], axis=1)


@cache
def _spirals() -> tuple[Floats, Ints]:
    """Standard normal points, (2, all), and where the spiral of 1, 2, ... blocks starts."""
    sizes = BLOCK * np.arange(1, BLOCKS + 1)
    turn = np.concatenate([np.arange(size) for size in sizes])
    radius = np.sqrt(-2 * np.log1p(-(turn + 0.5) / np.repeat(sizes, sizes)))
    angle = turn * math.pi * (3 - math.sqrt(5))
    return (radius * np.stack([np.cos(angle), np.sin(angle)])).astype(F32), offsets_of(sizes)


@subroutine
def _place(
    normal: Floats, start: int, size: int, centre: tuple[float, float], factor: Floats,
    mass: float, points: Floats, used: int,
) -> None:  # fmt: skip
    """Appends one component's spiral to `points`, whose rows are x, y, mass and density."""
    u, v = normal[0, start:], normal[1, start:]
    x, y, masses, density = points[0, used:], points[1, used:], points[2, used:], points[3, used:]
    x0, y0, each = F32(centre[0]), F32(centre[1]), F32(mass / size)
    xx, yx, yy = F32(factor[0]), F32(factor[1]), F32(factor[2])
    for i in range(size):
        x[i] = x0 + xx * u[i]
    for i in range(size):
        y[i] = y0 + yx * u[i] + yy * v[i]
    for i in range(size):
        masses[i], density[i] = each, F32(0)


@subroutine
def _add_density(
    points: Floats, used: int, centre: tuple[float, float], factor: Floats, height: float
) -> None:
    # math.exp would keep this loop scalar. exp(-t) is the 64th power of a short series in t / 64.
    scale = math.sqrt(0.5 / 64)
    a, b, c = F32(scale / factor[0]), F32(factor[1] / factor[2]), F32(scale / factor[2])
    x0, y0, top = F32(centre[0]), F32(centre[1]), F32(height)
    x, y, density = points[0], points[1], points[3]
    for i in range(used):
        u = a * (x[i] - x0)
        v = c * (y[i] - y0) - b * u
        t = u * u + v * v
        t = t if t < F32(0.6) else F32(0.6)
        e = F32(1) - t * (F32(1) - t * (F32(1 / 2) - t * (F32(1 / 6) - t * F32(1 / 24))))
        for _ in range(6):
            e *= e
        density[i] += top * e


@subroutine
def _mass_above(points: Floats, used: int, level: float) -> float:
    masses, density, edge, total = points[2], points[3], F32(level), F32(0)
    for i in range(used):
        total += masses[i] * F32(density[i] >= edge)
    return float(total)


@subroutine
def _level_holding(points: Floats, used: int, mass: float) -> float:
    """Densities are scaled so that none exceeds 1."""
    low, high = 0.5, 1.0
    while low > 1e-30 and _mass_above(points, used, low) < mass:
        low, high = low / 4, low
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        if _mass_above(points, used, middle) < mass:
            high = middle
        else:
            low = middle
    return (low + high) / 2


@kernel
def _measure_all(
    offsets: Ints, weights: Floats, means: Floats, factors: Floats, shape: Ints,
    normal: Floats, spiral_starts: Ints, points: Floats, masses: Floats, log_density: Floats,
    levels: Floats, region: Floats,
) -> None:  # fmt: skip
    for row in range(len(region)):
        first, end = offsets[row], offsets[row + 1]
        ceiling, roots = 0.0, 0.0
        for k in range(first, end):
            ceiling += weights[k] / (factors[shape[k], 0] * factors[shape[k], 2])
            roots += math.sqrt(weights[k])
        log_ceiling = math.log(ceiling / (2 * math.pi))
        measured = math.exp(log_density[row] - log_ceiling)
        if end - first == 1:
            for m in range(len(masses)):
                levels[row, m] = log_ceiling + math.log(1 - masses[m])
            region[row] = 0.0 if measured > 1 else 1 - measured
            continue
        used = 0
        for k in range(first, end):
            blocks = int((BLOCKS - 1) * math.sqrt(weights[k]) / roots) + 1
            centre = means[k, 0] - means[first, 0], means[k, 1] - means[first, 1]
            start, size = spiral_starts[blocks - 1], BLOCK * blocks
            _place(normal, start, size, centre, factors[shape[k]], weights[k], points, used)
            used += size
        for k in range(first, end):
            factor = factors[shape[k]]
            centre = means[k, 0] - means[first, 0], means[k, 1] - means[first, 1]
            _add_density(points, used, centre, factor, weights[k] / factor[0] / factor[2] / ceiling)
        for m in range(len(masses)):
            levels[row, m] = log_ceiling + math.log(_level_holding(points, used, masses[m]))
        inside = math.nan if math.isnan(measured) else _mass_above(points, used, measured)
        region[row] = 1.0 if inside > 1 else inside
