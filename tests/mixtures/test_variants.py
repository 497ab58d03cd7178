"""The test for distinct variants: it finds them, and it does not invent them."""

import numpy as np
import pytest

from analysis.mixtures.shapes import several_modes
from analysis.mixtures.variants import Cloud, Ruler, design_effect, find_variants, group_means

ONE_MODE = {
    "gaussian": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: rng.lognormal(0, 0.5, n),
    "exponential": lambda rng, n: rng.exponential(size=n),
    "heavy": lambda rng, n: rng.standard_t(3, n),
    "flat": lambda rng, n: rng.random(n),
    "triangular": lambda rng, n: rng.triangular(0, 0.1, 1, n),
}


def cloud(points, texts=None):
    members = np.arange(len(points))
    return Cloud(members, points, members if texts is None else texts)


def judged(special, rng, usual=40):
    """The verdicts on `special` and on ordinary clouds, tested together."""
    ordinary = [cloud(rng.normal(size=(120, 2))) for _ in range(usual)]
    ruler = Ruler.of([special, *ordinary])
    first, *rest = find_variants([(each, ruler) for each in (special, *ordinary)])
    return first, rest


@pytest.mark.parametrize("tokens", [30, 120, 800])
@pytest.mark.parametrize("shape", ONE_MODE)
def test_p_values_are_not_too_small_for_one_mode(shape, tokens):
    rng = np.random.default_rng(tokens)
    p_values, _ = several_modes([ONE_MODE[shape](rng, tokens) for _ in range(600)])
    # Each level, plus two standard errors of 600 draws.
    assert np.mean(p_values < 0.05) <= 0.068
    assert np.mean(p_values < 0.01) <= 0.018


def test_bumps_are_where_the_modes_are():
    rng = np.random.default_rng(0)
    (p_value,), (bumps,) = several_modes(
        [np.append(rng.normal(10, 1, 280), rng.normal(16, 1, 120))]
    )
    assert p_value < 1e-9
    assert bumps.means == pytest.approx([10, 16], abs=0.3)
    assert bumps.weights == pytest.approx([0.7, 0.3], abs=0.03)


@pytest.mark.parametrize("angle", [0, 0.7, 1.6, 2.5])
def test_two_variants_are_found_in_any_direction_commonest_first(angle):
    rng = np.random.default_rng(1)
    rare = rng.random(150) < 0.35
    points = rng.normal(size=(150, 2)) + 5.5 * np.outer(rare, [np.cos(angle), np.sin(angle)])
    found, others = judged(cloud(points), rng)
    assert np.mean(found.variant == rare) > 0.97
    assert not any(each.distinct for each in others)


def test_three_variants_are_three():
    rng = np.random.default_rng(2)
    points = rng.normal(size=(300, 2)) + np.outer(rng.integers(3, size=300), [0, 6])
    assert judged(cloud(points), rng)[0].variant.max() == 2


def test_a_wide_cloud_is_wide_and_not_split():
    rng = np.random.default_rng(3)
    found, _ = judged(cloud(rng.normal(size=(400, 2)) * [1, 3]), rng)
    assert not found.distinct
    assert found.spread == pytest.approx(3, rel=0.15)


def test_a_variant_heard_in_one_text_only_is_not_believed():
    rng = np.random.default_rng(4)
    odd = np.arange(150) % 3 == 0
    points = rng.normal(size=(150, 2)) + np.outer(odd, [0, 8])
    assert judged(cloud(points), rng)[0].distinct
    assert not judged(cloud(points, np.where(odd, 0, np.arange(150))), rng)[0].distinct


def test_identical_tokens_have_no_variants():
    found, _ = judged(cloud(np.ones((60, 2))), np.random.default_rng(5))
    assert not found.distinct


def test_copies_of_a_token_count_as_one():
    values = np.random.default_rng(6).normal(size=50)
    assert design_effect(values, np.arange(50)) == pytest.approx(1)
    assert design_effect(np.repeat(values, 7), np.repeat(np.arange(50), 7)) == pytest.approx(7)


def test_group_means_skip_gaps_and_strangers():
    values = np.array([[1, 2], [3, 4], [np.nan, 0], [9, 9]])
    means = group_means(values, np.array([0, 0, 1, -1]), 2)
    np.testing.assert_array_equal(means, [[2, 3], [np.nan, np.nan]])


@pytest.mark.parametrize(("first", "last"), [(150, 300), (250, 300), (100, 200)])
def test_a_variant_from_one_part_of_the_recordings_is_not_believed(first, last):
    rng = np.random.default_rng(7)
    odd = np.isin(np.arange(300), range(first, last)) & (rng.random(300) < 0.8)
    points = rng.normal(size=(300, 2)) + np.outer(odd, [0, 8])
    assert judged(cloud(rng.permutation(points)), rng)[0].distinct
    assert not judged(cloud(points), rng)[0].distinct
