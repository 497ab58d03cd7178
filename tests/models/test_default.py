"""The default model: held out, calibrated, and multimodal only where the tokens are."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from analysis.errors import TooLittleDataError
from analysis.measures.densities import describe_coils
from analysis.measures.scores import score_coils
from analysis.mixtures import batches
from analysis.mixtures.variants import Ruler
from analysis.models.default.discovery import Discovery, upheld
from analysis.models.default.fit import fit_default
from analysis.models.default.predict import predict
from analysis.models.default.types import Split
from analysis.models.folds import utterance_folds
from analysis.models.linear import linear_densities
from analysis.signals.features import paper_features
from analysis.work import Work
from tests.measures.synthetic import PHONES, make_frames, moved, without_labels

T, K = 2, 4
APART = 9.0


def speaker(utterances, takes=1):
    """Each phone has a place of its own for each coil. Consecutive `takes` share a text."""
    frames = make_frames(utterances, length=8)
    places = np.random.default_rng(1).normal(0, 3, (len(PHONES), *frames.positions.shape[1:]))
    return replace(
        frames,
        positions=(frames.positions + places[frames.tokens.phone[frames.token]]).astype("f4"),
        takes=tuple(replace(t, text_id=str(i // takes)) for i, t in enumerate(frames.takes)),
    )


def described(frames, seed=0):
    densities, model = fit_default(frames, seed, Work())
    return describe_coils(frames, densities, Work(), verdict="peaks"), model


@pytest.fixture(scope="module")
def planted():
    """/t/ has two places for the tongue tip; /k/ has one wide place for the dorsum."""
    frames, rng = speaker(110), np.random.default_rng(2)
    phone = frames.tokens.phone
    frames = moved(frames, "TT", (phone == T) * APART * (rng.integers(2, size=len(phone)) - 0.5))
    return moved(frames, "TD", (phone == K) * rng.normal(0, APART / 2, len(phone)))


@pytest.fixture(scope="module")
def fitted(planted):
    return described(planted)


def found_and_false(frames, coils):
    multimodal = np.column_stack([coil.n_modes > 1 for coil in coils.values()])
    own = frames.row_phone == T
    far = np.ones_like(multimodal)
    far[:, 1] = np.convolve(own, np.ones(21), "same") == 0
    return multimodal[own & (frames.row_middle_token >= 0), 1].mean(), multimodal[far].mean()


def test_planted_modes_are_found_in_their_place_and_no_others(planted, fitted):
    found, false = found_and_false(planted, fitted[0])
    assert found >= 0.85 and false <= 0.005
    tip = fitted[0]["TT"]
    first = tip.modes.offsets[:-1][(tip.n_modes == 2) & (planted.row_phone == T)]
    gaps = np.abs(tip.modes.means[first] - tip.modes.means[first + 1])
    assert np.median(gaps, axis=0) == pytest.approx([0, APART], abs=0.7)


def test_planted_modes_are_found_without_labels(planted):
    found, false = found_and_false(planted, described(without_labels(planted))[0])
    assert found >= 0.5 and false <= 0.01


def test_modes_are_still_found_when_only_some_utterances_are_learnt_from(planted, monkeypatch):
    monkeypatch.setattr("analysis.models.default.fit.MAX_MODE_ROWS", 4500)
    found, false = found_and_false(planted, described(planted)[0])
    assert found >= 0.85 and false <= 0.005


def test_a_change_of_sitting_makes_no_modes():
    frames = speaker(110)
    later = (frames.tokens.phone == T) & (frames.tokens.utterance >= 60)
    coils, model = described(moved(frames, "TT", APART * later))
    assert model.splits == () and (coils["TT"].n_modes == 1).all()


def test_an_unlabelled_sound_is_dropped_if_its_gate_picks_a_skewed_cloud():
    rng, clock = np.random.default_rng(3), np.arange(2400) + np.arange(2400) // 4
    heights = np.column_stack([APART * rng.integers(2, size=600), rng.exponential(4, 600)])
    residuals = rng.normal(size=(2400, 2, 2))
    residuals[:, :, 1] += np.repeat(heights, 4, axis=0)
    rows, ruler = np.ones(2400, bool), Ruler(np.eye(2))
    found = [Discovery(Split(coil, *[None] * 3), rows, ruler, labelled=False) for coil in (0, 1)]
    kept = upheld(found, np.ones((2400, 2)), residuals, clock, np.arange(2400) // 4)
    assert kept == [True, False]


def test_regions_hold_what_they_claim(planted, fitted):
    for score in score_coils(planted, fitted[0]).values():
        assert score.inside_90 == pytest.approx(0.9, abs=0.02)
        assert score.inside_50 == pytest.approx(0.5, abs=0.03)


def test_the_model_for_new_audio_agrees_with_the_held_out_ones(planted, fitted):
    coils, model = fitted
    rows = np.flatnonzero(planted.row_utterance == 0)
    new = predict(model, planted.log_mel[: planted.starts[1]], planted.speech_frames[rows])
    assert np.abs(batches.mean(new["LL"]) - coils["LL"].mean[rows]).mean() < 0.3


def test_a_frames_density_owes_nothing_to_its_text_or_its_fold():
    frames = speaker(32, takes=2)
    fold = utterance_folds(frames, 3)
    assert (fold[::2] == fold[1::2]).all()
    # The first text keeps its audio. All else in its fold is spoilt, its labels too.
    utterance = np.repeat(np.arange(32), np.diff(frames.starts))
    own_fold = fold[utterance] == fold[0]
    phone = frames.tokens.phone.copy()
    phone[(fold[frames.tokens.utterance] == fold[0]) & (phone == T)] = K
    spoilt = replace(
        frames,
        positions=frames.positions * np.where(own_fold, -5, 1).astype("f4")[:, None, None],
        log_mel=frames.log_mel + 3 * (own_fold & (utterance > 1)).astype("f4")[:, None],
        tokens=replace(frames.tokens, phone=phone),
    )
    before, after = (fit_default(each, 3, Work())[0] for each in (frames, spoilt))
    text, others = np.flatnonzero(frames.row_utterance < 2), ~own_fold[frames.speech_frames]
    for coil in frames.coils:
        one, other = before[coil].take(text), after[coil].take(text)
        np.testing.assert_allclose(one.weights, other.weights, atol=1e-4)
        np.testing.assert_allclose(one.means, other.means, atol=1e-4)
        np.testing.assert_allclose(
            one.covariances[one.shape], other.covariances[other.shape], atol=1e-4
        )
        assert np.abs(batches.mean(before[coil]) - batches.mean(after[coil]))[others].mean() > 0.1


def test_gaps_in_a_coil_leave_its_densities_whole():
    frames = speaker(32)
    frames.positions[: len(frames.positions) // 4, 1] = np.nan
    coils, _ = described(frames)
    assert np.isfinite(coils["TT"].entropy).all()
    gap = np.isnan(frames.row_positions[:, 1, 0])
    np.testing.assert_array_equal(np.isnan(coils["TT"].region), gap)
    assert score_coils(frames, coils)["TT"].rmse < 1.5


@pytest.mark.parametrize(("utterances", "takes", "cause"), [(5, 1, "frames"), (20, 10, "2 text")])
def test_too_little_data_is_refused(utterances, takes, cause):
    with pytest.raises(TooLittleDataError, match=cause):
        fit_default(speaker(utterances, takes), 0, Work())


def test_the_baseline_is_cross_validated_linear_regression():
    frames = speaker(32)
    fold = utterance_folds(frames, 0)[frames.row_utterance]
    inputs, tip = paper_features(frames)[0], frames.row_positions[:, 1]
    expected = cross_val_predict(LinearRegression(), inputs, tip, cv=PredefinedSplit(fold))
    ours = batches.mean(linear_densities(frames, fold)["TT"])
    np.testing.assert_allclose(ours, expected, atol=2e-3)
