import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from analysis.mixtures import batches
from analysis.mixtures.surface import log_density
from tests.mixtures.examples import on_grid, one, random_mixtures, scipy_log_density

POINTS = np.random.default_rng(0).normal(size=(12, 2))


def test_pruning_drops_faint_components_and_renormalises():
    weights = np.array([[2, 1e-9, 6], [0, 1, 0]])
    mixtures = batches.from_dense(weights, np.arange(6.0).reshape(3, 2), np.ones((3, 2)))
    assert_array_equal(mixtures.counts, [2, 1])
    assert_allclose(mixtures.weights, [0.25, 0.75, 1])
    assert_array_equal(mixtures.means[:, 0], [0, 4, 2])
    assert_array_equal(mixtures.shape, [0, 2, 1])


def test_pruning_never_empties_a_mixture():
    row, column, _ = batches.prune(np.array([[0.3, 0.4, 0.3]]), min_weight=0.9)
    assert (row.tolist(), column.tolist()) == ([0], [1])


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("d", [1, 2, 7])
def test_log_density_is_scipys(d, diagonal):
    mixtures = random_mixtures(1, 5, d=d, diagonal=diagonal)
    points = np.random.default_rng(0).normal(0, 20, (5, d))
    expected = [scipy_log_density(mixtures, point, row) for row, point in enumerate(points)]
    assert_allclose(log_density(mixtures, points), expected)


def test_a_missing_point_has_no_density():
    points = np.array([[0, np.nan], [0, 0], [np.nan, np.nan]])
    assert np.isnan(log_density(random_mixtures(0, 3), points)).tolist() == [True, False, True]


def test_concatenation_keeps_densities_and_shares_equal_tables():
    first, second = random_mixtures(0, 5), batches.compact(random_mixtures(1, 7))
    expected = np.r_[log_density(first, POINTS[:5]), log_density(second, POINTS[5:])]
    assert_allclose(log_density(batches.concatenate([first, second]), POINTS), expected)
    assert len(batches.concatenate([first, first]).covariances) == len(first.covariances)


@pytest.mark.parametrize("diagonal", [False, True])
def test_rescaling_is_a_change_of_variables(diagonal):
    mixtures = random_mixtures(2, 12, diagonal=diagonal)
    scale, shift = np.array([3, -0.5]), np.array([10, -4])
    moved = log_density(batches.rescale(mixtures, scale, shift), POINTS * scale + shift)
    assert_allclose(moved, log_density(mixtures, POINTS) - np.log(1.5))


def test_moments_match_integration():
    mixture = one([0.7, 0.3], [[0, 0], [2, -3]], [[[1, 0.5], [0.5, 1]], [[0.4, 0], [0, 1.2]]])
    points, heights, _ = on_grid(mixture)
    points, mass = points.reshape(-1, 2), np.exp(heights).ravel()
    (mean,), (covariance,) = batches.moments(mixture)
    assert_allclose(mean, np.average(points, axis=0, weights=mass), atol=1e-6)
    assert_allclose(covariance, np.cov(points.T, aweights=mass, bias=True), atol=1e-6)
    assert_allclose(batches.mean(mixture), [mean])
