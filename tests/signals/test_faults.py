import numpy as np
import pytest

from analysis.corpus.types import CoilTracks
from analysis.signals.faults import mend
from tests.signals.speakers import COILS, found, frames_of, utterances, with_xy

RATES = [100, 200, 500, 1250]


def brisk(rate):
    """Two seconds of a tongue tip that reaches 500 mm/s, with sensor noise."""
    phase = 2 * np.pi * 6 * np.arange(2 * rate) / rate
    xy = np.column_stack([20 + 5 * np.cos(phase), 13 * np.sin(phase)])[:, None]
    return xy + np.random.default_rng(0).normal(0, 0.2, xy.shape)


def mended(xy, rate):
    tracks, problems = mend(CoilTracks(rate, xy), ("TT",))
    return tracks.xy, problems


@pytest.mark.parametrize("rate", RATES)
def test_brisk_speech_is_untouched(rate):
    xy, problems = mended(brisk(rate), rate)
    assert not problems
    np.testing.assert_array_equal(xy, brisk(rate))


@pytest.mark.parametrize("rate", RATES)
def test_short_gaps_are_bridged_and_long_ones_left_out(rate):
    xy = brisk(rate)
    xy[rate // 2 : rate // 2 + rate // 50] = xy[rate : rate + rate // 5] = xy[:2] = np.nan
    xy, (problem,) = mended(xy, rate)
    assert np.flatnonzero(np.isnan(xy[:, 0, 0])).tolist() == [0, 1, *range(rate, rate + rate // 5)]
    assert np.nanmax(np.abs(xy - brisk(rate))) < 1.5
    assert "20 ms bridged" in problem.message
    assert "left out" in problem.message


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("seconds", [0, 0.03, 0.3])
def test_spikes_and_drop_outs_leave_no_wrong_position(rate, seconds):
    xy = brisk(rate)
    for start in (rate // 2, rate):
        xy[start : start + max(1, round(seconds * rate))] += [18, -14]
    xy, problems = mended(xy, rate)
    assert {problem.kind for problem in problems} <= {"spike", "dropout"}
    assert np.nanmax(np.abs(xy - brisk(rate))) < 3
    assert np.isnan(xy).mean() <= (0.32 if seconds > 0.05 else 0)


def test_a_held_position_is_a_gap_but_a_still_articulator_is_not():
    xy = brisk(200)
    xy[100:150] = xy[99]
    held, (problem,) = mended(xy, 200)
    assert problem.kind == "frozen"
    assert np.isnan(held[100:150]).all()
    resting = np.clip(np.linspace(-5, 10, 400), 0, 5)[:, None, None] * np.ones(2)
    assert not mended(resting, 200)[1]


def test_a_slow_slide_out_of_the_mouth_is_masked():
    spoken = utterances(10)
    xy = spoken[4].coils.xy.copy()
    xy[80:160, 3, 1] -= 50 * np.hanning(80)
    spoken[4] = with_xy(spoken[4], xy)
    frames = frames_of(spoken)
    assert found(frames, "range") == [("range", "u4", "TT")]
    assert np.nanmin(frames.positions[:, 3, 1]) > -25
    assert np.isfinite(frames.row_positions[frames.row_utterance != 4]).all()


def test_a_coil_that_is_loose_for_one_utterance_is_left_out_there():
    spoken = utterances(30)
    spoken[12] = with_xy(spoken[12], spoken[12].coils.xy + 9 * (np.array(COILS) == "TB")[:, None])
    frames = frames_of(spoken)
    assert found(frames, "loose", "step") == [("loose", "u12", "TB")]
    assert np.isnan(frames.row_positions[frames.row_utterance == 12, 4]).all()
