"""The height, slope and curvature of mixtures' log density, in any dimension."""

import math
from typing import NamedTuple

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.mixtures.compiled import doubles, indices, kernel, subroutine
from analysis.mixtures.types import Mixtures

NEGLIGIBLE = 25.0  # nats below the largest term of a sum


class Surface(NamedTuple):
    """Mixtures in the form that kernels evaluate."""

    offsets: Ints
    heights: Floats  # (components,) log of weight times density, at the component's own mean
    means: Floats
    precisions: Floats  # (shapes, d, d), or (shapes, 1, d) when diagonal
    shape: Ints


class Probe(NamedTuple):
    """A point on one mixture, and what is known there."""

    point: Floats  # (d,)
    shares: Floats  # (components,) of the density at the point
    pulls: Floats  # (components, d) gradient of each component's own log density
    gradient: Floats  # (d,)
    metric: Floats  # the precisions averaged by share, laid out like one of them
    curvature: Floats  # (d, d) minus the Hessian; lower triangle only


def surface_of(mixtures: Mixtures) -> Surface:
    table = doubles(mixtures.covariances)
    if mixtures.diagonal:
        precisions, log_dets = 1 / table[:, None, :], np.log(table).sum(axis=1)
    else:
        precisions, log_dets = np.empty_like(table), np.empty(len(table))
        _invert(table, np.empty(table.shape[1:]), precisions, log_dets)
    shape = indices(mixtures.shape)
    volume = (log_dets + mixtures.means.shape[1] * math.log(2 * math.pi)) / 2
    with np.errstate(divide="ignore"):
        heights = np.log(doubles(mixtures.weights)) - volume[shape]
    return Surface(
        indices(mixtures.offsets), heights, doubles(mixtures.means), doubles(precisions), shape
    )


def probe_for(surface: Surface) -> Probe:
    most, d = np.diff(surface.offsets).max(initial=0), surface.means.shape[1]
    return Probe(
        np.empty(d), np.empty(most), np.empty((most, d)), np.empty(d),
        np.empty(surface.precisions.shape[1:]), np.zeros((d, d)),
    )  # fmt: skip


def log_density(mixtures: Mixtures, points: Floats, rows: Ints | None = None) -> Floats:
    """Of point i under mixture `rows[i]`, by default mixture i. NaN for a point with NaN."""
    surface = surface_of(mixtures)
    rows = np.arange(len(mixtures)) if rows is None else rows
    if points.shape != (len(rows), mixtures.means.shape[1]):
        raise ValueError(f"Expected one point for each of {len(rows)} rows, not {points.shape}.")
    heights = np.empty(len(rows))
    _survey(
        surface, probe_for(surface), doubles(points), indices(rows), heights, np.empty((0,) * 3)
    )
    return heights


def curvature(mixtures: Mixtures, points: Floats, rows: Ints) -> Floats:
    """(points, d, d) minus the Hessian of mixture `rows[i]`'s log density at point i."""
    surface = surface_of(mixtures)
    lower = np.zeros((*points.shape, points.shape[1]))
    _survey(surface, probe_for(surface), doubles(points), indices(rows), np.empty(len(rows)), lower)
    return np.asarray(lower + np.tril(lower, -1).mT)


@subroutine
def cholesky(matrix: Floats, factor: Floats) -> bool:
    """Fills the lower triangle of `factor`; False if `matrix` is not positive definite."""
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if j < i:
                factor[i, j] = rest / factor[j, j]
            elif rest > 0:
                factor[i, i] = math.sqrt(rest)
            else:
                return False
    return True


@subroutine
def solve(factor: Floats, vector: Floats) -> None:
    """Divides `vector`, in place, by the matrix whose Cholesky factor is given."""
    d = len(vector)
    for i in range(d):
        rest = vector[i]
        for j in range(i):
            rest -= factor[i, j] * vector[j]
        vector[i] = rest / factor[i, i]
    for i in range(d - 1, -1, -1):
        rest = vector[i]
        for j in range(i + 1, d):
            rest -= factor[j, i] * vector[j]
        vector[i] = rest / factor[i, i]


@kernel
def _invert(table: Floats, factor: Floats, inverses: Floats, log_dets: Floats) -> None:
    d = len(factor)
    for entry in range(len(table)):
        log_dets[entry] = 0.0 if cholesky(table[entry], factor) else math.nan
        for i in range(d):
            log_dets[entry] += 2 * math.log(factor[i, i])
            for j in range(d):
                inverses[entry, i, j] = i == j
            solve(factor, inverses[entry, i])


@subroutine
def height_at(surface: Surface, row: int, probe: Probe) -> float:
    """The log density at the probe's point. Fills its shares and pulls."""
    offsets, heights, means, precisions, shape = surface
    point, shares, pulls = probe.point, probe.shares, probe.pulls
    first, count, d = offsets[row], offsets[row + 1] - offsets[row], len(point)
    top = -math.inf
    for k in range(count):
        own, entry, distance = first + k, shape[first + k], 0.0
        if precisions.shape[1] == 1:
            for i in range(d):
                away = means[own, i] - point[i]
                pulls[k, i] = precisions[entry, 0, i] * away
                distance += pulls[k, i] * away
        else:
            for i in range(d):
                pull = 0.0
                for j in range(d):
                    pull += precisions[entry, i, j] * (means[own, j] - point[j])
                pulls[k, i] = pull
                distance += pull * (means[own, i] - point[i])
        shares[k] = heights[own] - distance / 2
        if shares[k] > top:
            top = shares[k]
    total = 0.0
    for k in range(count):
        shares[k] = 0.0 if shares[k] < top - NEGLIGIBLE else math.exp(shares[k] - top)
        total += shares[k]
    for k in range(count):
        shares[k] /= total
    return top + math.log(total)


@subroutine
def slope_at(surface: Surface, row: int, probe: Probe, curved: bool) -> None:
    """After `height_at`, fills the probe's gradient and metric, and if `curved` its curvature."""
    offsets, _, _, precisions, shape = surface
    _, shares, pulls, gradient, metric, bend = probe
    first, count, d = offsets[row], offsets[row + 1] - offsets[row], len(gradient)
    for j in range(d):
        gradient[j] = 0.0
        for i in range(len(metric)):
            metric[i, j] = 0.0
    for k in range(count):
        share, entry = shares[k], shape[first + k]
        if share > 0:
            for j in range(d):
                gradient[j] += share * pulls[k, j]
            for i in range(len(metric)):
                for j in range(d):
                    metric[i, j] += share * precisions[entry, i, j]
    if not curved:
        return
    for i in range(d):
        for j in range(i + 1):
            mean_precision = metric[0, j] * (i == j) if len(metric) == 1 else metric[i, j]
            bend[i, j] = mean_precision + gradient[i] * gradient[j]
    for k in range(count):
        if shares[k] > 0:
            for i in range(d):
                pull = shares[k] * pulls[k, i]
                for j in range(i + 1):
                    bend[i, j] -= pull * pulls[k, j]


@kernel
def _survey(
    surface: Surface, probe: Probe, points: Floats, rows: Ints, heights: Floats, curvatures: Floats
) -> None:
    d = points.shape[1]
    for n in range(len(rows)):
        for i in range(d):
            probe.point[i] = points[n, i]
        heights[n] = height_at(surface, rows[n], probe)
        curved = len(curvatures) > 0
        if curved:
            slope_at(surface, rows[n], probe, curved)
            for i in range(d):
                for j in range(i + 1):
                    curvatures[n, i, j] = probe.curvature[i, j]
