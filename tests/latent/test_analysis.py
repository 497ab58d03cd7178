from dataclasses import replace

import numpy as np
import pytest
import soundfile

from analysis.corpus.opening import open_corpus
from analysis.corpus.types import Contacts
from analysis.errors import TooLittleDataError
from analysis.measures.latent import analyse_latent
from analysis.measures.latent_types import ESTIMATORS, MODEL_NAMES
from analysis.pipeline import build
from analysis.settings import LatentSettings
from analysis.signals.assemble import speaker_frames
from analysis.store import open_results
from analysis.work import Work
from tests.signals.speakers import COILS, PHONES, speaker_of, utterances, with_xy

SMALL = LatentSettings(grid=8, factors=4)
PATTERNS = np.random.default_rng(0).random((len(PHONES), 8, 8)) < 0.5
PATTERNS[:, 0, [0, 7]] = PATTERNS[:, 4, 4] = False


def with_epg(one, patterns=PATTERNS):
    phones = [PHONES.index(s.phone) if s.phone in PHONES else 0 for s in one.segments]
    return replace(one, coils=None, contacts=Contacts(200, patterns[np.repeat(phones, 20)]))


@pytest.fixture
def analysed(tmp_path):
    def analyse(spoken, settings=SMALL, texts=None):
        for index, one in enumerate(spoken):
            soundfile.write(tmp_path / f"{index}.wav", one.audio, one.audio_rate)
        speaker = speaker_of(spoken, texts, coils=COILS if spoken[0].coils else ())
        frames = speaker_frames(speaker, Work())
        return frames, analyse_latent(frames, lambda i: tmp_path / f"{i}.wav", settings, Work())

    return analyse


def table(analysis):
    return {(row.model, row.direction, row.estimator): row for row in analysis.reconstruction}


def test_contacts_that_follow_the_sound_are_recovered_and_mapped_by_phone(analysed):
    frames, analysis = analysed([with_epg(one) for one in utterances(6)])
    rows, directions = table(analysis), ("acoustics-to-epg", "epg-to-acoustics")
    assert set(rows) == {(m, d, e) for m in MODEL_NAMES for d in directions for e in ESTIMATORS}
    assert (analysis.split, analysis.tested) == ("utterances", analysis.samples.speech.sum())
    assert rows["gtm", directions[0], "mean"].squared < 0.3 * PATTERNS.var(axis=0).sum()
    for (model, direction, estimator), row in rows.items():
        if estimator in ("g-mode", "path"):
            bound = rows[model, direction, "c-mode"]
            assert bound.squared <= row.squared
            assert bound.max <= row.max
    spoken = np.flatnonzero(analysis.samples.speech)
    phones = frames.tokens.phone[frames.token[analysis.samples.frames_at(frames, spoken)]]
    nearest = ((analysis.places[spoken, None] - analysis.gtm.nodes) ** 2).sum(axis=2).argmin(axis=1)
    assert (analysis.node_phone[nearest] == phones).mean() > 0.9
    assert analysis.node_share.sum() == pytest.approx(1)


def test_nothing_leaks_from_a_held_out_text(analysed):
    """Each text has contacts of its own, which only another take of it could give away."""
    rng = np.random.default_rng(0)
    own = rng.random((5, 8, 8)) < 0.5
    tones = np.sin(np.outer(400 + 600 * np.arange(5), np.arange(19_200)) * 2 * np.pi / 16_000)
    texts = np.arange(10) % 5
    spoken = [
        replace(with_epg(one, own[[text] * 5]), audio=0.3 * tones[text] + 0.01 * one.audio)
        for one, text in zip(utterances(10), texts, strict=True)
    ]
    key, variance = ("gtm", "acoustics-to-epg", "mean"), own.var(axis=0).sum()
    assert table(analysed(spoken, texts=texts)[1])[key].squared > variance
    _, optimistic = analysed(spoken, replace(SMALL, random_split=True), texts)
    assert optimistic.split == "random"
    assert table(optimistic)[key].squared < 0.2 * variance


def test_coils_serve_when_there_is_no_epg(analysed):
    spoken = utterances(5)
    xy = spoken[2].coils.xy.copy()
    xy[50:150, 3] = np.nan
    spoken[2] = with_xy(spoken[2], xy)
    frames, analysis = analysed(spoken)
    assert analysis.samples.speech.sum() == frames.speech.sum() - 50
    variance = np.nanvar(frames.row_positions, axis=0).sum()
    assert table(analysis)["gtm", "acoustics-to-ema", "mean"].squared < 0.6 * variance


def test_one_recording_is_held_out_in_blocks_and_repeats_exactly(analysed):
    spoken, settings = [with_epg(utterances(1)[0])], replace(SMALL, factors=None)
    (_, first), (_, second) = analysed(spoken, settings), analysed(spoken, settings)
    assert (first.split, set(first.choices)) == ("blocks", {"fa", "pca"})
    assert first.reconstruction == second.reconstruction


def test_too_little_or_unchanging_epg_is_refused(analysed):
    one = with_epg(utterances(1)[0])
    with pytest.raises(TooLittleDataError, match="at least 50"):
        analysed([replace(one, contacts=Contacts(200, one.contacts.on[:40]))])
    with pytest.raises(TooLittleDataError, match="never changes"):
        analysed([with_epg(one, PATTERNS & False)])


@pytest.mark.parametrize(
    ("folder", "rate"), [("epg-raw", "rate = 200"), ("emu/epgdorsal_emuDB", "")]
)
def test_real_epg_builds_and_the_closest_mode_beats_the_mean(shared, tmp_path, folder, rate):
    (tmp_path / "corpus.toml").write_text(
        f"format = 1\nfolder = '{shared / 'samples' / folder}'\n[utterances]\nspeaker = 'one'\n"
        f"[audio]\nfiles = '**/*.wav'\n[epg]\nfiles = '**/*.epg'\n{rate}\n"
    )
    build(open_corpus(tmp_path), tmp_path / "out", [LatentSettings()], Work())
    rows = table(open_results(tmp_path / "out").speakers["one"].latent)
    closest, mean, path, highest = (
        rows["gtm", "acoustics-to-epg", name].squared
        for name in ("c-mode", "mean", "path", "g-mode")
    )
    assert closest < mean < highest
    assert closest < path < highest
