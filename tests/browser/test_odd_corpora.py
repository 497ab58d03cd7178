"""The corpus-level pages on two speakers with awkward names, and on speakers without labels."""

from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from analysis.store import open_results
from tests.support.processes import serving
from tests.support.workbench import (
    HOSTILE_LABELS,
    HOSTILE_SPEAKERS,
    MARKUP,
    build_hostile,
    cells,
    choose,
    control,
    csv_rows,
    follow,
    go_to,
    panel,
    saved,
    traces,
    visit,
)


@pytest.fixture(scope="module")
def hostile_results(made_once, built):
    return build_hostile(made_once, built)


@pytest.fixture(scope="module")
def hostile_site(hostile_results):
    """Under a sub-path, which every link must keep to."""
    with serving(hostile_results, POLYTRACT_PREFIX="/lab/") as server:
        yield server.url
        assert "Traceback" not in server.log, server.log


def test_two_speakers_stand_side_by_side(page, hostile_site, hostile_results):
    visit(page, f"{hostile_site}/phones?coils=TT&plot=rank")
    choose(page, "Beside", HOSTILE_SPEAKERS[1])
    ranges = []
    for name, speaker in open_results(hostile_results).speakers.items():
        side, frames = panel(page, f"{name} · default"), speaker.frames
        points, labels = traces(side)[-1], [phone.label for phone in frames.phones]
        phones = [labels.index(unquote(data[1])) for data in points["customdata"]]
        expected = speaker.analysis("default").phones.n_xi[phones, frames.coils.index("TT")]
        assert points["y"] == pytest.approx(expected)
        ranges.append(side.locator(".js-plotly-plot").evaluate("(plot) => plot.layout.yaxis.range"))
    assert ranges[0] == ranges[1]

    visit(page, f"{hostile_site}/variants?phone=t&coil=TT&space=measured")
    choose(page, "Beside", HOSTILE_SPEAKERS[1])
    for name, speaker in open_results(hostile_results).speakers.items():
        frames = speaker.frames
        own = frames.tokens.phone == [phone.label for phone in frames.phones].index("t")
        expected = speaker.analysis("default").tokens.positions[own, frames.coils.index("TT"), 0]
        shown = [x for trace in traces(panel(page, f"{name} · default")) for x in trace["x"]]
        assert sorted(shown) == pytest.approx(np.sort(expected), abs=0.006)


def test_labels_and_names_stay_text(page, hostile_site):
    labels = set(HOSTILE_LABELS.values())
    visit(page, f"{hostile_site}/overview")
    assert labels <= set(panel(page, "mean, in nats").locator(".xtick text").all_text_contents())
    go_to(page, "Phones")
    assert labels <= set(panel(page, "jaw").locator(".textpoint text").all_text_contents())

    go_to(page, "Variants")
    choose(page, "Phone", "%{x}<b>b</b>")
    cloud = panel(page, "%{x}<b>b</b> ·")
    expect(cloud.locator(".xtitle")).to_contain_text("/%{x}<b>b</b>/")
    cloud.locator(".scatterlayer .point").first.hover(force=True)
    expect(cloud.locator(".hovertext")).to_contain_text("%{x}<b>b</b>")
    expect(cloud.locator(".hovertext")).to_contain_text(HOSTILE_SPEAKERS[0])
    name, svg = saved(page, cloud.get_by_text("SVG"))
    caption = f"Tokens of /%{{x}}<b>b</b>/ · {HOSTILE_SPEAKERS[0]} · analysis default"
    assert caption in "".join(ElementTree.fromstring(svg).itertext())
    assert name.startswith("m_i_one_1-default-tokens-_x_b_b_b_")

    go_to(page, "Search")
    for label in (MARKUP, "=1+1", "a%2C&c#"):
        choose(page, "Phones", label)
    assert {row[3] for row in cells(page.locator("#results"))} <= labels
    name, content = saved(page, page.get_by_role("link", name="CSV").first)
    assert name == "m_i_one_1-default-results.csv"
    assert {row["phone"] for row in csv_rows(content)} == {MARKUP, "'=1+1", "a%2C&c#"}
    follow(page, page.locator("#results tbody tr").first)
    expect(page.locator("#walk")).to_contain_text("Result 1 of")
    expect(page.locator("#shell :is(img[src=x], i)")).to_have_count(0)


def test_without_labels_no_control_is_dead(page, sparse_site, sparse_results):
    speakers = open_results(sparse_results).speakers
    visit(page, f"{sparse_site}/search")
    assert not {"Phones", "Variants"} & set(page.locator("#top nav a").all_text_contents())
    for label in ("Phones", "Find", "Followed by"):
        expect(control(page, label)).to_have_count(0)
    assert "V" not in control(page, "Coils").locator("a").all_text_contents()
    choose(page, "Coils", "TT")
    choose(page, "Speakers", "all")
    total = sum(len(speaker.frames.speech_frames) for speaker in speakers.values())
    expect(page.locator("#count")).to_have_text(f"{total:,} frames")

    choose(page, "Speaker", "mtwo0")
    go_to(page, "Overview")
    frames, tip = speakers["mtwo0"].frames, speakers["mtwo0"].analysis("default").coils["TT"]
    first = traces(panel(page, "by utterance").first)[0]["z"][0][0]
    assert first == pytest.approx(tip.entropy[frames.row_utterance == 0].mean(), abs=1e-4)
    go_to(page, "Export")
    expect(page.locator("#tables tr", has_text="nf and nΞ")).to_contain_text("phone labels")
    visit(page, f"{sparse_site}/phones")
    expect(page.locator(".empty")).to_contain_text("have no labels")
