"""New audio and the Latent page, through a running server."""

import io
import statistics
import time
from collections.abc import Iterator
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, build_opener

import numpy as np
import soundfile

from analysis.store import open_results
from app.pages.upload import MAX_SECONDS
from app.server.source import version_of
from benchmarks.speed.bench import Bench, Figure, at_least, at_most, timed
from tests.support.processes import serving

REPEATS = 3
QUESTIONS = 60


def _seconds(url: str, body: bytes | None = None) -> float:
    began = time.perf_counter()
    with build_opener(ProxyHandler({})).open(url, body) as answer:
        answer.read()
    return time.perf_counter() - began


def new_audio(bench: Bench) -> Iterator[Figure]:
    speaker = next(iter(open_results(bench.results).speakers.values()))
    takes = range(min(len(speaker.frames.takes), 60))
    sounds, rates = zip(*(soundfile.read(speaker.audio_path(take)) for take in takes), strict=True)
    with serving(bench.results, POLYTRACT_WORKERS=1) as server:
        for seconds in (3, MAX_SECONDS):
            file = io.BytesIO()
            audio = np.resize(np.concatenate(sounds), seconds * rates[0])
            soundfile.write(file, audio, rates[0], format="WAV")
            url = f"{server.url}/inversion/view"
            first, *warm = (_seconds(url, file.getvalue()) for _ in range(1 + REPEATS))
            speed = seconds / statistics.median(warm)
            yield at_least(
                f"Upload of {seconds} s", speed, 1, "× real time", f"first {first:.1f} s"
            )
    path = bench.scratch / "new.wav"
    path.write_bytes(file.getvalue())
    run = timed("invert", bench.results, path, path.with_suffix(".csv"), "--speaker", speaker.name)
    note = f"start-up included; {run.gigabytes:.2f} GB"
    yield at_least(f"`invert` of {seconds} s", seconds / run.seconds, 1, "× real time", note)


def completion(bench: Bench) -> Iterator[Figure]:
    results, rng = open_results(bench.results), np.random.default_rng(0)
    speaker = next(iter(results.speakers.values()))
    if "latent" not in speaker.parts:
        yield Figure("Completing a frame", "not run", note="needs --results with `latent`")
        return
    take = speaker.frames.takes[0]
    with serving(bench.results, POLYTRACT_WORKERS=1) as server:
        route = f"{server.url}/data/{version_of(results)}/completion"
        address = f"{route}/{quote(speaker.name)}/{quote(take.name)}"
        # With the acoustics off nothing at all is given, which is the slowest question.
        first, *warm = (
            _seconds(f"{address}?{urlencode({'t': rng.uniform(0, take.duration), 'sound': n % 2})}")
            for n in range(1 + QUESTIONS)
        )
    note = f"median {1000 * statistics.median(warm):.0f} ms; first {first:.1f} s"
    yield at_most("Completing a frame, slowest", 1000 * max(warm), 200, "ms", note)
