"""The search, against plain filtering of the exported tables."""

import io

import numpy as np
import pandas as pd
import pytest

from analysis.store.csv_text import csv_chunks
from analysis.store.tables import export_table
from app.search.hits import SORT_KEYS, find, window


def read(content):
    return pd.read_csv(io.BytesIO(content), keep_default_na=False, na_values=[""])


def found(app, query, table="results"):
    (link,) = [a for a in app.links(f"/search?{query}") if f"/search/{table}?" in a.href]
    return read(app.get(link.href).data)


@pytest.fixture(scope="module")
def frames(demo):
    return read(b"".join(csv_chunks(export_table(demo.results, "frames"))))


@pytest.mark.parametrize(
    ("query", "condition"),
    [
        ("modes=several", "n_modes > 1"),
        (
            "modes=1&coils=TT,V&phones=t,s",
            "n_modes == 1 and coil in ['TT', 'V'] and phone in ['t', 's']",
        ),
        ("min=1,5&max=1.6&coils=LL", "1.5 <= entropy <= 1.6 and coil == 'LL'"),
        ("position=outside&coils=TD", "region > 0.9 and coil == 'TD'"),
        ("text=DEMO_007", "utterance == 'demo_007'"),
        ("merged=1&peaks=2", "n_merged == 1 and n_peaks == 2"),
    ],
)
def test_frames_are_those_that_meet_the_conditions(demo, frames, query, condition):
    columns = ["utterance", "time", "phone", "coil", "n_modes", "entropy"]
    expected = frames.query(condition)[columns].reset_index(drop=True)
    assert len(expected)
    pd.testing.assert_frame_equal(found(demo, f"unit=frames&{query}")[columns], expected)


def test_the_counts_add_up_the_results_by_coil_and_by_phone(demo, frames):
    counts = found(demo, "unit=frames&position=outside", "counts")
    for by in ("coil", "phone"):
        own = counts[counts.by == by]
        expected = frames.query("region > 0.9")[by].value_counts()
        assert dict(zip(own["name"], own.results, strict=True)) == expected.to_dict()
        assert own.results.is_monotonic_decreasing


def test_a_token_stands_at_its_most_central_matching_frame(demo):
    speaker = demo.results.speakers["demo"]
    frames, tokens = speaker.frames, speaker.frames.tokens
    entropy = speaker.analysis("default").coils["TT"].entropy
    limit = round(float(np.median(entropy)), 2)
    expected = []
    for token in range(1, len(tokens.phone) - 1):
        before, phone, after = (frames.phones[p] for p in tokens.phone[token - 1 : token + 2])
        if len(set(tokens.utterance[token - 1 : token + 2])) > 1:
            continue
        if (phone.label, after.kind) == ("t", "silence") and before.kind in ("vowel", "diphthong"):
            times = frames.row_time[(frames.row_token == token) & (entropy <= limit)]
            middle = (tokens.start[token] + tokens.end[token]) / 2
            if len(times):
                name = frames.takes[tokens.utterance[token]].name
                expected.append([name, min(times, key=lambda t: abs(t - middle)), len(times)])
    table = found(demo, f"phones=t&before=[vowel]&after=[pause]&coils=TT&max={limit}")
    assert expected
    assert table[["utterance", "time", "frames"]].to_numpy().tolist() == expected


@pytest.mark.parametrize("sort", [sign + key for sign in ("", "-") for key in SORT_KEYS])
def test_any_window_is_a_slice_of_the_whole_order(demo, sort):
    view = demo.view(f"/search?phones=r,s,n&sort={sort}")
    hits = find(view)
    values = hits.values(sort.strip("-"))
    order = pd.Series(values).sort_values(ascending="-" not in sort, kind="stable").index.to_numpy()
    for start in (0, 25, len(hits) // 2, len(hits) - 25, len(hits) - 3):
        shown, expected = window(view, hits, start, start + 25), order[start : start + 25]
        assert shown.row.tolist() == hits.row[expected].tolist()
        assert shown.coil.tolist() == hits.coil[expected].tolist()


def test_all_speakers_are_searched_each_for_the_coils_that_it_has(hostile):
    first, second = hostile.results.speakers
    both = found(hostile, "speakers=all&phones=t&sort=phone").groupby("speaker")["coil"].nunique()
    assert both.to_dict() == {first: 6, second: 7}
    assert set(found(hostile, "speakers=all&coils=V")["speaker"]) == {second}


def test_an_empty_search_says_which_part_found_nothing(demo):
    assert "No speech has this combination" in demo.text("/search?text=xyzzy")
    assert "none meets the conditions" in demo.text("/search?min=99")
