import io
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis.errors import PolytractError
from analysis.settings import LatentSettings
from analysis.store import open_results
from analysis.store.csv_text import csv_chunks
from analysis.store.tables import export_table
from analysis.store.textgrid import textgrid_text
from tests.support.processes import polytract


@pytest.fixture(scope="module")
def results(known_results):
    return open_results(known_results)


def read(results, name, **narrowing):
    data = b"".join(csv_chunks(export_table(results, name, **narrowing)))
    return pd.read_csv(io.BytesIO(data), dtype={"utterance": str})


def test_frames_hold_every_speech_frame_of_every_coil_and_speaker(results):
    table, speaker = read(results, "frames"), results.speakers["s1"]
    frames, tip = speaker.frames, speaker.analysis("default").coils["TT"]
    assert len(table) == 2 * 3 * frames.speech.sum()
    assert table.loc[table.speaker == "s2", "phone"].isna().all()
    assert table.loc[0, ["x", "y"]].isna().all()

    rows = table.query("speaker == 's1' and coil == 'TT'")
    frame = (rows.utterance.astype(int) - 1) * 120 + (rows.time * 100).round().astype(int)
    np.testing.assert_allclose(rows[["x", "y"]], frames.positions[frame, 1], rtol=1e-6)
    assert list(rows.phone) == [frames.phones[p].label for p in frames.tokens.phone[frame // 12]]
    np.testing.assert_array_equal(rows.n_modes, 1 + (frame // 12 % 2 == 0))
    np.testing.assert_allclose(rows.entropy, tip.entropy)
    np.testing.assert_allclose(rows.region, tip.region, rtol=1e-6)


def test_modes_join_frames_and_give_each_ellipse(results):
    modes, frames = read(results, "modes"), read(results, "frames")
    keys = ["speaker", "utterance", "time", "coil"]
    assert list(modes.groupby(keys, sort=False)["rank"].max()) == list(frames.n_modes)
    second = modes.query("coil == 'TT' and rank == 2")
    assert second[
        ["weight", "x", "y", "sd_x", "sd_y", "corr"]
    ].drop_duplicates().values.tolist() == [[0.4, 0, -4, 2, 3, 0.5]]


def test_phones_leave_out_pauses_and_mark_one_coil_each(results):
    table, found = read(results, "phones"), results.speakers["s1"].analysis("default").phones
    assert set(table.speaker) == {"s1"} and len(table) == 9 * 3
    assert list(table.loc[table.important, "coil"]) == ["LL", "TT", "TD"] * 3
    for column in ("nf", "n_xi", "multimodal"):
        np.testing.assert_allclose(table[column], getattr(found, column)[:9].ravel(), rtol=1e-6)
    tip = table.query("coil == 'TT'").set_index("phone")
    assert list(tip.cluster[:8] - 1) == list(found.clustering("TT", 3).labels[:8])
    assert np.isnan(tip.cluster["@"]) and tip.ipa["@"] == "ə"


def test_tokens_carry_context_and_evidence(results):
    table, frames = read(results, "tokens"), results.speakers["s1"].frames
    assert len(table) == 30 * 9 * 3
    assert table.loc[table.start == 0, "before"].isna().all()
    discrete = table.query("nonuniqueness == 'discrete'")
    assert set(zip(discrete.phone, discrete.coil, discrete.variant, strict=True)) == {
        ("t", "TT", 2)
    }
    assert discrete.index.equals(table.query("variant == 2").index)
    inner, tokens = discrete.query("0 < start < 1"), np.flatnonzero(frames.tokens.phone == 2)
    tokens = tokens[(tokens % 10 > 0) & (tokens % 10 < 9)]
    for column, step in (("before", -1), ("after", 1)):
        labels = [frames.phones[p].label for p in frames.tokens.phone[tokens + step]]
        assert list(inner[column]) == labels
    np.testing.assert_allclose(inner.y, frames.positions[tokens * 12 + 6, 1, 1], rtol=1e-6)


def test_reconstruction_lists_every_model_direction_and_estimator(built, toy_corpus):
    results = open_results(built("toy-small-map", toy_corpus, [LatentSettings(factors=3, grid=4)]))
    table = read(results, "reconstruction")
    assert list(table)[:6] == ["speaker", "model", "direction", "estimator", "squared", "max"]
    assert set(table.model) == {"fa", "pca", "gtm"}
    assert set(table.direction) == {"acoustics-to-epg", "epg-to-acoustics"}
    stored = results.speakers["mtoy0"].latent.reconstruction
    np.testing.assert_allclose(table.squared, [row.squared for row in stored], rtol=1e-6)


@pytest.mark.parametrize("name", ["frames", "modes", "tokens"])
def test_one_utterance_is_a_slice_of_the_whole(results, name):
    whole = read(results, name, speaker="s1").query("utterance == '030'").reset_index(drop=True)
    pd.testing.assert_frame_equal(read(results, name, speaker="s1", utterance=29), whole)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("frame", {}, "Choose from frames"),
        ("frames", {"speaker": "s3"}, "Choose from s1, s2"),
        ("frames", {"analysis": "paper"}, "--analysis paper"),
        ("frames", {"analysis": "latent"}, "`default` or `paper`"),
        ("tokens", {"speaker": "s2"}, "phone labels"),
        ("reconstruction", {}, "--analysis latent"),
    ],
)
def test_missing_data_is_refused_before_any_row(results, name, options, words):
    with pytest.raises(PolytractError, match=words):
        export_table(results, name, **options)


@pytest.mark.parametrize("name", ["frames", "modes", "phones", "tokens"])
def test_the_manual_describes_every_column(results, name):
    manual = (Path(__file__).parents[2] / "docs" / "exports.md").read_text(encoding="utf-8")
    assert set(next(export_table(results, name))) <= set(re.findall(r"`(\w+)`", manual))


def test_the_command_says_who_is_left_out(known_results, tmp_path):
    done = polytract("export", known_results, "phones", tmp_path / "phones.csv")
    assert done.returncode == 0 and "Left out: s2" in done.stderr
    assert len(pd.read_csv(tmp_path / "phones.csv")) == 27


def test_the_command_does_not_overwrite_the_results(known_results):
    done = polytract("export", known_results, "phones", known_results / "polytract.json")
    assert done.returncode == 1 and "belongs to the results" in done.stderr
    assert open_results(known_results).speakers


def test_exports_load_no_heavy_package():
    script = (
        "import sys, analysis.store.tables, analysis.store.textgrid, analysis.store.methods; "
        "print(*{'numba', 'scipy', 'sklearn', 'librosa', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


def test_praat_reads_the_textgrid(results, tmp_path):
    praat = shutil.which("praat") or pytest.skip("needs Praat")
    speaker = results.speakers["s1"]
    frames, tip = speaker.frames, speaker.analysis("default").coils["TT"]
    (tmp_path / "a.TextGrid").write_text(textgrid_text(speaker, "default", 1), encoding="utf-8")
    (tmp_path / "read.praat").write_text(
        """Read from file: "a.TextGrid"
        for frame from 0 to 119
            for tier to 8
                interval = Get interval at time: tier, frame / 100 + 0.004
                label$ = Get label of interval: tier, interval
                appendInfo: label$, "|"
            endfor
            appendInfoLine: ""
        endfor
        """
    )
    command = [praat, "--no-pref-files", "--utf8", "--run", tmp_path / "read.praat"]
    lines = subprocess.check_output(command, encoding="utf-8").splitlines()
    assert len(lines) == 120
    for frame, line in enumerate(lines, start=120):
        label, ipa, _, _, modes, entropy, *_ = line.split("|")
        phone, row = frames.phones[frames.tokens.phone[frame // 12]], frames.speech[:frame].sum()
        assert (label, ipa) == (phone.label, phone.ipa)
        expected = (str(tip.n_modes[row]), f"{tip.entropy[row]:.3f}")
        assert (modes, entropy) == (expected if frames.speech[frame] else ("", ""))


def test_a_textgrid_without_labels_has_only_the_coils_tiers(results):
    names = re.findall(r'name = "(.*)"', textgrid_text(results.speakers["s2"], "default", 0))
    assert names == [
        f"{coil}_{tier}" for coil in ("LL", "TT", "TD") for tier in ("modes", "entropy")
    ]
