"""Each parser reads back what was written, and meets damage with our own error."""

import json
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.corpus.columns import CARSTENS_COLUMNS, with_columns
from analysis.corpus.config import read_config
from analysis.corpus.formats.registry import read_file
from analysis.corpus.inspection import inspect_file
from analysis.corpus.lists import read_pairs
from analysis.errors import CorpusError
from tests.corpus import writers as w
from tests.corpus.studies import CONFIG, put

# By file name: the writer, and the rate if the format fixes or omits it.
TRACKS = {
    "ag501.pos": (w.ag501, "given"),
    "ag500.pos": (lambda xyz, rate: w.ag500(xyz), 200),
    "carstens.txt": (lambda xyz, rate: w.carstens_text(xyz), None),
    "bare.txt": (lambda xyz, rate: w.carstens_text(xyz, header=False), None),
    "named.csv": (w.named_table, "given"),
    "little.ema": (w.est, "given"),
    "big.ema": (lambda xyz, rate: w.est(xyz, rate, order="10"), "given"),
    "text.ema": (lambda xyz, rate: w.est(xyz, rate, text=True), "given"),
    "a.tsv": (w.ndi_a, "given"),
    "b.tsv": (w.ndi_b, "given"),
    "pellets.txy": (lambda xyz, rate: w.xrmb(xyz[..., :2]), 145.645),
    "intel.t_tip": (w.ssff_positions, "given"),
    "sparc.t_tip": (lambda xyz, rate: w.ssff_positions(xyz, rate, "SPARC"), "given"),
    "mview.mat": (w.mview, "given"),
}
LABELS = {
    "plain.lab": w.plain_lab,
    "htk.lab": w.htk_lab,
    "xlabel.lab": w.xlabel,
    "take_annot.json": w.emu_annotation,
    "long.TextGrid": lambda intervals: w.textgrid({"phones": intervals}),
    "short.TextGrid": lambda intervals: w.textgrid({"phones": intervals}, "short", "utf-16"),
    "timed.TextGrid": lambda intervals: w.textgrid({"phones": intervals}, "chronological"),
}
EPG = {
    "raw.epg": lambda rows: rows.tobytes(),
    "front-first.epg": lambda rows: rows[:, ::-1].tobytes(),
    "mocha.epg": lambda rows: np.pad(rows, ((0, 0), (0, 4))).tobytes(),
    "mocha-readme.epg": lambda rows: np.pad(rows[:, ::-1], ((0, 0), (4, 0))).tobytes(),
    "ssff.epg": lambda rows: w.ssff({"epg": rows}, 100),
}
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


def positions(rng, frames, sensors):
    xyz = rng.integers(-9000, 9000, (frames, sensors, 3)) / 100 + 0.005
    gaps = rng.random((frames, sensors)) < 0.2
    gaps[-1] = False
    xyz[gaps] = np.nan
    return xyz


def intervals_of(labels, rng):
    ends = np.cumsum([0, *rng.integers(2, 40, len(labels))]) / 100
    return list(zip(ends.tolist(), ends[1:].tolist(), labels, strict=False))


def palatograms(rng, frames):
    """Contact grows inwards from the sides, and slowly."""
    height = 2 + rng.normal(0, 0.3, (frames, 8, 1)).cumsum(axis=0).clip(-1.5, 2)
    on = height > np.array([0, 1, 2, 3, 3, 2, 1, 0])
    on[:, 0, [0, 7]] = False
    return on


@pytest.mark.parametrize("name", TRACKS)
@settings(max_examples=12)
@given(seeds, st.integers(2, 30), st.integers(1, 8), st.sampled_from([100, 200, 250, 1250]))
def test_positions_and_gaps_come_back(folder, name, seed, frames, sensors, rate):
    write, own_rate = TRACKS[name]
    pellets = name.endswith(".txy")
    xyz = positions(np.random.default_rng(seed), frames, 8 if pellets else sensors)
    (track,) = read_file(put(folder / name, write(xyz, rate))).tracks
    track = track if track.channels else with_columns(track, CARSTENS_COLUMNS)
    read = np.stack([track.positions(channel) for channel in track.channels], axis=1)
    expected = xyz[..., :2] * 1000 if pellets else xyz
    np.testing.assert_allclose(read[:, : xyz.shape[1]], expected, rtol=1e-6)
    assert np.isnan(read[:, xyz.shape[1] :]).all()
    assert track.rate == pytest.approx(rate if own_rate == "given" else own_rate)


@pytest.mark.parametrize("name", LABELS)
@settings(max_examples=15)
@given(seeds, st.data())
def test_labels_come_back(folder, name, seed, data):
    free = name.endswith(("TextGrid", ".json"))
    text = st.text('aʃ1 "\n=![]<>é' if free else "aʃ1@:é", min_size=not free, max_size=6)
    labels = data.draw(st.lists(text.map(str.strip), min_size=1, max_size=10))
    written = intervals_of(labels, np.random.default_rng(seed))
    (tier,) = read_file(put(folder / name, LABELS[name](written))).tiers
    assert [interval.label for interval in tier.intervals] == labels
    times = [(each.start * tier.unit, each.end * tier.unit) for each in tier.intervals]
    np.testing.assert_allclose(times, [interval[:2] for interval in written], atol=1e-9)


@pytest.mark.parametrize("name", EPG)
@given(seeds, st.integers(6, 60))
def test_contacts_come_back_whatever_the_layout(folder, name, seed, frames):
    on = palatograms(np.random.default_rng(seed), frames)
    epg = read_file(put(folder / name, EPG[name](w.epg_rows(on)))).epg
    np.testing.assert_array_equal(epg.on, on)


@given(
    st.lists(st.from_regex(r"[A-Zé][a-z]{1,5}(,? [a-z]{1,5}){0,3}\.", fullmatch=True), min_size=1)
)
def test_sentences_come_back(folder, sentences):
    text = "".join(f"{n:03}. {sentence}\n\n" for n, sentence in enumerate(sentences, 1))
    pairs = read_pairs(put(folder / "sentences.txt", text))
    assert pairs == {str(n): sentence for n, sentence in enumerate(sentences, 1)}


@cache
def clean_files():
    rng = np.random.default_rng(0)
    xyz, rows = positions(rng, 6, 8), w.epg_rows(palatograms(rng, 30))
    intervals = intervals_of(["sil", "a", "ʃ"], rng)
    audio = rng.normal(0, 0.1, 400)
    return {
        **{name: write(xyz, 200) for name, (write, _) in TRACKS.items()},
        **{name: write(intervals) for name, write in LABELS.items()},
        **{name: write(rows) for name, write in EPG.items()},
        **{f"{kind}.wav": w.sound(audio, kind=kind) for kind in ("WAV", "NIST", "FLAC", "OGG")},
        "labelled.mat": w.mview(xyz, 100, audio=audio, intervals=intervals),
        "matrix.mat": w.matlab({"m": xyz.reshape(6, -1)}),
        "uncompressed.mat": w.matlab({"m": xyz[:2, 0], "s": {"NAME": "a"}}, compressed=False),
        "corpus.toml": CONFIG.encode(),
        "texts.list": b"utterance,text\na_001,1\na_002,2\n",
    }


def damaged(data, rng):
    at = int(rng.integers(min(len(data), rng.choice([200, len(data)]))))
    junk = [rng.bytes(rng.integers(1, 5)), b"9" * 12, b"-", b'"', b"\n", b"\xff" * 4, b"0", b"\t"]
    piece = junk[rng.integers(len(junk))]
    cut, overwritten = data[:at], data[:at] + piece + data[at + len(piece) :]
    return [cut, overwritten, cut + piece + data[at:], cut + data[at + 7 :]][rng.integers(4)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", clean_files())
def test_damage_ends_only_in_our_error(folder, name):
    read = {"corpus.toml": read_config, "texts.list": read_pairs}.get(
        name, lambda path: json.dumps(inspect_file(path), allow_nan=False)
    )
    data, rng = clean_files()[name], np.random.default_rng(1)
    read(put(folder / name, data))
    refusals = []
    for _ in range(40):
        try:
            read(put(folder / name, damaged(data, rng)))
        except CorpusError as error:
            refusals.append(str(error))
    assert refusals
    assert all(name in message for message in refusals)


@pytest.mark.parametrize("name", ["long.TextGrid", "short.TextGrid", "little.ema", "text.ema"])
def test_a_cut_file_is_never_read_as_a_shorter_one(folder, name):
    data = clean_files()[name]
    whole = inspect_file(put(folder / name, data))
    for length in range(0, len(data), 1 + len(data) // 80):
        with suppress(CorpusError):
            assert inspect_file(put(folder / name, data[:length])) == whole
