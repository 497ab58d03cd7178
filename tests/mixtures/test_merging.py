import itertools

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy import stats

from analysis.mixtures import batches
from analysis.mixtures.merging import merge
from tests.mixtures.examples import on_grid, one, random_mixtures, seeds


def integrated_entropy(mixture):
    _, heights, cell = on_grid(mixture, size=160, margin=9)
    return -np.sum(np.exp(heights) * heights) * cell


def bounds_along_the_path(mixture):
    """The paper's equations 6 to 10, as written."""

    def joined(*pair):
        weight = sum(c for c, _, _ in pair)
        mean = sum(c * m for c, m, _ in pair) / weight
        return (
            weight,
            mean,
            sum(c * (s + np.outer(m - mean, m - mean)) for c, m, s in pair) / weight,
        )

    def volume(part):
        return part[0] * np.linalg.slogdet(part[2])[1]

    def cost(pair):
        return volume(joined(*pair)) - sum(map(volume, pair))

    covariances = mixture.covariances[mixture.shape]
    parts = list(zip(mixture.weights, mixture.means, covariances, strict=True))
    while True:
        yield sum(c * (stats.multivariate_normal(m, s).entropy() - np.log(c)) for c, m, s in parts)
        if len(parts) == 1:
            return
        a, b = min(itertools.combinations(parts, 2), key=cost)
        parts = [part for part in parts if part is not a and part is not b] + [joined(a, b)]


@given(seeds)
def test_merging_keeps_the_moments(seed):
    mixtures = random_mixtures(seed, 20, most=12, apart=3)
    merged, _ = merge(mixtures)
    assert_allclose(np.bincount(merged.owner, merged.weights), 1)
    for after, before in zip(batches.moments(merged), batches.moments(mixtures), strict=True):
        assert_allclose(after, before, atol=1e-9)


@given(seeds)
def test_the_bound_is_never_below_the_entropy(seed):
    mixture = random_mixtures(seed, apart=2.5)
    assert merge(mixture)[1][0] >= integrated_entropy(mixture) - 1e-6


@given(seeds)
def test_both_stopping_rules_follow_the_equations(seed):
    mixture = random_mixtures(seed, most=8, apart=3)
    path = np.array(list(bounds_along_the_path(mixture)))
    rise = np.argmax(np.diff(path, append=np.inf) > 0)
    for first_rise, stop in ((False, path.argmin()), (True, rise)):
        merged, bound = merge(mixture, first_rise=first_rise)
        assert bound[0] == pytest.approx(path[stop])
        assert merged.counts[0] == len(path) - stop


@pytest.mark.parametrize("means", [[[1, 2], [1, 2]], [[0, 0], [12, 0]]])
def test_the_bound_is_tight_for_identical_or_distant_components(means):
    mixture = one([0.6, 0.4], means)
    assert merge(mixture)[1][0] == pytest.approx(integrated_entropy(mixture), abs=1e-5)


@pytest.mark.parametrize(("gap", "modes"), [(3.45, 1), (3.48, 2)])
def test_equal_gaussians_count_as_two_from_the_root_of_twelve_deviations(gap, modes):
    assert merge(one([1, 1], [[0, 0], [gap, 0]]))[0].counts[0] == modes


def test_the_first_rise_can_stop_short_of_the_lowest_bound():
    mixtures = random_mixtures(0, 500, most=8, apart=2.5)
    (lowest, bound), (early, early_bound) = merge(mixtures), merge(mixtures, first_rise=True)
    assert (bound <= early_bound).all()
    assert (lowest.counts < early.counts).any()


@pytest.mark.parametrize(("weight", "modes"), [(1e-7, 1), (1e-5, 2)])
def test_only_weights_below_a_millionth_are_dropped(weight, modes):
    merged, _ = merge(one([weight, 1], [[100, 0], [0, 0]]))
    assert merged.counts[0] == modes
    assert_allclose(merged.means[0], [0, 0])
