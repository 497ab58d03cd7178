"""Files as people save them give the clean result, or a message that names the cause."""

import struct
import tracemalloc

import numpy as np
import pytest

from analysis.corpus.formats.registry import read_file
from analysis.corpus.lists import read_pairs
from analysis.errors import CorpusError
from tests.corpus import writers
from tests.corpus.studies import put, take

XYZ = take(0).xyz[:5, :2]
PHONES = [(0, 0.25, "sil"), (0.25, 0.5, "é"), (0.5, 1.5, "s")]
TABLES = {
    "named.csv": writers.named_table(XYZ, 250),
    "carstens.txt": writers.carstens_text(XYZ),
    "bare.txt": writers.carstens_text(XYZ, header=False),
    "a.tsv": writers.ndi_a(XYZ, 250),
    "b.tsv": writers.ndi_b(XYZ, 250),
    "plain.lab": writers.plain_lab(PHONES).replace(b" ", b"\t"),
}
OTHERS = {
    "text.ema": writers.est(XYZ, 250, text=True),
    "xlabel.lab": writers.xlabel(PHONES),
    "long.TextGrid": writers.textgrid({"phones": PHONES}),
    "take_annot.json": writers.emu_annotation(PHONES),
}
ENCODINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
}


def semicolons(text):
    return text.replace(",", ";").replace("\t", ";").replace(".", ",")


LAYOUTS = {
    "semicolons and decimal commas": semicolons,
    "decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "title": lambda text: f"Pilot study, day 2\n\n{text}",
    "spreadsheet padding": lambda text: f"Pilot;;;\n;;;\n{semicolons(text)};;;\n;;;\n",
    "delimiter ends each line": lambda text: semicolons(text).replace("\n", ";\n"),
}


def summary(path):
    contents = read_file(path)
    tracks = [(t.rate, t.channels, t.values.tolist()) for t in contents.tracks]
    return tracks, contents.tiers, contents.notes


@pytest.mark.parametrize("name", TABLES | OTHERS)
@pytest.mark.parametrize("change", ENCODINGS)
def test_encodings_and_line_ends(tmp_path, name, change):
    clean = (TABLES | OTHERS)[name]
    saved = put(tmp_path / name.upper(), ENCODINGS[change](clean.decode()))
    assert summary(saved) == summary(put(tmp_path / "clean" / name, clean))


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("change", LAYOUTS)
def test_spreadsheet_layouts(tmp_path, name, change):
    saved = put(tmp_path / name, LAYOUTS[change](TABLES[name].decode()))
    assert summary(saved) == summary(put(tmp_path / "clean" / name, TABLES[name]))


@pytest.mark.parametrize(
    "head",
    [
        "TT_x,TT_y",
        "TTX,TTY",
        "x_TT,y_TT",
        "TT.x (mm),TT.y (mm)",
        "TT_posx,TT_posy",
        '"TT x","TT y"',
        "TT_x,TT_y\nmm,mm",
        "TT_x,TT_y\n-,-",
    ],
)
def test_column_names(tmp_path, head):
    (track,) = read_file(put(tmp_path / "a.csv", f"{head}\n1.5,2\n3,4\n")).tracks
    assert [channel.name for channel in track.channels] == ["TT"]
    assert track.positions(track.channels[0]).tolist() == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize("gap", ["", "NaN", "NA", "#DIV/0!", "inf"])
def test_a_missing_first_value_keeps_its_frame(tmp_path, gap):
    (track,) = read_file(put(tmp_path / "a.csv", f"TT_x,TT_y\n{gap},2\n3,4\n5,6\n")).tracks
    np.testing.assert_array_equal(track.positions(track.channels[0])[:, 1], [np.nan, 4, 6])


def test_an_empty_row_without_a_time_is_a_gap_and_is_reported(tmp_path):
    contents = read_file(put(tmp_path / "a.csv", "TT_x,TT_y\n1,2\n,\n3,4\n"))
    assert len(contents.tracks[0].values) == 3
    assert contents.notes[0].startswith("line 3 has only empty cells")


@pytest.mark.parametrize(
    "text",
    [
        "a,One\nb,Two\n",
        "utterance;text\r\na;One\r\nb;Two\r\n",
        "note,text,utterance\nx,One,a\n,Two,b\n",
        "a\tOne\nb\tTwo",
        "a One\n\nb Two\n",
        "# made on Monday\n# by Ana\na.wav,One\nb.wav,Two\n",
    ],
)
def test_lists(tmp_path, text):
    assert read_pairs(put(tmp_path / "list.csv", text)) == {"a": "One", "b": "Two"}


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "TT_x,TT_y\n1,2\n3,4\n5,6 mm\n", "line 4, column 2 holds '6 mm'"),
        ("a.csv", "TT_x,TT_y,TT_z\n1,2,3\n4,5,6\n7,8", "line 4 has 2 columns"),
        ("a.csv", "TT_x;TT_y\n1,173;950\n1,180;940\n", "thousands or decimals"),
        ("a.csv", "time,TT_x,TT_y\n0,1,2\n0.01,1,2\n0,1,2\n", "time goes from 0.01 to 0"),
        ("a.csv", "TT_x,TT_y,TT_x\n1,2,3\n", "two columns are named 'TT_x'"),
        ("a.txt", "1\t(2)\t3\t4\n1\t(2)\t3\t4\n", r"column 2 holds '\(2\)'"),
        ("a.lab", "the cat sat\n", "align the transcript"),
        ("a.lab", "0 1 a\nb\n", "line 2 is 'b'"),
        ("a.TextGrid", b"ooBinaryFile\x08TextGrid", "Save as text file"),
        ("a.mat", b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", "'-v7'"),
        ("a.pos", np.random.default_rng(0).bytes(3360), "not an AG500's positions"),
        ("a.epg", b"\xff" * 80, "front row of six"),
        ("a.docx", "words", "none that Polytract knows"),
        ("a.wav", b"", "is empty"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_the_cause_is_named(tmp_path, name, data, message):
    with pytest.raises(CorpusError, match=f"{name}: .*{message}"):
        read_file(put(tmp_path / name, data))


@pytest.mark.parametrize("kind", ["WAV", "NIST", "FLAC", "AIFF", "OGG"])
def test_cut_audio_is_refused(tmp_path, kind):
    data = writers.sound(take(0).audio, kind=kind)
    with pytest.raises(CorpusError, match=r"cut short|cannot be read as audio|no sound"):
        read_file(put(tmp_path / "a.wav", data[: len(data) * 3 // 4]))


def test_audio_may_lack_the_last_buffer_that_ndi_wave_never_writes(tmp_path):
    data = writers.sound(take(3).audio)
    samples = read_file(put(tmp_path / "a.wav", data[:-7000])).audio.samples
    np.testing.assert_allclose(samples[:, 0], take(3).audio[:-3500], atol=1e-4)


def boastful_files():
    shape = struct.pack("<2i", 1, 2)
    struct_array = writers.matlab({"a": {"b": np.zeros(2, [("c", "O")])}}, compressed=False)
    return {
        "frames.ema": writers.est(XYZ, 250).replace(b"NumFrames 5", b"NumFrames 900000000"),
        "channels.ema": writers.est(XYZ, 250).replace(b"NumChannels 6", b"NumChannels 900000000"),
        "offset.pos": writers.ag501(XYZ, 250).replace(b"00000128", b"90000128"),
        "channels.pos": writers.ag501(XYZ, 250).replace(b"nnels=2", b"nnels=900000000"),
        "wide.ssff": writers.ssff_positions(XYZ, 250).replace(b"FLOAT 1", b"FLOAT 90000000"),
        "nested.mat": struct_array.replace(shape, struct.pack("<2i", 9000, 9000)),
        "long.wav": writers.sound(np.ones(100) / 2, kind="NIST").replace(
            b"count -i 100\nend_head\n" + bytes(6), b"count -i 900000000\nend_head\n"
        ),
    }


@pytest.mark.parametrize("name", boastful_files())
def test_a_header_that_claims_too_much_is_refused_without_allocating(tmp_path, name):
    path = put(tmp_path / name, boastful_files()[name])
    tracemalloc.start()
    try:
        with pytest.raises(CorpusError, match=name):
            read_file(path)
        assert tracemalloc.get_traced_memory()[1] < 2**21
    finally:
        tracemalloc.stop()


def test_a_wrong_type_code_does_not_reach_scipy(tmp_path):
    data = writers.matlab({"m": np.ones((2, 2))}, compressed=False)
    broken = data.replace(struct.pack("<2I", 9, 32), struct.pack("<2I", 40000, 32))
    with pytest.raises(CorpusError, match="unknown type 40000"):
        read_file(put(tmp_path / "a.mat", broken))


def test_limits(tmp_path):
    with put(tmp_path / "a.pos", b"").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(CorpusError, match="limit for its kind is 1024 MB"):
        read_file(tmp_path / "a.pos")
    with pytest.raises(CorpusError, match="limit is 3600 s"):
        read_file(put(tmp_path / "a.wav", writers.sound(np.ones(3700) / 2, rate=1)))
