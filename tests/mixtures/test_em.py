import gmr
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.mixture import GaussianMixture

from analysis.mixtures import em
from analysis.mixtures.batches import MIN_WEIGHT
from analysis.mixtures.conditioning import CHUNK, condition
from analysis.mixtures.types import Gaussians
from tests.mixtures.examples import random_covariances

FLOOR = 1e-5

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def clusters(count, components, d, apart, seed=0):
    rng = np.random.default_rng(seed)
    truth = Gaussians(
        rng.dirichlet(np.full(components, 10)),
        rng.normal(0, apart, (components, d)),
        np.linalg.cholesky(random_covariances(rng, components, d)),
    )
    label = rng.choice(components, count, p=truth.weights)
    noise = np.matvec(truth.factors[label], rng.normal(size=(count, d)))
    return truth.means[label] + noise, truth


def nearest_of_the_first(points, components):
    return np.linalg.norm(points[:, None] - points[:components], axis=2).argmin(axis=1)


def scikit_learn(points, start, iterations):
    return GaussianMixture(
        len(start.weights),
        tol=0,
        max_iter=iterations,
        reg_covar=FLOOR,
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=np.linalg.inv(start.covariances),
    ).fit(points)


@pytest.mark.parametrize(("d", "apart"), [(1, 6), (2, 6), (8, 1), (30, 0.4)])
@pytest.mark.parametrize("iterations", [1, 15])
def test_parameters_follow_scikit_learn(d, apart, iterations):
    points, _ = clusters(3001, 5, d, apart)
    start = em.from_labels(points, nearest_of_the_first(points, 5), FLOOR)
    fit = em.fit(points, start, iterations=iterations, floor=FLOOR)
    oracle = scikit_learn(points, start, iterations)
    assert fit.iterations <= iterations
    assert fit.log_likelihood == pytest.approx(oracle.score(points), abs=1e-3)
    assert_allclose(fit.gaussians.weights, oracle.weights_, atol=1e-3)
    assert_allclose(fit.gaussians.means, oracle.means_, atol=0.01)
    assert_allclose(fit.gaussians.covariances, oracle.covariances_, atol=0.02, rtol=0.01)


def test_skipping_distant_components_costs_no_likelihood(monkeypatch):
    points, _ = clusters(6000, 30, 40, 0.7)
    start = em.from_labels(points, nearest_of_the_first(points, 16), FLOOR)
    measured, measure = [], em.half_distances

    def counting(points, rows, *gaussian):
        measured.append(len(rows))
        return measure(points, rows, *gaussian)

    monkeypatch.setattr(em, "half_distances", counting)
    fit = em.fit(points, start, iterations=25, floor=FLOOR)
    assert sum(measured) < 0.4 * fit.iterations * 16 * len(points)
    expected = scikit_learn(points, start, 25).score(points)
    assert fit.log_likelihood == pytest.approx(expected, abs=0.02)


def test_it_stops_once_converged():
    def iterations(apart, tolerance):
        points, truth = clusters(2000, 3, 5, apart)
        return em.fit(points, truth, iterations=30, floor=FLOOR, tolerance=tolerance).iterations

    assert iterations(apart=8, tolerance=0) == 1
    assert iterations(apart=0.3, tolerance=0) == 30
    assert iterations(apart=0.3, tolerance=1e-3) < 10


def test_flat_and_empty_components_stay_valid():
    rng = np.random.default_rng(0)
    points = 30 * rng.normal(size=(500, 2)) @ rng.normal(size=(2, 10))
    means = np.array([points[0], points[1], np.full(10, 1e4)])
    start = Gaussians(np.full(3, 1 / 3), means, np.tile(30 * np.eye(10), (3, 1, 1)))
    fit = em.fit(points, start, iterations=5, floor=FLOOR)
    assert np.isfinite(fit.log_likelihood)
    assert fit.gaussians.weights[2] < 1e-9
    assert np.linalg.eigvalsh(fit.gaussians.covariances).min() > 0.9 * FLOOR


@pytest.mark.parametrize(("d", "known"), [(3, 1), (12, 10), (12, 5)])
def test_conditioning_is_gmrs(d, known):
    points, joint = clusters(CHUNK + 50, 6, d, 1.2)
    ours = condition(joint, points[:, :known])
    oracle = gmr.GMM(6, joint.weights, joint.means, joint.covariances)
    assert len(ours) == len(points)
    for row in range(0, len(points), 100):
        expected = oracle.condition(np.arange(known), points[row, :known])
        own, kept = ours.owner == row, expected.priors >= MIN_WEIGHT
        assert_allclose(ours.weights[own], expected.priors[kept], rtol=1e-3)
        assert_allclose(ours.means[own], expected.means[kept], atol=1e-4)
        assert_allclose(ours.covariances[ours.shape[own]], expected.covariances[kept], atol=1e-9)


def test_a_frame_far_from_every_component_still_has_a_density():
    _, joint = clusters(1, 4, 6, 1)
    assert condition(joint, np.full((1, 4), 1e4)).weights.tolist() == [1]
