"""The utterance page in Chromium, against real gunicorn, timed by the page's own clock."""

from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Page, sync_playwright

from analysis.store import FRAME_RATE, open_results
from benchmarks.speed.bench import Bench, Figure, at_least, at_most
from tests.support import chromium
from tests.support.processes import serving

OPENED = 40
STEPS = 100
PLAYED = 5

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
    yield at_most("Requests while stepping", len(requests), 0, "requests")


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
