"""The generative topographic mapping (Bishop, Svensén and Williams 1998), fitted by EM."""

from collections.abc import Iterator

import numpy as np

from analysis.arrays import Floats
from analysis.models.latent.types import TopographicMap

ITERATIONS = 50
BASES = 10  # on each side of the map
BASIS_WIDTH = 1.0  # in spacings between bases
STIFFNESS = 50.0  # precision of the prior on weights, for data of unit variance
_BATCH = 512  # samples whose responsibilities stay in the processor's cache
_FAINTEST = -40.0  # nats; fainter ones would be subnormal in products, and those are slow


def square_grid(side: int) -> Floats:
    line = np.linspace(-1, 1, side)
    return np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)


def responsibilities(centres: Floats, noise: Floats, vectors: Floats) -> Iterator[Floats]:
    """(batch, nodes) each node's posterior probability, for one batch of vectors after another."""
    middle = centres.mean(axis=0)
    pulls = (centres - middle) / noise
    handicaps = ((pulls * (centres - middle)).sum(axis=1) / 2).astype(np.float32)
    pulls, middle = pulls.T.astype(np.float32), middle.astype(np.float32)
    for start in range(0, len(vectors), _BATCH):
        shares = (vectors[start : start + _BATCH] - middle) @ pulls
        shares -= handicaps
        shares -= shares.max(axis=1, keepdims=True)
        np.exp(np.maximum(shares, _FAINTEST, out=shares), out=shares)
        shares /= shares.sum(axis=1, keepdims=True)
        yield shares


def fit_gtm(
    vectors: Floats,
    grid: int,
    *,
    floor: Floats,
    diagonal: bool = False,
    iterations: int = ITERATIONS,
) -> TopographicMap:
    """Starts from the plane of the first two principal components, so no seed is needed.

    `floor` is each variable's least noise variance.
    """
    mean = vectors.mean(axis=0, dtype=np.float64)
    # The column of ones makes one product give each node's mass along with its sum.
    data = np.column_stack([vectors - mean, np.ones(len(vectors))]).astype(np.float32)
    covariance = np.cov(vectors.T, bias=True)
    variances = np.diag(covariance)
    varying = variances > 0
    nodes = square_grid(grid)
    basis = _basis(nodes, min(BASES, grid))
    prior = STIFFNESS / variances[varying].mean() * np.eye(basis.shape[1])
    centres, noise = _principal_plane(covariance, nodes, floor.mean())
    for _ in range(iterations):
        sums = np.zeros((len(nodes), data.shape[1]))
        for index, shares in enumerate(responsibilities(centres, noise, data[:, :-1])):
            sums += shares.T @ data[index * _BATCH : (index + 1) * _BATCH]
        totals, mass = sums[:, :-1], sums[:, -1:]
        # Each variable's prior widens with its noise, so that one solution serves them all.
        gram = basis.T @ (mass * basis) + prior * noise[varying].mean()
        centres = basis @ np.linalg.solve(gram, basis.T @ totals)
        left = variances + (centres * (mass * centres - 2 * totals)).sum(axis=0) / len(data)
        noise[:] = np.maximum(left, floor) if diagonal else max(left[varying].mean(), floor.mean())
    return TopographicMap(nodes, centres + mean, noise)


def _basis(nodes: Floats, side: int) -> Floats:
    """(nodes, bases): Gaussian bumps, then a plane."""
    squared = ((nodes[:, None] - square_grid(side)) ** 2).sum(axis=2)
    bumps = np.exp(-squared / (2 * (BASIS_WIDTH * 2 / (side - 1)) ** 2))
    return np.column_stack([bumps, nodes, np.ones(len(nodes))])


def _principal_plane(covariance: Floats, nodes: Floats, floor: float) -> tuple[Floats, Floats]:
    values, axes = np.linalg.eigh(covariance)
    values, axes = np.maximum(values[::-1], 0), axes[:, ::-1][:, :2]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])  # the same map on any LAPACK
    centres = nodes / nodes.std(axis=0) * np.sqrt(values[:2]) @ axes.T
    spacing = ((centres[1] - centres[0]) ** 2).sum()
    return centres, np.full(len(values), max(values[2:3].sum(), spacing / 4, floor))
