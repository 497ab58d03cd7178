"""The command line, called as a user calls it."""

import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from analysis.store import open_results
from benchmarks.speed.bench import Bench, Figure, at_most, output_of, timed
from tests.support.processes import POLYTRACT, ROOT, free_port, listens, running

REPEATS = 5
PATIENCE_SECONDS = 900


def _speech_frames(folder: Path) -> int:
    return sum(len(each.frames.speech_frames) for each in open_results(folder).speakers.values())


def _cold_build(bench: Bench, analysis: str, iterations: int) -> Figure:
    build = bench.build(analysis)
    # scikit-learn is timed on one coil of the first speaker, and is linear in the frames.
    unit = bench.iteration_seconds("scikit-learn") * _speech_frames(build.out) / len(bench.joint[0])
    note = (
        f"{build.run.seconds:.0f} s, compilation included; scikit-learn {unit:.1f} s an iteration"
    )
    return at_most(f"Cold `{analysis}` build", build.run.seconds / unit, iterations, "iter.", note)


def default_build(bench: Bench) -> Iterator[Figure]:
    yield _cold_build(bench, "default", 15)
    yield at_most("… peak memory", bench.build("default").run.gigabytes, 2, "GB")


def paper_build(bench: Bench) -> Iterator[Figure]:
    yield _cold_build(bench, "paper", 40)
    yield Figure("… peak memory", f"{bench.build('paper').run.gigabytes:.2f} GB")


def rebuild(bench: Bench) -> Iterator[Figure]:
    build = bench.build("default")
    run = timed("build", bench.corpus, "--out", build.out, environment=build.environment)
    yield at_most("Rebuild with nothing changed", run.seconds, 3, "s")


def scaling(bench: Bench) -> Iterator[Figure]:
    if bench.large is None:
        yield Figure("Ten times the frames", "not run", note="needs --large")
        return
    small, large = bench.build("default"), bench.build("default", bench.large)
    growth = _speech_frames(large.out) / _speech_frames(small.out)
    note = f"{large.run.seconds:.0f} s for {growth:.1f} times the frames"
    ratio = large.run.seconds / small.run.seconds
    yield at_most("Ten times the frames", ratio, round(1.2 * growth, 1), "×", note)
    yield at_most("… peak memory", large.run.gigabytes, 8, "GB")


def _first_answer(command: list[object], **environment: object) -> float:
    """Seconds from starting a server to having its front page."""
    port, began = free_port(), time.perf_counter()
    with running([*command, "--no-browser", "--port", port], **environment) as server:
        server.wait_for(lambda: listens(port), PATIENCE_SECONDS)
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/") as page:
            page.read()
        return time.perf_counter() - began


def start(bench: Bench) -> Iterator[Figure]:
    note = f"median of {REPEATS}"
    seconds = statistics.median(timed("--help").seconds for _ in range(REPEATS))
    yield at_most("`polytract --help`", seconds, 0.3, "s", note)
    command, environment = [POLYTRACT, "serve", bench.results], bench.cold()
    seconds = statistics.median(_first_answer(command, **environment) for _ in range(REPEATS))
    yield at_most("`serve` to its first answer", seconds, 2, "s", note)


def demo(bench: Bench) -> Iterator[Figure]:
    """From a new installation, which leaves the checkout's own demo results alone."""
    site = bench.scratch / "site"
    output_of([sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, ROOT])
    command = [site / "bin" / "polytract", "demo"]
    environment = {**bench.cold(), "PYTHONPATH": site, "cwd": bench.scratch}
    yield at_most("`polytract demo`, first run", _first_answer(command, **environment), 120, "s")
    seconds = statistics.median(_first_answer(command, **environment) for _ in range(REPEATS))
    yield at_most("… later runs", seconds, 3, "s", f"median of {REPEATS}")


def disk(bench: Bench) -> Iterator[Figure]:
    paper = bench.build("paper")
    out = shutil.copytree(paper.out, bench.scratch / "all-analyses")
    analyses = ("--analysis=default", "--analysis=latent")
    timed("build", bench.corpus, "--out", out, *analyses, environment=paper.environment)
    sizes = {
        name: {key: _megabytes(part.folder) for key, part in speaker.parts.items()}
        for name, speaker in open_results(out).speakers.items()
    }
    largest = max(sizes.values(), key=lambda parts: sum(parts.values()))
    note = ", ".join(f"{key} {size:.0f}" for key, size in largest.items())
    yield at_most("Results of one speaker, all analyses", sum(largest.values()), 300, "MB", note)


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
