import hashlib
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from analysis.corpus.config import parse_config
from analysis.corpus.opening import open_corpus
from analysis.errors import CorpusError
from tests.corpus import writers
from tests.corpus.studies import CONFIG, put, take

FORMAT_1 = Path(__file__).parent / "format1" / "corpus.toml"
MANUAL = Path(__file__).parents[2] / "docs" / "your-corpus.md"


def write_every_key_corpus(root):
    for speaker in ("ana", "ben"):
        for number in (1, 2, 9):
            own, folder = take(number), root / speaker / "day1"
            matrix = np.insert(own.xyz.reshape(len(own.xyz), -1) / 10, 0, 7, axis=1)
            matrix[50, 1:4] = 999
            variables = {"positions": matrix, "other": np.ones((3, 3))}
            put(folder / f"t{number}_ema.mat", writers.matlab(variables))
            put(folder / f"t{number}.wav", writers.sound(np.outer(own.audio, [0, 1])))
            sounds = [(1000 * start, 1000 * end, label) for start, end, label in own.phones]
            grid = writers.textgrid({"sounds": sounds, "said": [(0, 1000, "from the grid")]})
            put(folder / f"t{number}.grid", grid)
            put(folder / f"t{number}.epg", bytes([3, 0, 0, 0, 0, 0, 0, 0]) * 100)
    put(root / "texts.csv", "utterance,text\nday1_t1,7\n")
    put(root / "sentences.txt", "007. From the list.\n")
    put(root / "order.txt", "day1_t2\nday1_t1\n")
    put(root / "palate.txt", "50 10\n30 12\n10 4\n")


def test_every_key_of_format_1_keeps_its_meaning(tmp_path):
    write_every_key_corpus(tmp_path / "recordings")
    corpus = open_corpus(Path(shutil.copy(FORMAT_1, tmp_path)))
    ana, ben = corpus.speakers
    assert (corpus.name, corpus.synthetic) == ("Every key", True)
    assert (ana.coils, ben.coils) == (("UL", "LL", "TT"), ("UL", "LL"))
    assert ana.faults == ana.problems == ()
    assert [(each.name, each.text_id, each.text) for each in ana.recordings] == [
        ("day1_t2", "2", "from the grid"),
        ("day1_t1", "7", "From the list."),
    ]
    assert ana.palate.tolist() == [[10, 4], [30, 12], [50, 10]]

    utterance, own = ana.recordings[1].load(), take(1)
    expected = own.xy[:, [0, 1, 3]]
    expected[50, 0] = np.nan
    np.testing.assert_allclose(utterance.coils.xy[5:], expected)
    assert np.isnan(utterance.coils.xy[:4]).all()
    np.testing.assert_allclose(utterance.references.xy[5:, 0], own.xy[:, 2])
    np.testing.assert_allclose(utterance.audio, own.audio, atol=1e-4)
    assert utterance.segments[3].end == pytest.approx(0.4)
    phones = {segment.phone.label: segment.phone for segment in utterance.segments}
    assert (phones["p"].kind, phones["ʃ"].ipa) == ("silence", "s")
    assert len(utterance.contacts.on) == 105
    assert np.argwhere(utterance.contacts.on[-1]).tolist() == [[7, 6], [7, 7]]
    assert ben.recordings[0].load().contacts is None


def test_the_format_1_file_is_never_edited():
    digest = hashlib.sha256(FORMAT_1.read_text("utf-8").encode()).hexdigest()
    assert digest.startswith("14bfbfd66b4d1522")


def test_the_manual_has_every_key():
    reference = MANUAL.read_text("utf-8")
    config = parse_config(FORMAT_1.read_text("utf-8"))
    for name in ("utterances", "audio", "articulation", "labels", "epg", "palate"):
        section = reference.split(f"### [{name}]")[1].split("###")[0]
        keys = type(getattr(config, name)).model_fields
        assert [key for key in keys if f"`{key}`" not in section] == []


def test_the_examples_in_the_manual_are_valid():
    own, stem = re.findall(r"```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.S)
    ben = parse_config(stem + own).of_speaker("ben")
    assert (ben.articulation.coils, ben.articulation.rate) == ({"TT": 4, "TB": 5}, 250)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("unit =", "units =", "articulation.units is not a setting. Did you mean unit?"),
        ("[audio]", "[microphone]", "microphone is not a setting. Keys here: audio, "),
        ("format = 1", "", "Add format = 1 at the top"),
        ("format = 1", "format = 2\nnew = 1", "reads up to 1. Upgrade Polytract"),
        ('"mm"', '"inch"', 'articulation.unit must be "m", "cm"'),
        ('"mm"', "nan", "articulation.unit must be a finite number"),
        ('"mm"', "“mm”", "line 7.*straight quotes"),
        ('"+z"', '"x"', "different axes for back and up"),
        ('"+z"', '"up"', "articulation.up must be a sign and an axis"),
        ("TD = 6", "TD = 5", "channel 5 to both TB and TD"),
        ("TD = 6", "TD = 0", "articulation.coils.TD must be a channel's number"),
        ("[audio]", "[utterances]\ntext_from = '('\n[audio]", "not a regular expression"),
        ("TD = 6", "[speakers.a.audio]\nchanel = 2", "a.audio.chanel is not.*mean channel"),
        ("format = 1", "format = 1\nlabels = 3", r"labels must be a section"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(old, new, message):
    with pytest.raises(CorpusError, match=message):
        parse_config(CONFIG.replace(old, new))
