"""Settings that misread a speaker stop the build, and name the setting that mends them."""

import re

import numpy as np
import pytest

from analysis.corpus.opening import open_corpus
from analysis.errors import CorpusError
from analysis.signals.vetting import checked_frames
from analysis.work import Work
from tests.corpus import writers
from tests.corpus.studies import CONFIG, RATE, ag501_study, put, take

FINDINGS = {"unit", "axis", "swapped", "geometry", "offset", "unrelated", "out-of-step", "skipped"}


def frames_of(folder):
    return checked_frames(open_corpus(folder).speakers[0], Work())


def findings(frames):
    return [(p.kind, p.utterance) for p in frames.cleaning.problems if p.kind in FINDINGS]


@pytest.mark.parametrize(
    ("old", "new", "remedy"),
    [
        ('"mm"', '"cm"', 'Set articulation.unit = "mm"'),
        ('"mm"', "0.1", 'Set articulation.unit = "mm"'),
        ('"mm"', '"um"', 'Set articulation.unit = "mm"'),
        ('"-x"', '"+x"', 'flipped: set articulation.back = "-x"'),
        ('"+z"', '"-z"', 'flipped: set articulation.up = "+z"'),
        ('"+z"', '"+y"', 'articulation.back = "-x" and articulation.up = "+z"'),
        ('"-x"\nup = "+z"', '"z"\nup = "x"', 'back = "-x" and articulation.up = "+z"'),
        ("UL = 1\nLL = 2", "UL = 2\nLL = 1", "mouth. UL and LL are swapped"),
        ("UL = 1\nLL = 2\nLJ = 3", "UL = 2\nLL = 1", "mouth. UL and LL are swapped"),
        ("LL = 2\nLJ = 3", "LL = 3\nLJ = 2", "LL and LJ are swapped"),
        ("TT = 4\nTB = 5\nTD = 6", "TT = 6\nTB = 5\nTD = 4", "TT and TD are swapped"),
        ('"mm"', '"mm"\nrate = 200', "Set articulation.rate = 250"),
        ('"mm"', '"mm"\noffset = 0.15', "Add -0.15 to articulation.offset"),
        ('"mm"', '"mm"\noffset = -0.08', "Add 0.08 to articulation.offset"),
    ],
)
def test_a_wrong_setting_is_refused(tmp_path, old, new, remedy):
    with pytest.raises(CorpusError, match=re.escape(remedy)):
        frames_of(ag501_study(tmp_path, 10, CONFIG.replace(old, new)))


def test_a_sound_study_raises_no_alarm(tmp_path):
    assert findings(frames_of(ag501_study(tmp_path, 10))) == []


def test_the_user_can_overrule_both_checks(tmp_path):
    overruled = '"+x"\noffset = 0.15\ncheck_geometry = false\ncheck_timing = false'
    assert findings(frames_of(ag501_study(tmp_path, 10, CONFIG.replace('"-x"', overruled)))) == []


def test_a_reference_given_as_a_coil(tmp_path):
    ag501_study(tmp_path, 1)
    xyz = take(1).xyz.copy()
    xyz[:, 5] = [-140, 70, 20]
    put(tmp_path / "pos/0001.pos", writers.ag501(xyz, RATE))
    with pytest.raises(CorpusError, match=r"TD is \d+ mm from the nearest other coil"):
        frames_of(tmp_path)


def test_bad_utterances_are_left_out_and_the_rest_is_kept(tmp_path):
    ag501_study(tmp_path, 16)
    put(tmp_path / "pos/0005.pos", writers.ag501(np.roll(take(5).xyz, RATE // 5, axis=0), RATE))
    put(tmp_path / "pos/0007.pos", writers.ag501(take(7).xyz[:200], RATE))
    put(tmp_path / "pos/0009.pos", writers.ag501(take(9).xyz, RATE)[:-5])
    frames = frames_of(tmp_path)
    assert findings(frames) == [("skipped", "0007"), ("skipped", "0009"), ("out-of-step", "0005")]
    parts = zip(frames.takes, np.split(frames.positions, frames.starts[1:-1]), strict=True)
    assert [one.name for one, positions in parts if np.isnan(positions).all()] == ["0005"]
    assert len(frames.takes) == 14


@pytest.mark.parametrize(
    ("xyz", "cause"),
    [
        (take(2).xyz[:, [0, 1, 2, 5, 4, 3]], "TT and TD are swapped"),
        (take(2).xyz / 10, "it is in another unit"),
        (take(2).xyz * [-1, 1, 1], "its front-back axis is flipped"),
        (take(2).xyz * [1, 1, -1], "its vertical axis is flipped"),
    ],
    ids=["swapped", "unit", "back", "up"],
)
def test_one_misread_file_is_skipped_and_moves_no_other(tmp_path, xyz, cause):
    ag501_study(tmp_path, 6)
    put(tmp_path / "pos/0002.pos", writers.ag501(xyz, RATE))
    frames = frames_of(tmp_path)
    (problem,) = [each for each in frames.cleaning.problems if each.kind in FINDINGS]
    assert (problem.kind, f"0002.pos: {cause}" in problem.message) == ("skipped", True)
    (tmp_path / "pos/0002.pos").unlink()
    np.testing.assert_array_equal(frames.positions, frames_of(tmp_path).positions)


def test_an_offset_is_found_in_a_few_utterances(tmp_path):
    with pytest.raises(CorpusError, match=r"Add -0.2 to articulation.offset"):
        frames_of(ag501_study(tmp_path, 3, CONFIG.replace('"mm"', '"mm"\noffset = 0.2')))


def test_sound_of_other_recordings_is_reported(tmp_path):
    ag501_study(tmp_path, 32)
    for number in range(1, 33):
        put(tmp_path / f"wav/{number:04}.wav", writers.sound(take(number % 32 + 4).audio))
    assert ("unrelated", None) in findings(frames_of(tmp_path))


def test_late_epg_names_its_own_offset(toy_corpus, tmp_path):
    config = f"format = 1\nfolder = '{toy_corpus}'\n[audio]\nfiles = '**/*.wav'\n"
    put(tmp_path / "corpus.toml", f"{config}[epg]\nfiles = '**/*.epg'\noffset = 0.2")
    with pytest.raises(CorpusError, match=r"Add -0.2 to epg.offset"):
        frames_of(tmp_path)


def test_an_unknown_label_is_kept_and_reported(tmp_path):
    ag501_study(tmp_path, 1, CONFIG + '[labels]\nfiles = "*.lab"')
    put(tmp_path / "0001.lab", "0 0.5 ə\n0.5 1 cough\n1 1.5 ʃ\n")
    frames = frames_of(tmp_path)
    assert {phone.label: phone.kind for phone in frames.phones}["cough"] == "unknown"
    (problem,) = [p for p in frames.cleaning.problems if p.kind == "unknown-label"]
    assert "'cough'" in problem.message


def test_a_palate_in_another_unit_is_left_out(tmp_path):
    ag501_study(tmp_path, 1, CONFIG + '[palate]\nfile = "palate.txt"')
    put(tmp_path / "palate.txt", "-1.0 0.4\n-3.0 1.2\n-5.0 1.0\n")
    (speaker,) = open_corpus(tmp_path).speakers
    assert speaker.palate is None
    assert "palate.unit" in speaker.problems[0].message
    put(tmp_path / "corpus.toml", CONFIG + '[palate]\nfile = "palate.txt"\nunit = "cm"')
    assert open_corpus(tmp_path).speakers[0].palate.tolist() == [[10, 4], [30, 12], [50, 10]]
