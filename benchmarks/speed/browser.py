"""The pages in Chromium, against real gunicorn, timed by the page's own clock."""

from collections.abc import Iterator
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import Page, sync_playwright

from analysis.store import FRAME_RATE, SpeakerResults, open_results
from app.search.hits import SORT_KEYS
from benchmarks.speed.bench import Bench, Figure, at_least, at_most
from tests.support import chromium
from tests.support.processes import serving
from tests.support.workbench import UNDRAWN

OPENED = 40
STEPS = 100
CLICKS = 40
PLAYED = 5
SEARCHES = 60
VISITS = 7

# A message posted while drawing arrives once the browser has rendered what was drawn.
_HELPERS = """
window.rendered = () => new Promise((done) => {
  const channel = new MessageChannel();
  channel.port1.onmessage = done;
  channel.port2.postMessage(null);
});
window.press = (key) =>
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
window.timeUntil = async (act, attribute) => {
  const viewer = document.querySelector(".pv-viewer");
  const before = viewer.getAttribute(attribute);
  const began = performance.now();
  await new Promise((done) => {
    const watcher = new MutationObserver(() => {
      if (viewer.getAttribute(attribute) !== before) done(watcher.disconnect());
    });
    watcher.observe(viewer, { attributeFilter: [attribute] });
    act();
  });
  await rendered();
  return performance.now() - began;
};
"""
_OPEN_PAGE = """async ([href, undrawn]) => {
  const began = performance.now();
  Polytract.go(href);
  do await new Promise(requestAnimationFrame);
  while (document.documentElement.dataset.state !== "ready" || document.querySelector(undrawn));
  await rendered();
  return performance.now() - began;
}"""
_AWAIT_CLICK = """() => void (window.clicked = new Promise((done) => {
  const time = () => done(timeUntil(() => {}, "data-frame"));
  addEventListener("pointerdown", time, { once: true, capture: true });
}))"""
_PLAY = """async () => {
  const viewer = document.querySelector(".pv-viewer");
  const drawn = [];
  press("f");
  const audio = document.querySelector(".pv-audio");
  const watcher = new MutationObserver(async () => {
    const frame = +viewer.dataset.frame;
    await rendered();
    const heard = audio.currentTime;
    if (heard && !audio.paused) drawn.push([performance.now(), frame, heard]);
  });
  watcher.observe(viewer, { attributeFilter: ["data-frame"] });
  await new Promise((done) => audio.addEventListener("ended", done, { once: true }));
  watcher.disconnect();
  return drawn;
}"""


def _high(times: list[float]) -> float:
    return float(np.percentile(times, 95))


def _opening(page: Page, speaker: str, names: list[str]) -> Iterator[Figure]:
    """Each utterance is new to both browser and server."""
    count = min(OPENED, (len(names) - 1) // 2)
    turn = "timeUntil(() => press('ArrowDown'), 'data-utterance')"
    times = [page.evaluate(turn) for _ in range(count)]
    note = f"median {np.median(times):.0f} ms"
    yield at_most("Open an utterance from the list, p95", _high(times), 300, "ms", note)
    follow = "(href) => timeUntil(() => Polytract.go(href), 'data-utterance')"
    times = [page.evaluate(follow, f"/utterance/{speaker}/{name}") for name in names[-count:]]
    note = f"median {np.median(times):.0f} ms"
    yield at_most("Open an utterance by a link, p95", _high(times), 300, "ms", note)


def _stepping(page: Page) -> Iterator[Figure]:
    page.wait_for_load_state("networkidle")
    requests: list[object] = []
    page.on("request", lambda request: requests.append(request))
    keys = (["ArrowLeft"] * 20 + ["ArrowRight"] * 20) * STEPS
    step = "(key) => timeUntil(() => press(key), 'data-frame')"
    times = [page.evaluate(step, key) for key in keys[:STEPS]]
    yield at_most("Step to a frame's contours, p95", _high(times), 50, "ms")
    box = page.locator(".pv-cursor").bounding_box()
    assert box
    times = []
    for share in np.random.default_rng(0).permutation(np.linspace(0.2, 0.95, CLICKS)):
        page.evaluate(_AWAIT_CLICK)
        page.mouse.click(box["x"] + share * box["width"], box["y"] + 10)
        times.append(page.evaluate("clicked"))
    yield at_most("Click to a frame's contours, p95", _high(times), 50, "ms")
    yield at_most("Requests while stepping and clicking", len(requests), 0, "requests")


def _playback(page: Page, coils: int) -> Iterator[Figure]:
    draws, seconds, lags = 0, 0.0, []
    for _ in range(PLAYED):
        page.evaluate("timeUntil(() => press('ArrowUp'), 'data-utterance')")
        clock, frame, heard = np.array(page.evaluate(_PLAY)).T
        draws += np.count_nonzero(np.diff(frame))
        seconds += (clock[-1] - clock[0]) / 1000
        lags.extend(1000 * np.abs(heard - frame / FRAME_RATE))
    yield at_least("Playback, frames drawn", draws / seconds, 55, "a second", f"{coils} coils")
    note = f"against the audio element's clock; worst {max(lags):.0f} ms"
    yield at_most("Playback, picture to audio, p95", _high(lags), 20, "ms", note)


def _open(page: Page, href: str) -> float:
    return float(page.evaluate(_OPEN_PAGE, [href, UNDRAWN]))


def _searches(speaker: SpeakerResults) -> Iterator[str]:
    """From one phone of one coil, to every frame of every speaker in a new order."""
    rng, frames = np.random.default_rng(0), speaker.frames
    labels = [phone.label for phone in frames.phones]
    choices = {
        "unit": ["tokens", "frames"],
        "coils": ["", "", *frames.coils[:2]],
        "phones": ["", "", "[stop]", labels[-1]] if labels else [""],
        "after": ["", "[vowel]"] if labels else [""],
        "modes": ["any", "any", "1"],
        "sort": [sign + key for sign in ("", "-") for key in SORT_KEYS],
        "speakers": ["all"],
    }
    for _ in range(SEARCHES):
        yield "/search?" + urlencode({key: rng.choice(values) for key, values in choices.items()})


def _searching(page: Page, speaker: SpeakerResults) -> Iterator[Figure]:
    times = [_open(page, href) for href in _searches(speaker)]
    note = f"to the drawn table; median {np.median(times):.0f} ms"
    yield at_most("Search the whole corpus, p95", _high(times), 300, "ms", note)


def _pages(page: Page) -> Iterator[Figure]:
    """Each from another page. Only the first with a plot has to load Plotly."""
    links = page.locator("#top nav a").all()
    hrefs = {link.inner_text(): link.get_attribute("href") for link in links}
    hrefs["Checks: recordings"] = "/checks?section=recordings"
    rounds = [[_open(page, href) for href in hrefs.values()] for _ in range(VISITS)]
    for title, (first, *later) in zip(hrefs, np.transpose(rounds), strict=True):
        note = f"the first time {first:,.0f} ms"
        yield Figure(f"Open {title}, median", f"{np.median(later):,.0f} ms", note=note)


def viewer(bench: Bench) -> Iterator[Figure]:
    speaker = next(iter(open_results(bench.results).speakers.values()))
    names = [take.name for take in speaker.frames.takes]
    with (
        serving(bench.results) as server,
        sync_playwright() as playwright,
        chromium.launch(playwright) as browser,
    ):
        page = browser.new_page(viewport=chromium.VIEWPORT)
        page.add_init_script(_HELPERS)
        page.goto(f"{server.url}/utterance/{speaker.name}/{names[0]}")
        page.wait_for_selector(".pv-viewer[data-frame]")
        yield from _opening(page, speaker.name, names)
        yield from _stepping(page)
        yield from _playback(page, len(speaker.frames.coils))
        yield from _searching(page, speaker)
        yield from _pages(page)
