"""What Python works out for the viewer."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import norm

from analysis.store import Mixtures, open_results
from app.viewer.alignment import align
from app.viewer.packing import pack
from app.viewer.payload import recording_payload, stored_payload
from app.viewer.similar import TOKENS, similar_tokens
from app.viewer.spectrogram import MAX_COLUMNS, spectrogram
from app.viewer.stretches import multimodal_stretches
from app.viewer.traces import predicted_band, speeds


def unpack(body):
    length = int.from_bytes(body[:4], "little")

    def revive(item):
        if "$array" not in item:
            return item
        kind, offset, size = item["$array"]
        assert (4 + length + offset) % 4 == 0
        return np.frombuffer(body, kind, size, 4 + length + offset)

    return json.loads(body[4 : 4 + length], object_hook=revive)


@pytest.fixture(scope="module")
def speaker(toy_results):
    return open_results(toy_results).speakers["mtoy0"]


def test_packing_keeps_text_gaps_and_order():
    content = {"odd": np.array([True]), "ipa": "ə", "grid": np.array([[1, np.nan], [3, 4]]).T}
    back = unpack(pack(content))
    assert back["ipa"] == "ə"
    np.testing.assert_array_equal(back["grid"], [1, 3, np.nan, 4])


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
def test_the_spectrogram_puts_a_tone_at_its_time_and_frequency(rate):
    time = np.arange(rate) / rate
    tone = 9000 * np.sin(2 * np.pi * 3000 * time) * np.exp(-(((time - 0.3) / 0.01) ** 2))
    picture = spectrogram(tone.astype(np.int16), rate)
    rows, columns = np.nonzero(picture.levels == 255)
    assert columns.mean() * picture.hop == pytest.approx(0.3, abs=0.001)
    hertz = picture.top * (1 - rows.mean() / (len(picture.levels) - 1))
    assert hertz == pytest.approx(3000, abs=40)


def test_long_silence_gives_a_blank_picture_that_a_browser_can_hold():
    levels = spectrogram(np.zeros(16000 * 100, np.int16), 16000).levels
    assert levels.shape[1] <= MAX_COLUMNS + 1
    assert not levels.any()


def test_the_band_holds_the_central_nine_tenths_of_each_axis():
    rng = np.random.default_rng(0)
    weights = np.concatenate([[1], rng.dirichlet(np.ones(2)), rng.dirichlet(np.ones(5))])
    means, deviations = rng.normal(20, 6, (8, 2)), rng.uniform(0.5, 3, (8, 2))
    mixtures = Mixtures(np.array([0, 1, 3, 8]), weights, means, deviations**2, np.arange(8))
    band = predicted_band(mixtures)[mixtures.owner]
    below = weights[:, None, None] * norm.cdf(band, means[..., None], deviations[..., None])
    masses = np.add.reduceat(below, mixtures.offsets[:-1])
    assert masses == pytest.approx(np.broadcast_to([0.05, 0.95], (3, 2, 2)), abs=0.002)


def test_speed_is_in_millimetres_a_second_and_unknown_beside_a_gap():
    track = np.outer(np.arange(7.0), [0.3, 0.4])
    track[5] = np.nan
    np.testing.assert_allclose(speeds(track), [np.nan, 50, 50, 50, np.nan, np.nan, np.nan])


def test_stretches_break_at_every_gap():
    assert multimodal_stretches(np.array([2, 3, 4, 6, 9, 10])).tolist() == [[2, 4], [6, 6], [9, 10]]


def test_without_labels_a_slower_take_is_aligned_by_its_sound(speaker):
    frames = speaker.frames
    spectra = frames.log_mel[: frames.starts[1]]
    # The first second is said at half speed.
    slowed = spectra[np.r_[np.arange(200) // 2, 100 : len(spectra)]]
    take = replace(frames.takes[0], duration=frames.takes[0].duration + 1)
    no_tokens = replace(frames.tokens, utterance=frames.tokens.utterance + 1)
    other = replace(
        frames,
        speaker="slow",
        log_mel=slowed,
        starts=np.array([0, len(slowed)]),
        takes=(take,),
        tokens=no_tokens,
    )
    alignment = align(frames, 0, other, 0)
    assert alignment.by == "sound"
    linked = np.interp([0.5, 0.8, 1.5, 2], alignment.first, alignment.second)
    assert linked == pytest.approx([1, 1.6, 2.5, 3], abs=0.03)


def test_the_payload_puts_each_row_at_its_frame(speaker):
    frames, stored = speaker.frames, speaker.analysis("default").coils["TT"]
    rows = np.flatnonzero(frames.row_utterance == 3)
    at = frames.speech_frames[rows] - frames.starts[3]
    coil = unpack(stored_payload(speaker, "default", 3))["coils"][frames.coils.index("TT")]
    assert np.flatnonzero(np.isfinite(coil["entropy"])).tolist() == at.tolist()
    np.testing.assert_allclose(coil["entropy"][at], stored.entropy[rows], rtol=1e-6)
    chosen = stored.modes.means[stored.modes.offsets[rows] + stored.path[rows]]
    np.testing.assert_allclose(coil["path"].reshape(-1, 2)[at], chosen, rtol=1e-6)
    assert np.diff(coil["density"]["offsets"])[at].tolist() == stored.density.counts[rows].tolist()


def test_similar_tokens_count_no_event_twice(speaker):
    frames = speaker.frames
    # The sound at a phone boundary is matched by frames on both sides of other boundaries.
    for row in np.flatnonzero(np.diff(frames.row_token))[:5]:
        tokens = similar_tokens(speaker, "default", "TT", int(row))
        assert len(tokens) == TOKENS
        for a, b in combinations(tokens, 2):
            assert a.utterance != b.utterance or abs(a.time - b.time) > 0.19


def test_a_recording_has_densities_but_no_measured_coils(speaker):
    frames, coils = speaker.frames, speaker.analysis("default").coils
    body = recording_payload(
        "new", np.full(16000, 2.0), 16000, speaker=frames, coils=coils, row_frames=np.arange(40, 50)
    )
    content = unpack(body)
    assert content["audio"]["samples"].min() == 32767
    for coil in content["coils"]:
        assert coil["measured"] is None
        np.testing.assert_allclose(coil["entropy"][40:50], coils[coil["name"]].entropy[:10], 1e-6)
