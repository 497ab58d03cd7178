"""Driving the utterance viewer, and finding in the store what it should show."""

import json
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, urlsplit

import numpy as np
from playwright.sync_api import expect

from analysis.store import FRAME_RATE, SpeakerResults
from tests.support.workbench import saved, visit

TIMELINE_GUTTER, TIMELINE_MARGIN = 132, 10


@dataclass(frozen=True)
class Moment:
    """One speech frame of a speaker."""

    speaker: SpeakerResults
    row: int

    @property
    def utterance(self):
        return int(self.speaker.frames.row_utterance[self.row])

    @property
    def name(self):
        return self.speaker.frames.takes[self.utterance].name

    @property
    def time(self):
        return float(self.speaker.frames.row_time[self.row])

    @property
    def frame(self):
        return round(self.time * FRAME_RATE)

    @property
    def span(self):
        """Of its token, in seconds."""
        frames = self.speaker.frames
        token = frames.row_token[self.row]
        return float(frames.tokens.start[token]), float(frames.tokens.end[token])

    def path(self, slug="utterance"):
        parts = "/".join(quote(part, safe="") for part in (self.speaker.name, self.name))
        return f"/{slug}/{parts}?t={self.time:.2f}"

    def modes(self, coil, analysis="default"):
        return self.speaker.analysis(analysis).coils[coil].modes.take(np.array([self.row]))


def two_way_moment(speaker, coil="TT"):
    """The middle of a token, where the coil's two modes are most even."""
    modes, frames = speaker.analysis("default").coils[coil].modes, speaker.frames
    inner = np.roll(frames.row_token, 3) == np.roll(frames.row_token, -3)
    rows = np.flatnonzero((modes.counts == 2) & inner)
    return Moment(speaker, int(rows[modes.weights[modes.offsets[rows] + 1].argmax()]))


def open_viewer(page, address):
    visit(page, address)
    page.wait_for_selector(".pv-viewer[data-frame]")
    return page.locator(".pv-viewer")


def expect_at(viewer, name, frame):
    expect(viewer).to_have_attribute("data-utterance", name)
    expect(viewer).to_have_attribute("data-frame", str(frame))


def click_time(viewer, share):
    """Clicks the waveform, `share` of the way along the time axis."""
    cursor = viewer.locator(".pv-cursor")
    length = cursor.bounding_box()["width"] - TIMELINE_GUTTER - TIMELINE_MARGIN
    cursor.click(position={"x": TIMELINE_GUTTER + share * length, "y": 10})


def expect_params(page, **wanted):
    """Waits until the address has them; None is for one that it must not have."""
    test = "([key, value]) => new URLSearchParams(location.search).get(key) === value"
    page.wait_for_function(f"() => Object.entries({json.dumps(wanted)}).every({test})")


def params(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


def numbers(locator):
    return [float(text.replace("−", "-").rstrip("%")) for text in locator.all_text_contents()]


def exported(page, label):
    """The name and content of the file that the export menu offers as `label`."""
    menu = page.locator(".pv-export")
    if menu.get_attribute("open") is None:
        menu.locator("summary").click()
    return saved(page, menu.get_by_label(label))


def wait_for_sound(page):
    """The length in seconds of the sound that has started to play."""
    started = "() => (a => a && !a.paused && a.currentTime > 0 && a.duration)"
    return page.wait_for_function(f"{started}(document.querySelector('.pv-audio'))").json_value()
