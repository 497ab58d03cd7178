from dataclasses import replace

import numpy as np
import pytest

from analysis.corpus.opening import open_corpus
from analysis.corpus.types import CoilTracks
from analysis.signals.assemble import speaker_frames
from analysis.signals.cleaning import clean
from analysis.signals.levels import find_levels
from analysis.work import Work
from tests.signals.speakers import (
    COILS,
    HEAD,
    cleaned_means,
    found,
    frames_of,
    shifted,
    utterance,
    utterances,
    with_xy,
)

COUNT = 60
EVENTS = ("step", "head", "loose", "range")


@pytest.fixture(scope="module")
def spoken():
    return utterances(COUNT)


@pytest.fixture(scope="module")
def sound(spoken):
    return frames_of(spoken)


def nothing(count=COUNT):
    return np.zeros((count, len(COILS), 2))


def left_over(frames, sound, meant=0):
    """Each utterance's distance from where it would be without the fault, by coil."""
    change = cleaned_means(frames) - cleaned_means(sound) - meant
    return np.hypot(*(change - change.mean(axis=0)).T).T


def test_sound_recordings_are_hardly_moved(sound):
    assert not sound.cleaning.problems
    assert np.abs(sound.cleaning.shifts).max() < 0.3


@pytest.mark.parametrize("cleaning", ["full", "drift"])
def test_drift_is_removed_and_is_no_step(spoken, cleaning):
    offsets = nothing()
    offsets[:, 4, 1] = np.linspace(0, 6, COUNT)
    frames = frames_of(shifted(spoken, offsets), cleaning=cleaning)
    assert left_over(frames, frames_of(spoken, cleaning=cleaning)).max() < 0.7
    assert ("drift", None, "TB") in found(frames, "drift")
    assert not found(frames, *EVENTS)


@pytest.mark.parametrize(("coil", "first", "axis"), [(0, 30, 1), (3, 4, 1), (4, 56, 0), (1, 17, 0)])
def test_a_step_is_named_and_undone(spoken, sound, coil, first, axis):
    offsets = nothing()
    offsets[first:, coil, axis] = 4
    frames = frames_of(shifted(spoken, offsets))
    assert found(frames, *EVENTS) == [("step", f"u{first}", COILS[coil])]
    assert ("further back", "higher")[axis] in frames.cleaning.problems[0].message
    assert left_over(frames, sound).max() < 0.8


def test_a_large_step_is_undone_rather_than_masked(spoken, sound):
    offsets = nothing()
    offsets[54:, 1] = 30
    frames = frames_of(shifted(spoken, offsets))
    assert found(frames, *EVENTS) == [("step", "u54", "UL")]
    assert left_over(frames, sound).max() < 0.5


def test_a_change_of_material_is_no_step():
    rng = np.random.default_rng(1)
    lists = [
        rng.choice([0, 1, 1, 1, 2] if index < 30 else [2, 3, 3, 3, 4], 10) for index in range(COUNT)
    ]
    frames = frames_of([utterance(rng, phones) for phones in lists])
    means = frames.cleaning.raw_means
    assert np.abs(means[:30].mean(axis=0) - means[30:].mean(axis=0)).max() > 2
    assert not found(frames, *EVENTS)
    assert np.abs(frames.cleaning.shifts).max() < 0.8


def test_repetitions_of_a_text_in_a_row_are_no_step():
    rng = np.random.default_rng(0)
    texts = np.repeat(np.arange(20), 8)
    offsets = rng.normal(0, 1.5, (20, 3, 2))[texts] + rng.normal(0, 0.2, (160, 3, 2))
    assert not find_levels(offsets, texts).steps.any()
    offsets[80:, 1, 1] += 9
    assert np.argwhere(find_levels(offsets, texts).steps.any(axis=2)).tolist() == [[80, 1]]


def test_noise_alone_rarely_makes_a_step():
    sessions = np.random.default_rng(0).normal(size=(40, 100, 7, 2))
    assert sum(find_levels(noise, np.arange(100)).steps.any() for noise in sessions) <= 1


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("coils", "share"), [([3], 0.5), ([1], 0.15), ([3, 4, 5], 0.5)])
def test_a_two_way_articulation_through_whole_utterances_survives(
    spoken, sound, coils, share, seed
):
    second = np.random.default_rng(seed).random(COUNT) < share
    offsets = nothing()
    offsets[np.ix_(second, coils, [1])] = 8
    frames = frames_of(shifted(spoken, offsets))
    change = (cleaned_means(frames) - cleaned_means(sound))[:, coils[0], 1]
    assert not found(frames, *EVENTS)
    assert change[second].mean() - change[~second].mean() == pytest.approx(8, abs=0.6)


def test_a_two_way_articulation_of_one_phone_survives(spoken):
    rng, planted, variants = np.random.default_rng(0), [], []
    for one in spoken:
        lift = [rng.choice([-4, 4]) * (segment.phone.label == "a") for segment in one.segments]
        variants += lift
        xy = one.coils.xy.copy()
        xy[:, 3, 1] += np.convolve(np.repeat(lift, 20), np.ones(5) / 5, "same")
        planted.append(with_xy(one, xy))
    frames = frames_of(planted)
    variant, height = np.array(variants)[frames.row_token], frames.row_positions[:, 3, 1]
    assert np.isfinite(height).all()
    assert np.median(height[variant > 0]) - np.median(height[variant < 0]) > 7


def nodding(xy, angle, shift):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return (xy - [90, -60]) @ turn + [90, -60] + shift


def with_moving_head(spoken, *, references, coils=True):
    rng, moved = np.random.default_rng(0), []
    for one in spoken:
        pose = rng.normal(0, 0.03), rng.normal(0, 2, 2)
        head = np.tile(nodding(HEAD, *pose), (len(one.coils.xy), 1, 1))
        one = with_xy(one, nodding(one.coils.xy, *pose)) if coils else one
        moved.append(replace(one, references=CoilTracks(200, head)) if references else one)
    return moved


@pytest.mark.parametrize(("references", "within"), [(True, 0.05), (False, 0.3)])
def test_head_movement_between_utterances_is_undone(spoken, sound, references, within):
    frames = frames_of(with_moving_head(spoken, references=references))
    assert found(frames, *EVENTS) == [("head", None, None)]
    assert left_over(frames, sound).mean() < within


def test_a_two_way_articulation_survives_beside_head_movement(spoken, sound):
    offsets = nothing()
    offsets[np.random.default_rng(3).random(COUNT) < 0.5, 3, 1] = 8
    frames = frames_of(with_moving_head(shifted(spoken, offsets), references=False))
    assert left_over(frames, sound, meant=offsets).mean(axis=0).max() < 0.6


def test_references_that_the_coils_do_not_follow_are_not_used(spoken, sound):
    frames = frames_of(with_moving_head(spoken, references=True, coils=False))
    assert found(frames, "reference", *EVENTS) == [("reference", None, None)]
    np.testing.assert_array_equal(frames.positions, sound.positions)


def test_a_head_that_moves_between_sittings_is_not_a_re_attached_coil(spoken, sound):
    offsets = nothing()
    offsets[20:40] = [3, -4]
    frames = frames_of(shifted(spoken, offsets), texts=np.arange(COUNT) % 20)
    assert found(frames, *EVENTS) == [("head", "u20", None), ("head", "u40", None)]
    assert left_over(frames, sound).mean() < 0.3


@pytest.fixture(scope="module")
def msak0(standin):
    speaker = open_corpus(standin("--utterances", 130)).speakers[0]
    return speaker_frames(speaker, Work()), speaker_frames(speaker, Work(), cleaning="drift")


def test_the_real_corrupt_tongue_tip_is_masked_and_little_else(msak0):
    frames, unmasked = msak0
    tip, corrupt = frames.coils.index("TT"), slice(frames.starts[117], frames.starts[118])
    assert np.nanmax(np.abs(unmasked.positions[corrupt, tip])) > 100
    assert np.nanmax(np.abs(frames.positions[corrupt, tip] - [19, -8])) < 15
    assert ("dropout", "msak0_118", "TT") in found(frames, "dropout")
    assert (np.isnan(frames.positions) > np.isnan(unmasked.positions)).any(
        axis=(1, 2)
    ).mean() < 0.01


@pytest.mark.parametrize(("coil", "first"), list(enumerate([9, 101, 64, 27, 120, 45, 70])))
def test_a_step_in_real_tracks_is_located(msak0, coil, first):
    frames, _ = msak0
    positions = frames.positions.copy()
    positions[frames.starts[first] :, coil, 1] += 4
    stepped = clean(replace(frames, positions=positions), None, "full")
    assert ("step", frames.takes[first].name, frames.coils[coil]) in found(stepped, "step")
    change = (stepped.positions - frames.positions)[:, coil, 1]
    assert np.nanmax(change) - np.nanmin(change) < 1.5
