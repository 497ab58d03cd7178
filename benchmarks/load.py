"""Many users browse one server on loopback, and one of its workers is killed.

    python -m benchmarks.load RESULTS [--users 30] [--seconds 300]

Chromium first tours the app while its requests are recorded. Simulated users then replay those
steps, 1 to 5 s apart, with utterances and search thresholds of their own, against a new server with
an empty cache. Half of their steps open an utterance.
"""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import psutil
import requests
import urllib3
from playwright.sync_api import Page, sync_playwright

from analysis.store import SpeakerResults, open_results
from tests.support import chromium
from tests.support.processes import serving, wait_until
from tests.support.site import Site

TARGET_SECONDS = 0.5
ALLOWED_GROWTH = 1.1  # of a worker's memory, from the middle fifth of the run to the last
LINKS_PER_PAGE = 4
STEPS_PER_VISIT = 50  # after which a user comes back with an empty browser cache
THRESHOLD = "0.123456"  # recorded in a search, and replaced by each user's own


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]
    body: str


@dataclass(frozen=True)
class Step:
    """What the browser asked for after one click."""

    kind: str
    requests: list[Request]

    def swapping(self, old: str, new: str) -> "Step":
        swapped = [
            replace(each, path=each.path.replace(old, new), body=each.body.replace(old, new))
            for each in self.requests
        ]
        return Step(self.kind, swapped)


@dataclass(frozen=True)
class Tour:
    utterances: list[str]  # the second is the one in `opening`
    arrival: Step
    opening: Step
    search: Step
    others: list[Step]

    def choose(self, rng: random.Random) -> Step:
        draw = rng.random()
        if draw < 0.5:
            return self.opening.swapping(self.utterances[1], rng.choice(self.utterances))
        if draw < 0.65:
            return self.search.swapping(THRESHOLD, f"{rng.uniform(-2, 1):.3f}")
        return rng.choice(self.others)


@dataclass(frozen=True)
class Answer:
    start: float
    end: float
    failure: str  # empty for a good answer


def record(page: Page, url: str, speaker: SpeakerResults) -> Tour:
    asked, pending = [], set()
    page.on("request", lambda request: (asked.append(request), pending.add(request)))
    for event in ("requestfinished", "requestfailed"):
        page.on(event, lambda request: pending.discard(request))

    def settle(kind: str) -> Step:
        count = -1
        while pending or count != len(asked):
            count = len(asked)
            page.wait_for_timeout(1000)
        made = [
            Request(each.method, each.url.removeprefix(url), each.headers, each.post_data or "")
            for each in asked
            if each.url.startswith(url)
        ]
        asked.clear()
        assert made, f"the browser asked for nothing at {page.url}"
        return Step(kind, made)

    def go(href: str, kind: str = "") -> Step:
        page.evaluate("href => Polytract.go(href)", href)
        return settle(kind or href.split("?")[0].split("/")[1])

    def links(within: str) -> list[str]:
        anchors = page.locator(f"{within} a[href^='/']:not([href^='/data/'])")
        return sorted(set(anchors.evaluate_all("all => all.map(a => a.getAttribute('href'))")))

    page.goto(url)
    page.wait_for_url("**/utterance/**")
    arrival = settle("first visit")
    rng, others = random.Random(0), []
    for href in links("#top nav"):
        others.append(go(href))
        found = links("#page")
        others.extend(map(go, rng.sample(found, min(LINKS_PER_PAGE, len(found)))))
    search = go(f"/search?unit=frames&min={THRESHOLD}")
    names = [take.name for take in speaker.frames.takes]
    return Tour(names, arrival, go(f"/utterance/{speaker.name}/{names[1]}"), search, others)


def replay(step: Step, url: str, kept: set[str]) -> Iterator[Answer]:
    with Site(url) as site:
        for request in step.requests:
            if request.path in kept:
                continue
            start, failure = time.monotonic(), ""
            headers = request.headers | {"accept-encoding": "gzip, deflate, br, zstd"}
            try:
                response = site.request(
                    request.method, request.path, data=request.body, headers=headers, stream=True
                )
                response.raw.read()  # left compressed, to spare the cores that the server needs
                response.raise_for_status()
                if "max-age" in response.headers["Cache-Control"]:
                    kept.add(request.path)
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                failure = f"{request.path}: {error}"
            yield Answer(start, time.monotonic(), failure)


def browse(tour: Tour, url: str, seed: int, until: float) -> list[tuple[str, list[Answer]]]:
    rng, steps, kept = random.Random(seed), [], set()
    time.sleep(rng.uniform(0, 10))
    while time.monotonic() < until:
        arriving = len(steps) % STEPS_PER_VISIT == 0
        if arriving:
            kept.clear()
        step = tour.arrival if arriving else tour.choose(rng)
        steps.append((step.kind, list(replay(step, url, kept))))
        time.sleep(rng.uniform(1, 5))
    return steps


def own_megabytes(worker: psutil.Process) -> float:
    """Without the memory-mapped results, which the system may drop at any time."""
    memory = worker.memory_info()
    return (memory.rss - getattr(memory, "shared", 0)) / 1e6


def watch(master: psutil.Process, seconds: int) -> tuple[list[float], float, float]:
    """Kills one worker halfway. Returns the other's memory by second, and when the first died."""
    wait_until(lambda: len(master.children()) == 2)
    doomed, survivor = master.children()
    memory = []
    for second in range(seconds):
        time.sleep(1)
        memory.append(own_megabytes(survivor))
        if second == seconds // 2:
            killed = time.monotonic()
            doomed.kill()
            wait_until(lambda: not doomed.is_running())
            dead = time.monotonic()
    assert len(master.children()) == 2, "the worker was not replaced"
    return memory, killed, dead


def report_times(name: str, seconds: list[float]) -> float:
    median, high, worst = np.percentile(seconds, [50, 95, 100])
    print(
        f"{name:<20}{len(seconds):>7}" + "".join(f"{1000 * s:>9.0f}" for s in (median, high, worst))
    )
    return high


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=lambda path: Path(path).absolute())
    parser.add_argument("--users", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=300)
    options = parser.parse_args()
    speaker = next(iter(open_results(options.results).speakers.values()))

    with tempfile.TemporaryDirectory() as caches:
        with (
            serving(options.results, POLYTRACT_CACHE=Path(caches, "tour")) as server,
            sync_playwright() as playwright,
            chromium.launch(playwright) as browser,
        ):
            tour = record(browser.new_page(viewport=chromium.VIEWPORT), server.url, speaker)
        with (
            serving(options.results, POLYTRACT_CACHE=Path(caches, "load")) as server,
            ThreadPoolExecutor(options.users) as pool,
        ):
            until = time.monotonic() + options.seconds
            users = [pool.submit(browse, tour, server.url, n, until) for n in range(options.users)]
            memory, killed, dead = watch(psutil.Process(server.process.pid), options.seconds)
            steps = [step for user in users for step in user.result()]

    answers = [answer for _, step in steps for answer in step]
    print(f"{'ms':<20}{'count':>7}{'median':>9}{'95%':>9}{'worst':>9}")
    per_request = report_times("every request", [a.end - a.start for a in answers])
    waits = [(kind, step[-1].end - step[0].start) for kind, step in steps if step]
    per_step = report_times("every step", [wait for _, wait in waits])
    for kind in sorted({kind for kind, _ in waits}):
        report_times(f"  {kind}", [wait for each, wait in waits if each == kind])

    failed = [answer for answer in answers if answer.failure]
    errors = [answer.failure for answer in failed if answer.end < killed or answer.start > dead]
    print(f"Failed in flight on the killed worker: {len(failed) - len(errors)}")
    print(f"Other errors: {len(errors)}", *errors[:5], sep="\n  ")
    fifths = [np.median(part) for part in np.array_split(memory, 5)]
    print("A worker's memory in each fifth of the run, MB:", *(f"{mb:.0f}" for mb in fifths))
    quick = max(per_request, per_step) < TARGET_SECONDS
    if errors or not quick or fifths[4] > ALLOWED_GROWTH * fifths[2]:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
