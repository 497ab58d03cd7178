"""Mixtures to test on, and their densities by scipy."""

import numpy as np
from hypothesis import strategies
from scipy import special, stats

from analysis.mixtures import batches

seeds = strategies.integers(0, 2**32 - 1)


def one(weights, means, covariances=None):
    """A batch of one mixture, by default of unit Gaussians."""
    means = np.array(means, dtype=float)
    table = np.eye(means.shape[1])[None] if covariances is None else np.array(covariances, float)
    return batches.from_dense(np.array([weights], dtype=float), means, table, min_weight=0)


def random_covariances(rng, count, d):
    roots = rng.normal(0, 0.7 / np.sqrt(d), (count, d, d))
    return roots @ roots.mT + 0.3 * np.eye(d)


def random_mixtures(seed, rows=1, *, d=2, most=6, apart=1.5, diagonal=False):
    """With 1 to `most` components each."""
    rng = np.random.default_rng(seed)
    weights = rng.uniform(0.1, 1, (rows, most))
    weights[np.arange(most) > rng.integers(0, most, (rows, 1))] = 0
    table = rng.uniform(0.4, 1.6, (most, d)) if diagonal else random_covariances(rng, most, d)
    return batches.from_dense(weights, rng.normal(0, apart, (rows, most, d)), table)


def scipy_log_density(mixtures, points, row=0):
    own = range(mixtures.offsets[row], mixtures.offsets[row + 1])
    terms = [
        stats.multivariate_normal.logpdf(
            points, mixtures.means[k], mixtures.covariances[mixtures.shape[k]]
        )
        + np.log(mixtures.weights[k])
        for k in own
    ]
    return special.logsumexp(terms, axis=0)


def on_grid(mixture, size=300, margin=7):
    """Grid points that cover a planar mixture, its log density there, and one cell's area."""
    low, high = mixture.means.min(axis=0) - margin, mixture.means.max(axis=0) + margin
    points = np.stack(np.meshgrid(*np.linspace(low, high, size).T, indexing="ij"), axis=-1)
    return points, scipy_log_density(mixture, points), np.prod((high - low) / (size - 1))


def draw(mixtures, rng):
    """One point from each mixture with full covariances."""
    chosen = np.searchsorted(
        np.cumsum(mixtures.weights), np.arange(len(mixtures)) + rng.uniform(size=len(mixtures))
    )
    factors = np.linalg.cholesky(mixtures.covariances)[mixtures.shape[chosen]]
    return mixtures.means[chosen] + np.matvec(factors, rng.normal(size=factors.shape[:2]))
