"""Building, joining and summarising batches of mixtures."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array

from analysis.arrays import Bools, Floats, Ints
from analysis.mixtures.types import Mixtures

MIN_WEIGHT = 1e-6


def offsets_of(counts: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def prune(weights: Floats, min_weight: float = MIN_WEIGHT) -> tuple[Ints, Ints, Floats]:
    """Row, column and new weight of the entries of (n, K) `weights` that are worth keeping.

    Each row keeps its heaviest entry at least, and sums to 1 again.
    """
    least = np.minimum(min_weight * weights.sum(axis=1), weights.max(axis=1))
    row, column = np.nonzero((weights >= least[:, None]) & (weights > 0))
    kept = weights[row, column]
    return row, column, kept / np.bincount(row, kept)[row]


def from_dense(
    weights: Floats,
    means: Floats,
    covariances: Floats,
    *,
    shape: Ints | None = None,
    min_weight: float = MIN_WEIGHT,
) -> Mixtures:
    """Mixtures from (n, K) `weights` and (n, K, d) or (K, d) `means`, pruned.

    `shape`, of size (n, K) or (K,), points into the table `covariances`. Without it, column k
    has covariance k, or all have the table's only entry.
    """
    row, column, kept = prune(weights, min_weight)
    if shape is None:
        shape = np.arange(len(covariances))
    return Mixtures(
        offsets_of(np.bincount(row, minlength=len(weights))),
        kept,
        np.broadcast_to(means, (*weights.shape, means.shape[-1]))[row, column],
        covariances,
        np.broadcast_to(shape, weights.shape)[row, column],
    )


def concatenate(batches: Sequence[Mixtures]) -> Mixtures:
    """The batches end to end. A covariance table that they all share is kept once."""
    tables = [batch.covariances for batch in batches]
    if all(np.array_equal(table, tables[0]) for table in tables[1:]):
        covariances, first = tables[0], np.zeros(len(tables), dtype=np.int64)
    else:
        covariances = np.concatenate(tables)
        first = np.cumsum([0, *map(len, tables[:-1])])
    return Mixtures(
        offsets_of(np.concatenate([batch.counts for batch in batches])),
        np.concatenate([batch.weights for batch in batches]),
        np.concatenate([batch.means for batch in batches]),
        covariances,
        np.concatenate([batch.shape + start for batch, start in zip(batches, first, strict=True)]),
    )


def select(mixtures: Mixtures, kept: Bools) -> Mixtures:
    """Only the components marked in `kept`, their weights unchanged."""
    used, shape = np.unique(mixtures.shape[kept], return_inverse=True)
    return Mixtures(
        offsets_of(np.bincount(mixtures.owner[kept], minlength=len(mixtures))),
        mixtures.weights[kept],
        mixtures.means[kept],
        mixtures.covariances[used],
        shape,
    )


def heaviest_first(mixtures: Mixtures) -> Mixtures:
    order = np.lexsort((-mixtures.weights, mixtures.owner))
    return replace(
        mixtures,
        weights=mixtures.weights[order],
        means=mixtures.means[order],
        shape=mixtures.shape[order],
    )


def rescale(mixtures: Mixtures, scale: Floats, shift: Floats) -> Mixtures:
    """The distribution of `x * scale + shift`; both are (d,)."""
    squared = scale**2 if mixtures.diagonal else np.outer(scale, scale)
    return replace(
        mixtures, means=mixtures.means * scale + shift, covariances=mixtures.covariances * squared
    )


def compact(mixtures: Mixtures) -> Mixtures:
    """The same mixtures in the small types that are stored."""
    few = len(mixtures.covariances) <= np.iinfo(np.int16).max
    return Mixtures(
        mixtures.offsets.astype(np.int32),
        mixtures.weights.astype(np.float32),
        mixtures.means.astype(np.float32),
        mixtures.covariances.astype(np.float32),
        mixtures.shape.astype(np.int16 if few else np.int32),
    )


def _averager(weights: Floats, group: Ints, groups: int) -> tuple[Floats, csc_array]:
    """Each group's mass, and the matrix that takes weighted means within groups."""
    mass = np.bincount(group, weights, groups).astype(np.float64)
    entries = (weights / mass[group], group, np.arange(len(group) + 1))
    return mass, csc_array(entries, shape=(groups, len(group)))


def pool(mixtures: Mixtures, group: Ints, groups: int) -> tuple[Floats, Floats, Floats]:
    """Mass, mean and covariance of the components in each group; diagonal if theirs are."""
    mass, average = _averager(mixtures.weights, group, groups)
    mean = average @ mixtures.means
    away = mixtures.means - mean[group]
    scatter = away**2 if mixtures.diagonal else np.einsum("ki,kj->kij", away, away)
    scatter += mixtures.covariances[mixtures.shape]
    size = scatter.shape[1:]
    return mass, mean, (average @ scatter.reshape(-1, np.prod(size))).reshape(groups, *size)


def mean(mixtures: Mixtures) -> Floats:
    """(n, d)"""
    _, average = _averager(mixtures.weights, mixtures.owner, len(mixtures))
    return np.asarray(average @ mixtures.means)


def moments(mixtures: Mixtures) -> tuple[Floats, Floats]:
    """(n, d) means and (n, d, d) covariances; (n, d) variances for diagonal components."""
    return pool(mixtures, mixtures.owner, len(mixtures))[1:]
