"""Runs independent tasks on all cores or on a cluster, with progress and resumption."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, TypeVar

import joblib

from analysis.cache import Cache
from analysis.threads import use_one_thread

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]  # stage, tasks done, tasks in all

JOBS_ON_A_CLUSTER = 4
NUMERICAL_PACKAGES = ("numpy", "scipy", "scikit-learn", "numba", "librosa", "soxr", "soundfile")


@cache
def package_versions() -> dict[str, str]:
    return {name: version(name) for name in ("polytract", *NUMERICAL_PACKAGES)}


@cache
def code_digest() -> str:
    """Changes with any code that could change a result, so that nothing stale is reused."""
    digest = hashlib.sha256(repr(package_versions()).encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


_this_thread = threading.local()


def _run_numbered(
    index: int, function: Callable[..., Result], arguments: tuple[Any, ...]
) -> tuple[int, Result]:
    # Once for each thread, since finding the libraries can take longer than a task.
    if not hasattr(_this_thread, "limited"):
        use_one_thread()
        _this_thread.limited = True
    return index, function(*arguments)


def _task_keys(function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> list[str]:
    # Tasks share their largest arguments, so each is hashed once.
    arguments = {id(each): each for task in tasks for each in task}
    digests = {key: joblib.hash(each, coerce_mmap=True) for key, each in arguments.items()}
    return [
        joblib.hash((code_digest(), function, " ".join(digests[id(each)] for each in task)))
        for task in tasks
    ]


@contextmanager
def meanwhile(job: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Runs `job` on the cores that the block leaves idle. Gives a function that awaits it."""
    with ThreadPool(1) as pool:
        yield pool.apply_async(job).get


@dataclass(frozen=True)
class Work:
    """Tasks run in threads, so their inner loops must release the GIL (BLAS, or numba's nogil)."""

    progress: Progress | None = None
    cache: Cache | None = None
    backend: str | joblib.ParallelBackendBase = "threading"
    prefix: str = ""

    def map(
        self,
        stage: str,
        function: Callable[..., Result],
        tasks: Sequence[tuple[Any, ...]],
        *,
        keep: bool = False,
        local: bool = False,
    ) -> list[Result]:
        """`function(*task)` for each task, in order.

        `keep` caches each result, so that an interrupted build resumes after it. `local` keeps
        tasks off the cluster: those that touch this machine's files, or are not worth sending.
        """
        use_one_thread()
        results: dict[int, Result] = {}
        store = self.cache if keep else None
        keys: list[str] = []
        if store is not None:
            keys = _task_keys(function, tasks)
            found = ((index, store.get(key)) for index, key in enumerate(keys))
            results = {index: result for index, result in found if result is not None}
        self._report(stage, len(results), len(tasks))
        pending = [
            joblib.delayed(_run_numbered)(index, function, task)
            for index, task in enumerate(tasks)
            if index not in results
        ]
        parallel = joblib.Parallel(
            n_jobs=-1,
            backend="threading" if local else self.backend,
            return_as="generator_unordered",
            batch_size=1,
        )
        for index, result in parallel(pending):
            results[index] = result
            if store is not None:
                store.set(keys[index], result)
            self._report(stage, len(results), len(tasks))
        return [results[index] for index in range(len(tasks))]

    def named(self, name: str) -> "Work":
        """The same workers, with `name` before each stage in the progress."""
        return replace(self, prefix=f"{self.prefix}{name}: ")

    def share(self, job: Callable[[Item], None], items: Sequence[Item]) -> None:
        """Run jobs that call `map` themselves: several at once, but only on a cluster.

        One job's tasks keep one machine's cores busy, and a second would double the memory.
        """
        at_once = 1 if self.backend == "threading" else JOBS_ON_A_CLUSTER
        joblib.Parallel(at_once, backend="threading")(map(joblib.delayed(job), items))

    def _report(self, stage: str, done: int, total: int) -> None:
        if self.progress is not None:
            self.progress(self.prefix + stage, done, total)
