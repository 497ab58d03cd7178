"""Kills builds at random moments, fills their disk, and starts two at once.

    python -m benchmarks.interruptions [--corpus DIR] [--kills 20] [--small-disk DIR]

Each time, the folder must still hold the earlier results or the finished new ones, and the next
build must give the same results as one that was left alone.
"""

import argparse
import os
import random
import resource
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tests.support.corpora import write_mocha_speaker
from tests.support.processes import POLYTRACT
from tests.support.stored import contents

ROOM_BYTES = 100_000


class Trial:
    """Builds that replace results made with another seed. Each starts with an empty cache."""

    def __init__(self, corpus: Path, scratch: Path) -> None:
        self.corpus = corpus
        self.cache = scratch / "cache"
        self.original = scratch / "original"
        self.start(self.original, seed=0).communicate()
        self.earlier = contents(self.original)
        self.out = self.reset(scratch / "results")
        began = time.monotonic()
        self.start(self.out).communicate()
        self.seconds = time.monotonic() - began
        self.finished = contents(self.out)
        assert self.finished != self.earlier

    def reset(self, out: Path) -> Path:
        for folder in (out, self.cache):
            shutil.rmtree(folder, ignore_errors=True)
        return shutil.copytree(self.original, out)

    def start(self, out: Path, seed: int = 1, **options) -> subprocess.Popen:
        return subprocess.Popen(
            [POLYTRACT, "build", self.corpus, "--out", out, "--seed", str(seed)],
            env=os.environ | {"POLYTRACT_CACHE": str(self.cache)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def finish(self, out: Path) -> None:
        build = self.start(out)
        said, _ = build.communicate()
        assert build.returncode == 0, said
        assert contents(out) == self.finished


def kill_builds(trial: Trial, kills: int) -> None:
    outcomes = Counter()
    rng = random.Random(0)
    while outcomes.total() < kills:
        build = trial.start(trial.reset(trial.out))
        with suppress(subprocess.TimeoutExpired):
            build.communicate(timeout=rng.uniform(0, trial.seconds))
            continue  # it ended before its moment came
        build.kill()
        build.communicate()
        found = contents(trial.out)
        assert found.keys() == trial.earlier.keys()
        assert all(found[key] in (trial.earlier[key], trial.finished[key]) for key in found)
        outcomes["unchanged" if found == trial.earlier else "already published"] += 1
        trial.finish(trial.out)
    print(f"{kills} kills within {trial.seconds:.1f} s: {dict(outcomes)}; each next build finished")


def fill_disk(trial: Trial, disk: Path | None) -> None:
    def limit_files() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM_BYTES, ROOM_BYTES))

    with tempfile.TemporaryDirectory(dir=disk) as folder:
        out, ballast = trial.reset(Path(folder, "results")), Path(folder, "ballast")
        with ballast.open("wb") as file:
            if disk:
                os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - ROOM_BYTES)
        build = trial.start(out, preexec_fn=None if disk else limit_files)
        said, _ = build.communicate()
        assert build.returncode == 1 and "Traceback" not in said, said
        assert contents(out) == trial.earlier
        ballast.unlink()
        trial.finish(out)
    print(f"{'Full disk' if disk else 'File size limit'}: unchanged, and the next build finished")
    print(f"  {said.splitlines()[-1]}")


def build_twice(trial: Trial) -> None:
    out = trial.reset(trial.out)
    builds = [trial.start(out), trial.start(out)]
    said = [build.communicate()[0] for build in builds]
    assert sorted(build.returncode for build in builds) == [0, 1], said
    assert any("Another build" in text for text in said), said
    assert contents(out) == trial.finished
    print("Two builds at once: one was refused, and the other's results are whole")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", type=Path, help="default: a minute of made-up speech")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument(
        "--small-disk",
        type=Path,
        help="a file system that may be FILLED, such as a tmpfs; default: limit the size of files",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = options.corpus or write_mocha_speaker(Path(folder, "corpus"))
        trial = Trial(corpus, Path(folder))
        kill_builds(trial, options.kills)
        fill_disk(trial, options.small_disk)
        build_twice(trial)


if __name__ == "__main__":
    main()
