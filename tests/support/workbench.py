"""Driving the corpus-level pages, and a corpus whose names try to be more than text."""

import csv
import io
import re
from pathlib import Path

from playwright.sync_api import expect

from analysis.settings import DefaultSettings
from tests.support.corpora import write_mocha_speaker

UNDRAWN = ".dash-graph:not(:has(.cartesianlayer .subplot)), .pv-host:empty, [aria-busy=true]"
MARKUP = "<img/src=x/onerror=alert(1)>"
HOSTILE_LABELS = {"p": MARKUP, "k": "%{x}<b>b</b>", "m": "=1+1", "e": "a%2C&c#", "uu": "$x$"}
HOSTILE_SPEAKERS = ("m<i>one #1", "mtwo0")


def build_hostile(made_once, built):
    def write(folder):
        for seed, name in enumerate(HOSTILE_SPEAKERS):
            write_mocha_speaker(folder, name, epg=False, velum=bool(seed), seed=seed)
        for path in folder.rglob("*.lab"):
            rows = [line.split() for line in path.read_text().splitlines()]
            path.write_text("".join(f"{a} {b} {HOSTILE_LABELS.get(p, p)}\n" for a, b, p in rows))

    return built("hostile", made_once("hostile-corpus", write), [DefaultSettings()])


def settle(page):
    """Waits for the page that the address names, and for its figures."""
    page.wait_for_selector("html[data-state=ready]")
    expect(page.locator(UNDRAWN)).to_have_count(0)


def visit(page, address):
    page.goto(address)
    settle(page)


def follow(page, locator):
    locator.click()
    settle(page)


def control(page, label):
    return page.locator(".control", has=page.locator(".label", has_text=re.compile(f"^{label}$")))


def choose(page, label, text):
    """Uses the control with this label as a person would, opening it first if it is a menu."""
    box = control(page, label)
    if box.locator("summary").count():
        box.locator("summary").click()
    follow(page, box.locator("a").filter(has_text=re.compile(f"^{re.escape(text)}$")).first)
    page.keyboard.press("Escape")


def panel(page, title):
    return page.locator(".panel", has=page.locator("> header h2", has_text=title))


def traces(container):
    return container.locator(".js-plotly-plot").evaluate("(plot) => plot.data")


def cells(container):
    return container.locator("tbody tr").evaluate_all(
        "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    )


def saved(page, locator):
    """The name and the content of the file that a click saves."""
    with page.expect_download() as started:
        locator.click()
    return started.value.suggested_filename, Path(started.value.path()).read_bytes()


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def go_to(page, title):
    follow(page, page.locator("#top nav").get_by_role("link", name=title))


def click_point(page, container, x, y):
    """Clicks a figure at a place given in the units of its axes."""
    area = container.locator(".nsewdrag")
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    (left, right), (bottom, top) = container.locator(".js-plotly-plot").evaluate(
        "(plot) => [plot.layout.xaxis.range, plot.layout.yaxis.range]"
    )
    across, down = (x - left) / (right - left), (top - y) / (top - bottom)
    page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
    expect(container.locator(".hovertext")).to_be_visible()
    page.mouse.down()
    page.mouse.up()
