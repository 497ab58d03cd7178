"""Real files, against values measured with other readers."""

import numpy as np
import pytest

from analysis.corpus.drafting.survey import survey
from analysis.corpus.formats.registry import read_file
from analysis.corpus.inspection import inspect_file
from analysis.corpus.opening import open_corpus
from analysis.signals.vetting import checked_frames
from analysis.work import Work
from tests.corpus.studies import put

MUNICH = "dfgspp_mo1_prosody_0020"


def sample(shared, name):
    (path,) = shared.rglob(name)
    return path


@pytest.mark.parametrize(
    ("name", "frames", "rate", "channel", "first"),
    [
        ("0021.pos", 5021, 250, "Ch5", [20.2637, -38.0800, -68.6473]),
        ("0021.txt", 5021, None, "Ch5", [20.26, -38.08, -68.65]),
        ("sf2_0005.txt", 703, None, "Ch1", [78.51, 1.73, -15.37]),
        ("0025.pos", 20, 200, "Ch5", [-0.2579, 15.3253, -6.4281]),
        ("ag501.pos", 10, 250, "Ch1", [1, 2, 3]),
        ("esttrack.bin", 10, 200, "Ch1", [1, 2, 3]),
        ("esttrack.txt", 10, 200, "Ch1", [1, 2, 3]),
        ("knight*.tsv", 400, 200.16, "B5-03859-P01-CH0", [-72.628, 146.814, -147.199]),
        ("Example3.tsv", 100, 100, "Sensor 1", [45.170494, 68.635109, -169.453570]),
        ("F01*.mat", 262, 100, "TT", [-11.3427, -0.1443, -10.4969]),
        (f"{MUNICH}.t_tip", 800, 200, "tt", [-0.39887, 11.16713, -4.16684]),
        ("fsew0_001.ema", 966, 500, "tt", [1118.862305, -1282.553711]),
        ("coutts.epg", 279, None, "epg", [195, 199, 195, 135, 199, 239, 255, 62]),
    ],
)
def test_tracks(shared, name, frames, rate, channel, first):
    (track,) = inspect_file(sample(shared, name))["tracks"]
    assert (track["frames"], track["rate"]) == (frames, rate and pytest.approx(rate, rel=1e-3))
    firsts = {each["name"]: each["first"] for each in track["channels"]}
    assert firsts[channel] == pytest.approx(first, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        *(
            (f"test.{form}.TextGrid", {"foo": 20, "bar": 1, "baz": 2})
            for form in ("UTF-8", "UTF-16", "ISO-8859", "UTF-8.CRLF.short")
        ),
        ("msajc003.TextGrid", {"Phonetic": 36}),
        ("msajc003.lab", {"labels": 35}),
        ("arctic_a0009_phone.lab", {"labels": 40}),
        ("F01*.mat", {"PHONES": 29}),
        (f"{MUNICH}_annot.json", {"Segment": 32}),
    ],
)
def test_tiers(shared, name, counts):
    tiers = inspect_file(sample(shared, name))["tiers"]
    assert {tier["name"]: tier["count"] for tier in tiers}.items() >= counts.items()


def test_a_velar_closure_is_at_the_back_of_the_palate(shared):
    on = read_file(sample(shared, "JDR10.epg")).epg.on
    assert (len(on), on.sum()) == (700, 21756)
    assert on[559].sum(axis=1).tolist() == [0, 0, 1, 2, 3, 3, 5, 8]


def test_ndi_audio_lacks_its_last_buffer_and_is_sound(shared):
    assert read_file(sample(shared, "knight*.wav")).audio.samples.shape == (45045, 2)


@pytest.mark.parametrize(
    "name", ["ema_emuDB", "epgdorsal_emuDB", "epg-raw", "mview", "fsew0", "ag501-text"]
)
def test_real_recordings_raise_no_alarm(shared, tmp_path, name):
    draft = survey(sample(shared, name))
    draft.settings["folder"] = str(sample(shared, name))
    if name == "ag501-text":
        draft.set("articulation.coils", {"TT": 1, "TB": 2, "TD": 3, "LJ": 4, "UL": 6, "LL": 7})
    else:
        assert draft.marked("TODO") == {}
    (speaker,) = open_corpus(put(tmp_path / "corpus.toml", draft.text())).speakers
    frames = checked_frames(speaker, Work())
    # The Munich tracks end in 0.2 s of zeros.
    assert {problem.kind for problem in frames.cleaning.problems} <= {"gap"}
    if name == "ag501-text":
        heights = np.interp(frames.positions[:, :3, 0], *speaker.palate.T)
        assert abs(np.nanmin(heights - frames.positions[:, :3, 1])) < 3  # the tongue touches it


def test_the_stand_in_raises_no_alarm(standin):
    (speaker,) = open_corpus(standin("--utterances", 40)).speakers
    frames = checked_frames(speaker, Work())
    kinds = {problem.kind for problem in frames.cleaning.problems}
    assert len(frames.takes) == 40
    assert not kinds & {"offset", "unrelated", "out-of-step", "swapped", "unknown-label", "epg"}
