"""Every verdict is driven both ways."""

from dataclasses import replace

import numpy as np
import pytest

from analysis.measures.checks import calibration, count_agreement, validity_checks
from analysis.measures.neighbours import acoustic_neighbours
from analysis.work import Work
from tests.measures.synthetic import (
    make_densities,
    make_frames,
    moved,
    unimodal_coils,
    without_labels,
)

T, D = 2, 3
FRAMES = make_frames(160)


def check(frames, multimodal, surrogate=None):
    coils = unimodal_coils(frames) | {"TT": make_densities(multimodal)}
    return validity_checks(frames, coils, surrogate=surrogate, in_sample=False, seed=0, work=Work())


def two_ways(frames, high):
    return moved(frames, "TT", (frames.tokens.phone == T) * np.where(high, 4, -4))


@pytest.fixture(scope="module")
def genuine():
    high = np.random.default_rng(0).random(len(FRAMES.tokens.phone)) < 0.6
    frames = two_ways(FRAMES, high)
    ones = dict.fromkeys(frames.coils, np.ones(1000, dtype=int))
    return frames, check(frames, frames.row_phone == T, ones)


def test_two_ways_to_say_a_phone_pass_every_check(genuine):
    _, checks = genuine
    outcomes = {name: c.verdict.outcome for name, c in vars(checks).items() if name != "tables"}
    assert set(outcomes.values()) == {"pass"}, outcomes
    assert checks.time_spread.entropy[1] > 0.9


def test_errors_are_per_axis_and_split_by_mode_count(genuine):
    error = genuine[1].unique_error
    assert error.unique[1] == pytest.approx(1, abs=0.03)
    assert error.multimodal[1] == pytest.approx(np.sqrt((1 + 17) / 2), abs=0.1)
    assert error.nearest_mode[1] == pytest.approx(1, abs=0.05)
    assert error.all_frames[1] == pytest.approx(np.sqrt((8 + 9) / 9), abs=0.03)


def test_a_reattached_coil_fails_time_spread():
    frames = two_ways(FRAMES, FRAMES.tokens.utterance >= 70)
    spread = check(frames, frames.row_phone == T).time_spread
    assert spread.verdict.outcome == "fail" and "TT" in spread.verdict.text
    assert spread.entropy[1] < 0.4 and spread.chance[1] > 0.9


def test_two_phones_that_sound_alike_are_named():
    frames = make_frames(160, sounds_like=[0, 1, T, T, 4, 5, 6, 7, 8, 9])
    phone = frames.tokens.phone
    frames = moved(frames, "TT", 4.0 * (phone == T) - 4.0 * (phone == D))
    multimodal = np.isin(frames.row_phone, [T, D])
    shared = check(frames, multimodal).shared_phone
    assert shared.verdict.outcome == "fail"

    modes, offsets = shared.by_mode["TT"], make_densities(multimodal).modes.offsets[:-1]
    upper = offsets[frames.row_phone == T]
    assert np.median(modes.same[upper]) == 10 and np.median(modes.same[upper + 1]) == 0
    assert np.mean(modes.commonest[upper + 1] == D) > 0.9
    assert (modes.same[offsets[~multimodal]] == -1).all()


def test_invented_modes_are_caught():
    multimodal = FRAMES.row_phone == T
    counts = {name: 1 + multimodal * (name == "TD") for name in FRAMES.coils}
    calm = replace(FRAMES, positions=FRAMES.positions.copy())
    calm.positions[FRAMES.speech_frames[multimodal]] *= 0.8
    checks = check(calm, multimodal, counts)
    assert checks.surrogate.verdict.outcome == "fail"
    np.testing.assert_allclose(checks.surrogate.surrogate, [0, 0, 1 / 9, 1 / 27])
    assert checks.unique_error.verdict.outcome == "fail"


def test_audio_that_ignores_the_labels_fails_phone_accuracy():
    frames = make_frames(sounds_like=[0] * 10)
    checks = check(frames, np.zeros(len(frames.row_phone), bool))
    assert checks.phone_accuracy.verdict.outcome == "fail"
    assert checks.phone_accuracy.accuracy == pytest.approx(1 / 9, abs=0.04)
    assert checks.time_spread.verdict.outcome == checks.shared_phone.verdict.outcome == "untested"


def test_neighbours_never_come_from_the_same_text():
    takes = tuple(replace(take, text_id=str(i % 10)) for i, take in enumerate(FRAMES.takes))
    frames = replace(FRAMES, takes=takes)
    rows = np.arange(0, len(frames.row_phone), 50)
    text = frames.row_utterance % 10
    assert (text[acoustic_neighbours(frames, rows, 0, Work()).of(rows)] != text[rows, None]).all()


@pytest.mark.parametrize("share", [0, 1])
def test_no_labels_and_gaps(genuine, share):
    frames, _ = genuine
    positions = frames.positions.copy()
    positions[::7] = np.nan
    checks = check(
        without_labels(replace(frames, positions=positions)), (frames.row_phone == T) & bool(share)
    )
    assert checks.shared_phone.verdict.outcome == "untested"
    assert checks.phone_accuracy.verdict.outcome == "untested"
    assert checks.time_spread.verdict.outcome == ("pass" if share else "untested")
    assert np.isfinite(checks.unique_error.all_frames).all()


@pytest.mark.parametrize(
    ("power", "in_sample", "outcome", "words"),
    [
        (1, False, "pass", "hold"),
        (1, True, "caution", "these very frames"),
        (0.5, False, "fail", "too narrow"),
        (1.2, False, "caution", "too wide"),
    ],
)
def test_calibration(power, in_sample, outcome, words):
    coils = unimodal_coils(FRAMES)
    region = coils["TD"].region ** power
    region[::9] = np.nan
    found = calibration(
        FRAMES, coils | {"TD": replace(coils["TD"], region=region)}, in_sample=in_sample
    )
    np.testing.assert_allclose(found.observed[2], found.nominal ** (1 / power), atol=0.02)
    assert found.verdict.outcome == outcome and words in found.verdict.text


def test_rare_disagreement_is_not_hidden_by_the_unimodal_frames():
    rows = np.arange(len(FRAMES.row_phone))
    tip = make_densities(rows < 100, n_merged=1 + (rows < 10))
    found = count_agreement(FRAMES, unimodal_coils(FRAMES) | {"TT": tip})
    assert found.agreement.min() > 0.99
    assert (found.table[0, 1], found.table[1, 1], found.verdict.outcome) == (90, 10, "fail")
