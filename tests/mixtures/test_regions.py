import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy import stats

from analysis.mixtures import batches
from analysis.mixtures.regions import highest_density_regions
from analysis.mixtures.surface import log_density
from tests.mixtures.examples import draw, on_grid, one, random_mixtures, seeds

MASSES = (0.5, 0.9)


@given(seeds)
def test_levels_and_regions_match_integration(seed):
    mixture = random_mixtures(seed, most=8)
    _, heights, cell = on_grid(mixture)
    measured = log_density(mixture, draw(mixture, np.random.default_rng(seed)))
    (levels,), region = highest_density_regions(mixture, MASSES, measured)
    held = [np.exp(heights[heights >= level]).sum() * cell for level in (*levels, *measured)]
    assert_allclose(held, [*MASSES, *region], atol=0.015)


@pytest.mark.parametrize(("copies", "tolerance"), [(1, 1e-12), (3, 3e-3), (128, 0.04)])
def test_a_gaussians_regions_are_chi_squared(copies, tolerance):
    mixture = one(np.ones(copies), np.full((copies, 2), 40))
    measured = log_density(mixture, np.array([[41.0, 41.0]]))
    (levels,), (region,) = highest_density_regions(mixture, MASSES, measured)
    assert region == pytest.approx(stats.chi2.cdf(2, 2), abs=tolerance)
    assert_allclose(1 - 2 * np.pi * np.exp(levels), MASSES, atol=tolerance)


def test_regions_of_honest_densities_are_uniform():
    rng = np.random.default_rng(0)
    centres = np.repeat(rng.normal(0, 2, (20_000, 2, 2)), 2, axis=1)
    widths = np.array([0.01, 4, 1, 9])[:, None, None] * np.eye(2)
    mixtures = batches.from_dense(rng.dirichlet(np.ones(4), 20_000), centres, widths)
    measured = log_density(mixtures, draw(mixtures, rng))
    _, region = highest_density_regions(mixtures, MASSES, measured)
    assert stats.kstest(region, "uniform").statistic < 0.012


def test_regions_of_missing_remote_and_highest_points():
    for mixture in (one([1], [[0, 0]]), one([1, 1], [[0, 0], [3, 0]])):
        measured = np.array([np.nan, -1e6, 0])
        _, region = highest_density_regions(mixture.take(np.zeros(3, int)), MASSES, measured)
        assert_allclose(region, [np.nan, 1, 0], atol=1e-5)
