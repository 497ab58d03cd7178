"""Distances from many points to one Gaussian in many dimensions, at matrix-multiply speed."""

import math

import numpy as np
from scipy.linalg import lapack

from analysis.arrays import Floats, Ints
from analysis.mixtures.compiled import doubles, kernel

TILE = 192  # points multiplied at once; they stay in the processor's cache


def log_heights(weights: Floats, factors: Floats) -> Floats:
    """(K,) log of weight times density at each component's mean, from Cholesky factors."""
    volume = np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1)
    return np.asarray(np.log(weights) - volume - factors.shape[1] / 2 * math.log(2 * math.pi))


def whiteners(factors: Floats) -> Floats:
    """(K, d, d) upper triangular; `(x - mean) @ whitener` is standard normal."""
    inverses = [lapack.dtrtri(factor.T, lower=0)[0] for factor in doubles(factors)]
    return np.array(inverses, dtype=np.float32, order="C")


@kernel
def gather(points: Floats, rows: Ints, mean: Floats, tile: Floats) -> None:
    for n in range(len(rows)):
        row = rows[n]
        for i in range(len(mean)):
            tile[n, i] = points[row, i] - mean[i]


@kernel
def half_distances(points: Floats, rows: Ints, mean: Floats, whitener: Floats) -> Floats:
    """Half the squared Mahalanobis distance of each of `points[rows]`. All floats are 32-bit."""
    d = len(mean)
    centred, white = np.empty((TILE, d), np.float32), np.empty((TILE, d), np.float32)
    result = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), TILE):
        part = rows[start : start + TILE]
        gather(points, part, mean, centred)
        np.dot(centred[: len(part)], whitener, white[: len(part)])
        for n in range(len(part)):
            squared = np.float32(0)
            for i in range(d):
                squared += white[n, i] * white[n, i]
            result[start + n] = squared / 2
    return result
