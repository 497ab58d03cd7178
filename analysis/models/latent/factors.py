"""Factor analysis and probabilistic PCA, by maximum likelihood."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats
from analysis.models.latent.types import FactorModel

MAX_ITERATIONS = 500
TOLERANCE = 1e-4  # nats per sample


@dataclass(frozen=True)
class Moments:
    """All that these models need to know of their data."""

    mean: Floats
    covariance: Floats


def moments_of(vectors: Floats) -> Moments:
    return Moments(vectors.mean(axis=0, dtype=np.float64), np.cov(vectors.T, bias=True))


def _best_loadings(covariance: Floats, noise: Floats, factors: int) -> tuple[Floats, float]:
    """For this noise, with the log-likelihood per sample up to a constant."""
    deviation = np.sqrt(noise)
    values, axes = np.linalg.eigh(covariance / np.outer(deviation, deviation))
    kept = np.maximum(values[::-1][:factors], 1)
    loadings = deviation[:, None] * axes[:, ::-1][:, :factors] * np.sqrt(kept - 1)
    misfit = np.log(noise).sum() + values.sum() + (np.log(kept) - kept + 1).sum()
    return loadings, -misfit / 2


def fit_pca(data: Moments, factors: int, floor: Floats) -> FactorModel:
    """The noise is the mean variance that the factors leave. Constant variables do not count."""
    varying = np.count_nonzero(np.diag(data.covariance))
    left = np.linalg.eigvalsh(data.covariance)[::-1][factors:].sum()
    noise = np.full(len(data.mean), max(left / max(varying - factors, 1), floor.mean()))
    return FactorModel(data.mean, _best_loadings(data.covariance, noise, factors)[0], noise)


def fit_fa(data: Moments, factors: int, floor: Floats) -> FactorModel:
    """No noise variance falls below `floor`, as a dead electrode's otherwise would."""
    variances = np.diag(data.covariance)
    noise, before = np.maximum(variances, floor), -np.inf
    for _ in range(MAX_ITERATIONS):
        loadings, likelihood = _best_loadings(data.covariance, noise, factors)
        noise = np.maximum(variances - (loadings**2).sum(axis=1), floor)
        if likelihood - before < TOLERANCE:
            break
        before = likelihood
    return FactorModel(data.mean, loadings, noise)


def covariance_of(model: FactorModel) -> Floats:
    return np.asarray(model.loadings @ model.loadings.T + np.diag(model.noise))


def log_likelihood(model: FactorModel, data: Moments) -> float:
    """Per sample."""
    covariance, away = covariance_of(model), data.mean - model.mean
    distance = np.trace(np.linalg.solve(covariance, data.covariance + np.outer(away, away)))
    return float(-(np.linalg.slogdet(2 * np.pi * covariance)[1] + distance) / 2)
