from dataclasses import replace

import numpy as np
import pytest

from analysis.corpus.types import CoilTracks, Contacts
from analysis.errors import CorpusError
from analysis.signals.assemble import speaker_frames
from analysis.signals.palate import estimate_palate
from analysis.signals.tracks import on_frame_grid
from analysis.work import Work
from tests.signals.speakers import COILS, found, frames_of, speaker_of, utterances, with_xy


@pytest.mark.parametrize("rate", [100, 145.645, 200.16, 250, 1250])
def test_tracks_keep_slow_movement_on_time_and_lose_fast_noise(rate):
    time = np.arange(round(2 * rate)) / rate
    track = 5 * np.sin(2 * np.pi * 4 * time) + np.sin(2 * np.pi * 45 * time)
    grid = on_frame_grid(CoilTracks(rate, np.tile(track[:, None, None], (1, 1, 2))), 250)
    expected = 5 * np.sin(2 * np.pi * 4 * np.arange(250) / 100)
    np.testing.assert_allclose(grid[15:185, 0, 0], expected[15:185], atol=0.02)
    assert np.isfinite(grid[:199]).all()
    assert np.isnan(grid[200:]).all()


def test_labels_give_speech_tokens_and_phones():
    spoken = utterances(3)
    frames = frames_of(spoken)
    assert frames.starts.tolist() == [0, 121, 242, 363]
    assert np.flatnonzero(frames.speech[121:242]).tolist() == list(range(10, 110))
    said = [segment.phone for one in spoken for segment in one.segments[1:-1]]
    assert [frames.phones[index] for index in frames.row_phone[::10]] == said


@pytest.mark.parametrize("labelled", [0, 3])
def test_energy_decides_where_labels_do_not_reach(labelled):
    (one,) = utterances(1)
    frames = frames_of([replace(one, segments=one.segments[:labelled])])
    assert frames.speech[10:110].all()
    assert frames.speech.sum() < 106
    assert (frames.row_phone >= 0).sum() == max(0, labelled - 1) * 10


def unreadable(recording):
    def load():
        raise CorpusError(f"{recording.name}.ema is cut short.")

    return replace(recording, load=load)


def test_an_unreadable_utterance_is_skipped_and_reported():
    speaker, kept = speaker_of(utterances(3)), []
    first, second, third = speaker.recordings
    speaker = replace(speaker, recordings=(first, unreadable(second), third))
    frames = speaker_frames(speaker, Work(), keep_audio=lambda name, *_: kept.append(name))
    assert sorted(kept) == [take.name for take in frames.takes] == ["u0", "u2"]
    assert found(frames, "skipped") == [("skipped", "u1", None)]


def test_with_nothing_readable_the_first_cause_is_raised():
    speaker = speaker_of(utterances(2))
    with pytest.raises(CorpusError, match=r"u0\.ema is cut short"):
        speaker_frames(
            replace(speaker, recordings=tuple(map(unreadable, speaker.recordings))), Work()
        )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cleaning", ["full", "drift"])
def test_odd_utterances_do_not_disturb_the_rest(cleaning):
    spoken = utterances(16)
    usual = frames_of(spoken, cleaning=cleaning)
    spoken[1] = replace(spoken[1], coils=None)
    spoken[2] = with_xy(spoken[2], spoken[2].coils.xy[:1])
    spoken[3] = with_xy(spoken[3], spoken[3].coils.xy[:0])
    spoken[4] = replace(spoken[4], audio=np.zeros(16_000), segments=())
    spoken[5] = replace(spoken[5], audio=np.zeros(3))
    frames = frames_of(spoken, cleaning=cleaning)
    assert np.isnan(frames.cleaning.raw_means[1:6]).all()
    np.testing.assert_allclose(frames.positions[-1000:], usual.positions[-1000:], atol=1)


def test_a_coil_that_never_works_is_left_out():
    gone = np.where(np.array(COILS) == "TB", np.nan, 1)[:, None]
    frames = frames_of([with_xy(one, one.coils.xy * gone) for one in utterances(3)])
    assert frames.coils == ("LJ", "UL", "LL", "TT", "TD")
    assert found(frames, "dead", "gap") == [("dead", None, "TB")]


def test_palatograms_of_mixed_rates_share_the_highest():
    on = np.zeros((120, 8, 8), dtype=bool)
    on[50:60, 3, 3] = True
    contacts = [Contacts(100, on), None, Contacts(200, on)]
    spoken = [
        replace(one, coils=None, contacts=c) for one, c in zip(utterances(3), contacts, strict=True)
    ]
    epg = speaker_frames(speaker_of(spoken, coils=()), Work()).palatograms
    assert (epg.rate, np.diff(epg.starts).tolist()) == (200, [239, 0, 120])
    assert np.flatnonzero(epg.on[:239, 3, 3])[[0, -1]] / 200 == pytest.approx(
        [0.5, 0.59], abs=0.006
    )


def test_a_palate_is_estimated_only_without_a_trace():
    speaker, trace = speaker_of(utterances(4)), np.array([[10.0, 0], [50, 9]])
    assert speaker_frames(speaker, Work()).palate_estimated
    traced = speaker_frames(replace(speaker, palate=trace), Work())
    assert traced.palate is trace
    assert not traced.palate_estimated


def test_the_estimated_palate_is_the_roof_that_stops_the_tongue():
    def roof(x):
        return 8 - (x - 40) ** 2 / 60

    rng = np.random.default_rng(0)
    x = rng.normal([20, 35, 50, -10], 4, (20_000, 4))
    y = np.minimum(rng.normal([-4, 2, 2, 30], 4, x.shape), roof(x) + np.array([0, 0, 0, 99]))
    positions = np.stack([x, y], axis=-1)
    palate = estimate_palate(positions, ("TT", "TB", "TD", "UL"))
    assert np.abs(palate[:, 1] - roof(palate[:, 0])).max() < 1
    assert np.ptp(palate[:, 0]) > 40
    assert estimate_palate(positions[:, 3:], ("UL",)) is None
