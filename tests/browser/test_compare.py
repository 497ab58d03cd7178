"""Two analyses, or two speakers, side by side."""

import numpy as np
import pytest
from playwright.sync_api import expect

from analysis.store import open_results
from tests.support.viewer import (
    Moment,
    expect_at,
    expect_params,
    exported,
    numbers,
    open_viewer,
    two_way_moment,
)


def test_two_analyses_of_one_sentence(page, demo_site, demo_results):
    moment = two_way_moment(open_results(demo_results).speakers["demo"])
    viewers = open_viewer(page, demo_site + moment.path())
    page.locator(".pv-head").get_by_text("Compare").click()
    expect(viewers).to_have_count(2)
    expect(page.locator(".pv-head .badge")).to_contain_text("held out")

    page.keyboard.press("o")
    page.keyboard.press("ArrowRight")
    later = Moment(moment.speaker, moment.row + 1)
    for viewer, analysis in zip(viewers.all(), ("default", "paper"), strict=True):
        expect_at(viewer, later.name, later.frame)
        shown = numbers(viewer.locator("tr[data-coil=TT] .pv-mode .pv-value"))
        assert shown == pytest.approx(later.modes("TT", analysis).means.ravel(), abs=0.051)

    figure = exported(page, "Midsagittal view as SVG")[1].decode()
    assert "analysis default" in figure
    assert "analysis paper" in figure
    expect_params(page, side="right", t=f"{later.time:.2f}")
    page.reload()
    expect_at(page.locator(".pv-active .pv-viewer"), later.name, later.frame)
    expect(page.locator(".pv-active").get_by_label("analysis")).to_have_value("paper")


def test_two_recordings_are_linked_by_phone(page, demo_site, demo_results):
    frames = open_results(demo_results).speakers["demo"].frames
    # Two sentences that open with the same word share its phones.
    first, second = [i for i, take in enumerate(frames.takes) if take.text.startswith("The ")][:2]
    viewers = open_viewer(page, f"{demo_site}/compare/demo/{frames.takes[first].name}?t=0")
    page.get_by_label("Right utterance").select_option(frames.takes[second].name)
    expect(page.get_by_text("linked by phone")).to_be_visible()

    page.locator(".pv-main").first.locator(".pv-midsagittal").click(position={"x": 5, "y": 5})
    page.keyboard.press("Shift+ArrowRight")
    for viewer, utterance in zip(viewers.all(), (first, second), strict=True):
        token = np.flatnonzero(frames.tokens.utterance == utterance)[1]
        expect(viewer.locator(".pv-side > header .phone")).to_have_text("ð")
        middle = (frames.tokens.start[token] + frames.tokens.end[token]) / 2
        assert int(viewer.get_attribute("data-frame")) == pytest.approx(100 * middle, abs=1.6)


def test_two_speakers_without_labels_are_linked_by_sound(page, sparse_site, sparse_results):
    viewers = open_viewer(page, f"{sparse_site}/compare/fone0/fone0_003?t=1")
    expect(page.get_by_text("linked by sound")).to_be_visible()
    expect(viewers.nth(1)).to_have_attribute("data-utterance", "mtwo0_003")
    for viewer, speaker in zip(
        viewers.all(), open_results(sparse_results).speakers.values(), strict=True
    ):
        frames = speaker.frames
        frame = frames.starts[2] + int(viewer.get_attribute("data-frame"))
        shown = numbers(viewer.locator(".pv-measured .pv-value"))
        assert shown == pytest.approx(frames.positions[frame].ravel(), abs=0.051)

    page.keyboard.press("ArrowDown")
    expect(viewers.nth(1)).to_have_attribute("data-utterance", "mtwo0_004")
