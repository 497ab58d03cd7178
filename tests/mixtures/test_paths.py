import itertools

import numpy as np
import pytest
from hypothesis import given

from analysis.mixtures import batches
from analysis.mixtures.paths import continuous_path
from tests.mixtures.examples import seeds


def modes(weights, means):
    means = np.array(means, dtype=float)
    return batches.from_dense(np.array(weights), means, np.ones((1, means.shape[-1])))


def one_run(count):
    return np.arange(count) == 0


@given(seeds)
def test_the_path_is_the_shortest_of_all(seed):
    means = np.random.default_rng(seed).normal(size=(5, 3, 4))
    shortest = min(
        itertools.product(range(3), repeat=5),
        key=lambda path: np.linalg.norm(np.diff(means[range(5), path], axis=0), axis=1).sum(),
    )
    assert tuple(continuous_path(modes(np.ones((5, 3)), means), one_run(5))) == shortest


@pytest.mark.parametrize(("starts", "expected"), [([1, 0, 0], [0, 1, 0]), ([1, 1, 1], [0, 0, 0])])
def test_continuity_outweighs_mass_within_a_run_only(starts, expected):
    weights = [[1, 0], [0.8, 0.2], [1, 0]]
    means = [[[0], [0]], [[6], [0]], [[0], [0]]]
    assert continuous_path(modes(weights, means), np.array(starts, bool)).tolist() == expected


def test_mass_decides_between_equally_smooth_paths():
    batch = modes([[0.1, 0.9]] * 4, [[[0], [5]]] * 4)
    assert continuous_path(batch, one_run(4)).tolist() == [1] * 4
