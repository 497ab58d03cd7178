"""What the rows share: the corpus, its builds, and the yardstick of one scikit-learn iteration."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from analysis.corpus.opening import open_corpus
from analysis.mixtures.types import Gaussians
from analysis.models.paper import VARIANCE_FLOOR, standardise, starting_point
from analysis.settings import PaperSettings
from analysis.signals.assemble import speaker_frames
from analysis.signals.features import paper_features
from analysis.signals.types import Frames
from analysis.work import Work
from tests.support.processes import POLYTRACT, ROOT

PAPER = PaperSettings()
FEW = 3  # iterations from which a peer's time is extrapolated
SLOWEST_FRAMES_A_SECOND = 5000  # in one iteration; a slower peer is taken to have hung

# A child's peak memory starts at its parent's, so commands are started by this small process.
_LAUNCHER = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps([seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)]))
"""


@dataclass(frozen=True)
class Figure:
    """One line of the table."""

    work: str
    measured: str
    target: str = ""
    met: bool | None = None
    note: str = ""


def at_least(work: str, value: float, target: float, unit: str, note: str = "") -> Figure:
    return Figure(work, _shown(value, unit), f"≥ {target:,g} {unit}", bool(value >= target), note)


def at_most(work: str, value: float, target: float, unit: str, note: str = "") -> Figure:
    return Figure(work, _shown(value, unit), f"≤ {target:,g} {unit}", bool(value <= target), note)


def _shown(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if abs(value) >= 100 else f"{value:.3g} {unit}"


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float  # peak memory


@dataclass(frozen=True)
class Build:
    out: Path
    environment: dict[str, str]  # leads to the caches that it filled
    run: Run


def use_every_core() -> None:
    """For a peer in this process, where our code has left BLAS with one thread."""
    threadpool_limits(cpu_count())


def output_of(
    command: list[object], environment: dict[str, str] | None = None, seconds: float | None = None
) -> str:
    words, variables = list(map(str, command)), os.environ | (environment or {})
    try:
        done = subprocess.run(
            words, env=variables, cwd=ROOT, capture_output=True, text=True, timeout=seconds
        )
    except subprocess.TimeoutExpired as error:
        raise RuntimeError(f"no answer in {seconds:.0f} s") from error
    if done.returncode:
        raise RuntimeError(f"A command ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def timed(*arguments: object, environment: dict[str, str] | None = None) -> Run:
    """Runs `polytract` with these arguments."""
    command = [sys.executable, "-c", _LAUNCHER, POLYTRACT, *arguments]
    return Run(*json.loads(output_of(command, environment)))


class Bench:
    def __init__(
        self,
        corpus: Path,
        scratch: Path,
        *,
        quick: bool,
        peers: str,
        large: Path | None,
        given_results: Path | None,
    ) -> None:
        self.corpus, self.scratch, self.quick = corpus, scratch, quick
        self.peers, self.large, self._given_results = peers, large, given_results
        self._builds: dict[tuple[Path, str], Build] = {}
        self._fits: dict[tuple[str, int], tuple[float, float]] = {}

    def cold(self) -> dict[str, str]:
        """An environment with nothing cached and nothing compiled, as after installing."""
        home = Path(tempfile.mkdtemp(dir=self.scratch))
        return {"POLYTRACT_CACHE": str(home / "cache"), "NUMBA_CACHE_DIR": str(home / "numba")}

    def build(self, analysis: str, corpus: Path | None = None) -> Build:
        """A cold build of one analysis, made once."""
        key = (corpus or self.corpus, analysis)
        if key not in self._builds:
            out, environment = self.scratch / f"results-{len(self._builds)}", self.cold()
            run = timed(
                "build", key[0], "--out", out, "--analysis", analysis, environment=environment
            )
            self._builds[key] = Build(out, environment, run)
        return self._builds[key]

    @property
    def results(self) -> Path:
        """Results of the corpus to read or serve. They hold `default` at least."""
        return self._given_results or self.build("default").out

    @cached_property
    def frames(self) -> Frames:
        """Of the first speaker."""
        return speaker_frames(open_corpus(self.corpus).speakers[0], Work())

    @cached_property
    def joint(self) -> tuple[np.ndarray, Gaussians]:
        """The paper's joint vectors for the tongue tip, or else the first coil, and a start."""
        coils = self.frames.coils
        positions = self.frames.row_positions[:, coils.index("TT") if "TT" in coils else 0]
        known = np.isfinite(positions).all(axis=1)
        points, _, scale = standardise(paper_features(self.frames)[0][known], positions[known])
        return points, starting_point(points, scale, PAPER.components, PAPER.seed)

    @cached_property
    def _problem(self) -> Path:
        (points, start), path = self.joint, self.scratch / "problem.npz"
        np.savez(path, points=points, floor=VARIANCE_FLOOR, **vars(start))
        return path

    def fit(self, library: str, iterations: int) -> tuple[float, float]:
        """Seconds, and mean log-likelihood, of EM on `joint` in a new process."""
        if (library, iterations) not in self._fits:
            python = sys.executable if library in ("polytract", "scikit-learn") else self.peers
            command = [python, "-m", "benchmarks.speed.fits", library, self._problem, iterations]
            patience = 20 + iterations * len(self.joint[0]) / SLOWEST_FRAMES_A_SECOND
            said = output_of(command, self.cold(), patience)
            self._fits[library, iterations] = tuple(json.loads(said))
        return self._fits[library, iterations]

    def iteration_seconds(self, library: str) -> float:
        """One iteration of a peer in its longest run, without its set-up and compilation."""
        most = max([FEW, *(count for name, count in self._fits if name == library)])
        return (self.fit(library, most)[0] - self.fit(library, 1)[0]) / (most - 1)
