"""Every link that a page offers leads somewhere, and every other address to an explanation."""

import re
import shutil
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from dash import dcc

from analysis.store import SpeakerResults, Sweep, Sweeps, Verdict
from app.registry import PAGES
from app.search.hits import find
from app.shell import render
from app.view import query_text
from tests.support.site import republish
from tests.support.workbench import csv_rows

NOWHERE = "This link leads nowhere"
STARTS = ("/search", "/overview", "/phones", "/variants", "/checks", "/export")
STATES = ("/checks?section=recordings", "/phones?phones=t,s", "/checks?analysis=paper")


@pytest.mark.parametrize("corpus", ["demo", "sparse", "hostile"])
def test_each_kind_of_link_leads_somewhere(request, corpus):
    app = request.getfixturevalue(corpus)
    kinds = {}
    for start in (
        *STARTS,
        *(state for state in STATES if corpus != "sparse" or "phones" not in state),
    ):
        for link in [] if NOWHERE in app.text(start) else app.links(start):
            split = urlsplit(link.href)
            is_file = split.path.startswith("/data/")
            place = split.path if is_file else split.path.split("/")[1]
            kinds[place, frozenset(dict(parse_qsl(split.query)))] = link.href
    assert len(kinds) > 20
    for href in kinds.values():
        if href.startswith("/data/"):
            with app.get(href) as response:
                assert response.status_code == 200, href
                assert response.headers["Content-Disposition"].startswith("attachment"), href
                assert next(iter(response.response)), href
        else:
            assert NOWHERE not in app.text(href), href


@pytest.mark.parametrize("start", ["/phones?phones=r,s&coils=TT,TB", "/variants", "/checks"])
def test_a_count_leads_to_that_many_results(demo, start):
    counts = [
        (int(match[1].replace(",", "")), link.href)
        for link in demo.links(start)
        if link.href.startswith("/search?")
        and (match := re.fullmatch(r"([\d,]+)( tokens?.*)?", str(link.children)))
    ]
    assert any(count for count, _ in counts)
    for count, href in counts:
        assert len(find(demo.view(href))) == count, href


@pytest.mark.parametrize(
    ("href", "named"),
    [
        ("/nothing", "nothing"),
        ("/search?speaker=nobody", "nobody"),
        ("/search?analysis=best", "best"),
        ("/search?coils=XX", "XX"),
        ("/search?after=zzz", "zzz"),
        ("/search?min=nan", "nan"),
        ("/search?page=0", "page 0"),
        ("/search?page=1e9", "the last is"),
        ("/search?sort=colour", "colour"),
        ("/phones?k=9", "9"),
        ("/phones?beside=speaker:nobody", "nobody"),
        ("/variants?phone=zzz", "zzz"),
        ("/checks?section=recordings&kind=zzz", "zzz"),
        ("/utterance/nobody/x", "nobody"),
        ("/utterance/demo/demo_001?search=phones%3Dt&hit=999999", "the last is"),
        ("/utterance/demo/demo_001?search=phones%3Dzzz&hit=1", "zzz"),
    ],
)
def test_a_bad_address_names_its_fault_and_offers_a_way_on(demo, href, named):
    text = demo.text(href)
    assert NOWHERE in text
    assert named in text
    way_on = next(a for a in demo.links(href) if getattr(a, "className", "") == "button")
    assert NOWHERE not in demo.text(way_on.href)


def test_the_root_leads_to_a_frame_with_two_weighty_modes(demo):
    with demo.server.test_request_context():
        split = urlsplit(render(demo.results, "/")[2]["redirect"])
    params, speaker = dict(parse_qsl(split.query)), demo.results.speakers["demo"]
    frames = speaker.frames
    utterance = [take.name for take in frames.takes].index(split.path.split("/")[-1])
    at = (frames.row_utterance == utterance) & (abs(frames.row_time - float(params["t"])) < 1e-3)
    weights = speaker.analysis("default").coils[params["coil"]].modes.take(at.nonzero()[0]).weights
    assert len(weights) > 1
    assert weights[1] > 0.25


def test_the_marks_qualify_every_page(demo, sparse):
    held_out = demo.results.speakers["demo"].analysis("paper").scores.held_out.values()
    score = f"holds {sum(s.inside_90 for s in held_out) / len(held_out):.0%}"
    for page in PAGES:
        assert "Synthetic" in demo.text(f"/{page.slug}")
        assert "Synthetic" not in sparse.text(f"/{page.slug}")
    for start in STARTS:
        assert f"In-sample · held out, its 90% region {score}" in demo.text(
            f"{start}?analysis=paper"
        )
        assert "In-sample" not in demo.text(start)


def test_without_an_analysis_of_coils_their_pages_are_not_offered(open_app, demo_results, tmp_path):
    folder = shutil.copytree(demo_results, tmp_path / "results")
    republish(folder, "latent")
    app = open_app(folder)
    offered = {link.children for link in app.links("/checks") if isinstance(link.children, str)}
    assert not offered & {"Search", "Overview", "Phones", "Variants"}
    assert {"Checks", "Export"} <= offered
    for start in ("/search", "/overview", "/phones", "/variants"):
        assert "have not been analysed" in app.text(start)
    tested = app.results.speakers["demo"].latent.tested
    for phrase in ("62 EPG contacts", "9 factors", "20×20 grid", f"in {tested:,} samples"):
        assert phrase in app.text("/export")


def test_sweeps_are_plotted_and_saved_once_they_exist(demo, monkeypatch):
    speaker = demo.results.speakers["demo"]
    tables = tuple(speaker.analysis(name).checks.tables for name in speaker.analyses)
    sweep = Sweep(np.array([8, 16]), tables, np.array([1.5, 1.2]), Verdict("pass", "It is level."))
    monkeypatch.setattr(SpeakerResults, "sweeps", Sweeps(sweep, sweep))
    parts = demo.components("/checks?coils=TT")
    (line,) = [part for part in parts if isinstance(part, dcc.Graph)][-1].figure["data"]
    shares = [table.multimodal[table.coils.index("TT")] for table in tables]
    assert (line["x"], line["y"]) == ([8, 16], pytest.approx(np.multiply(100, shares)))
    link = next(link for link in demo.links("/checks") if "/sweeps?" in link.href)
    rows = [row for row in csv_rows(demo.get(link.href).data) if row["coil"] == "TT"]
    assert [float(row["multimodal_share"]) for row in rows] == pytest.approx(2 * shares)


def test_a_lost_utterance_leads_back_to_its_speaker(sparse):
    way_on = next(a for a in sparse.links("/utterance/mtwo0/gone") if "afresh" in a.children)
    assert way_on.href == "/utterance/mtwo0"


def test_labels_with_separators_in_them_survive_an_address(demo):
    labels = ("a,b", "%2C", "x&y=z#", "ʃ +")
    assert demo.view(f"/search?{query_text({'phones': labels})}").items("phones") == labels
