from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, optimize

from analysis.mixtures import batches
from analysis.mixtures.peaks import error_bars, find_peaks
from analysis.mixtures.surface import log_density
from tests.mixtures.examples import on_grid, one, random_mixtures, scipy_log_density, seeds


def grid_peaks(mixture):
    """The grid's local maxima, polished, since a slanted ridge gives several for one peak."""
    points, heights, _ = on_grid(mixture, size=200, margin=1.5)
    found = []
    for start in points[heights == ndimage.maximum_filter(heights, 3)]:
        simplex = start + np.array([[0, 0], [0.01, 0], [0, 0.01]])
        top = optimize.minimize(
            lambda x: -log_density(mixture, x[None])[0],
            start,
            method="Nelder-Mead",
            options={"initial_simplex": simplex, "xatol": 1e-5},
        ).x
        if all(np.linalg.norm(top - other) > 0.01 for other in found):
            found.append(top)
    return np.array(found)


@given(seeds)
def test_peaks_are_those_of_a_fine_grid(seed):
    mixture = random_mixtures(seed)
    peaks, expected = find_peaks(mixture), grid_peaks(mixture)
    assert len(peaks.means) == len(expected)
    assert np.linalg.norm(peaks.means[:, None] - expected, axis=2).min(axis=0).max() < 2e-3


@pytest.mark.parametrize("d", [1, 2, 62])
@pytest.mark.parametrize(("gap", "count"), [(1.9, 1), (2.0, 1), (2.05, 2), (8, 2)])
def test_equal_gaussians_have_two_peaks_beyond_two_deviations(gap, count, d):
    mixture = one([1, 1], [np.zeros(d), np.full(d, gap / np.sqrt(d))], np.ones((1, d)))
    assert find_peaks(mixture).counts[0] == count


def test_a_peak_has_the_mass_and_spread_of_its_components():
    peaks = find_peaks(one([0.2, 0.4, 0.4], [[20, 0], [0, -0.5], [0, 0.5]]))
    assert_allclose(peaks.weights, [0.8, 0.2])
    assert_allclose(peaks.means, [[0, 0], [20, 0]], atol=1e-5)
    assert_allclose(peaks.covariances[peaks.shape], [np.diag([1, 1.25]), np.eye(2)])


@pytest.mark.parametrize("d", [2, 30])
def test_a_centroid_on_a_saddle_is_no_peak(d):
    axis = np.eye(d)[0]
    peaks = find_peaks(one([0.01, 1, 1], [0 * axis, 2 * axis, -2 * axis], np.ones((1, d))))
    assert_allclose(np.abs(peaks.means[:, 0]), [2, 2], atol=0.01)


@given(seeds)
def test_peaks_do_not_depend_on_the_units(seed):
    mixtures = random_mixtures(seed, 10)
    scale, shift = np.array([1e-3, 500]), np.array([7, -1e4])
    peaks, moved = find_peaks(mixtures), find_peaks(batches.rescale(mixtures, scale, shift))
    assert_array_equal(moved.counts, peaks.counts)
    assert_allclose((moved.means - shift) / scale, peaks.means, atol=1e-3)


@pytest.mark.parametrize("d", [2, 9])
def test_diagonal_and_full_tables_agree(d):
    mixtures = random_mixtures(3, 50, d=d, apart=1, diagonal=True)
    full = replace(mixtures, covariances=mixtures.covariances[:, None] * np.eye(d))
    assert_allclose(find_peaks(mixtures).means, find_peaks(full).means, atol=1e-6)


def test_a_folded_sheet_of_400_centroids_in_62_dimensions():
    rng = np.random.default_rng(0)
    sheet = np.stack(np.meshgrid(*[np.linspace(-1, 1, 20)] * 2), axis=-1).reshape(-1, 2)
    means = np.sin(sheet @ rng.normal(size=(2, 62)))
    bumps = [((-0.5, -0.5), 0.7), ((0.5, 0.5), 0.3)]
    weights = sum(mass * np.exp(-25 * ((sheet - at) ** 2).sum(axis=1)) for at, mass in bumps)
    mixture = one(weights, means, np.full((1, 62), 0.4))
    peaks = find_peaks(mixture)
    assert_allclose(peaks.weights, [0.7, 0.3], atol=0.01)
    for peak in peaks.means:
        around = scipy_log_density(mixture, peak + rng.normal(0, 1e-3, (50, 62)))
        assert (around < scipy_log_density(mixture, peak)).all()


def test_error_bars_have_the_curvature_of_the_density():
    mixture = one([0.6, 0.4], [[0, 0], [2.5, 2]], [[[1, 0.3], [0.3, 1]], [[0.5, 0], [0, 1.5]]])
    peaks = find_peaks(mixture)
    assert len(peaks.means) == 2
    for peak, covariance in zip(peaks.means, error_bars(mixture, peaks), strict=True):
        for step in np.array([[1, 0], [0, 1], [1, 1]]) * 1e-3:
            before, at, after = scipy_log_density(mixture, [peak - step, peak, peak + step])
            expected = step @ np.linalg.solve(covariance, step)
            assert 2 * at - before - after == pytest.approx(expected, rel=1e-3)
