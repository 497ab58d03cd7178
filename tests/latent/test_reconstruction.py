import numpy as np
import pytest

from analysis.measures.reconstruction import estimator_errors
from analysis.models.latent.splits import MOST_LEARNT, MOST_TESTED, block_folds, random_fold
from analysis.models.latent.trend import Stretches, fit_correction
from analysis.models.latent.types import TopographicMap

KNOWN = np.array([True, False, False])
# The known variable hints at one of two far-apart patterns, and at 9 admits only a third.
MODEL = TopographicMap(
    np.zeros((3, 2)), np.array([[-1.0, 0, 0], [1, 3, 4], [9, 1, 1]]), np.array([1, 0.1, 0.1])
)


def errors(hints, truth, first=(0,)):
    vectors = np.column_stack([hints, np.tile(truth, (len(hints), 1))])
    stretches = Stretches(vectors, np.isin(np.arange(len(hints)), first), 200)
    return estimator_errors(MODEL, stretches, KNOWN)


def test_a_worked_example():
    second = 1 / (1 + np.exp(-1))  # the second pattern's probability at a hint of 0.5
    result = errors([0.5, 9], [0, 0], first=(0, 1))
    assert result["mean"][0] == pytest.approx([25 * second**2, 4 * second], abs=1e-4)
    assert result["g-mode"][0] == pytest.approx([25, 4])
    assert result["hybrid"][0] == pytest.approx([25, 4])
    assert result["c-mode"][0] == pytest.approx([0, 0], abs=1e-6)
    for norms in result.values():
        assert norms[1] == pytest.approx([2, 1])


def test_the_path_ignores_a_moment_of_misleading_sound():
    hints = np.full(60, -1.0)
    hints[30:33] = 1
    result = errors(hints, [0, 0])
    assert np.count_nonzero(result["g-mode"][:, 0] > 1) == 3
    assert result["path"].max() < 1e-6


def test_the_path_follows_a_lasting_change_and_does_not_cross_runs():
    hints = np.repeat([-1.0, 1.0], 40)
    np.testing.assert_allclose(errors(hints, [0, 0])["path"][[35, 45], 0], [0, 25], atol=1e-6)
    assert errors(hints[:42], [0, 0], first=(0, 40))["path"][-1, 0] == pytest.approx(25)


def leading(seed):
    """The pattern changes 60 ms before the sound that hints at it does."""
    second = np.repeat(np.random.default_rng(seed).random(200) < 0.5, 40)
    vectors = np.column_stack([2.0 * np.roll(second, 12) - 1, 3 * second, 4 * second])
    return Stretches(vectors, np.arange(len(second)) == 0, 200)


def test_the_path_learns_that_articulation_leads_the_sound():
    correction = fit_correction(MODEL, leading(0), KNOWN, np.ones(8000, dtype=bool))
    plain, corrected = (estimator_errors(MODEL, leading(1), KNOWN, c) for c in (None, correction))
    assert corrected["path"][:, 0].mean() < plain["path"][:, 0].mean() / 3


def test_the_trend_learns_nothing_from_held_out_samples():
    taught, hidden = np.arange(8000) % 5 > 0, leading(0)
    hidden.vectors[~taught, 1:] = np.nan
    first, second = (fit_correction(MODEL, each, KNOWN, taught) for each in (leading(0), hidden))
    np.testing.assert_array_equal(first.weights, second.weights)


def test_blocks_test_every_sample_once_and_share_no_audio_with_training():
    at = np.r_[0:130, 200:300]
    folds = block_folds(at, 200, np.random.default_rng(0))
    assert sorted(np.concatenate([fold.walked for fold in folds])) == at.tolist()
    assert min(np.abs(fold.learnt[:, None] - fold.walked).min() for fold in folds) == 6
    assert all(np.array_equal(fold.practised, fold.learnt) for fold in folds)


def test_the_random_split_scores_a_fifth_that_was_not_learnt():
    fold = random_fold(np.arange(500), np.random.default_rng(0))
    assert sorted([*fold.learnt, *fold.walked[fold.scored]]) == list(range(500))
    assert fold.scored.sum() == 100
    assert np.array_equal(fold.practised[fold.taught], fold.learnt)


def test_work_is_bounded_on_a_large_corpus():
    (fold,) = block_folds(np.arange(2_000_000), 200, np.random.default_rng(0))
    assert (len(fold.learnt), len(fold.walked)) == (MOST_LEARNT, MOST_TESTED)
