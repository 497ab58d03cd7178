"""`build --scheduler`, on a real Dask scheduler and two workers on loopback."""

import os
import signal
import sys
from contextlib import ExitStack, contextmanager

import pytest

from analysis import cluster
from analysis.cluster import ClusterError, dask_backend
from analysis.errors import TooLittleDataError
from analysis.work import Work
from tests.support.processes import (
    ROOT,
    SCRIPTS,
    free_port,
    listens,
    polytract,
    running,
)
from tests.support.stored import contents

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# Makes a worker note each task that it starts and, if asked, die in the middle of one.
WATCHER = """
import os, signal
from distributed import WorkerPlugin

class Watcher(WorkerPlugin):
    started = 0

    def transition(self, key, start, finish, **details):
        if finish == "executing":
            self.started += 1
            print("started a task", flush=True)
            if str(self.started) == os.environ["DIE_AT"]:
                os.kill(os.getpid(), signal.SIGKILL)

async def dask_setup(worker):
    await worker.plugin_add(Watcher())
"""


@contextmanager
def dask_cluster(folder, *die_at, **settings):
    """Yields the address, the scheduler, and one worker for each of `die_at`."""
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    (folder / "watcher.py").write_text(WATCHER)
    with ExitStack() as stack:

        def start(*arguments, **more):
            command = [SCRIPTS / "dask", *arguments, *LOOPBACK]
            return stack.enter_context(running(command, cwd=folder, PYTHONPATH=ROOT, **more))

        scheduler = start("scheduler", "--port", port, **settings)
        options = ["--nthreads", 1, "--no-nanny", "--preload", "watcher.py"]
        workers = [start("worker", address, *options, DIE_AT=count) for count in die_at]
        scheduler.wait_for(lambda: listens(port))
        for worker in workers:
            worker.wait_for(lambda worker=worker: "Registered to" in worker.log)
        yield address, scheduler, workers


def refuse():
    raise TooLittleDataError("too few frames")


def test_a_cluster_gives_the_same_results_also_when_a_worker_is_killed(
    toy_corpus, toy_results, tmp_path, monkeypatch
):
    monkeypatch.setenv("POLYTRACT_CACHE", str(tmp_path / "cache"))
    with dask_cluster(tmp_path, 3, "never") as (address, _, (doomed, survivor)):
        built = polytract("build", toy_corpus, "--out", tmp_path / "out", "--scheduler", address)
        assert built.returncode == 0, built.stderr
        assert doomed.process.poll() == -signal.SIGKILL
        assert survivor.log.count("started a task") > 7
    local = {key: value for key, value in contents(toy_results).items() if key[1] != "paper"}
    assert contents(tmp_path / "out") == local


def test_what_goes_wrong_on_a_cluster_is_explained(tmp_path, monkeypatch):
    settings = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": 0}
    with (
        dask_cluster(tmp_path, "never", **settings) as (address, scheduler, (worker,)),
        dask_backend(address) as backend,
    ):
        work = Work(backend=backend)
        assert work.map("remote", os.getpid, [(), ()]) == [worker.process.pid] * 2
        assert work.map("local", os.getpid, [()], local=True) == [os.getpid()]
        with pytest.raises(TooLittleDataError, match="too few frames"):
            work.map("refusing", refuse, [()])
        with monkeypatch.context() as patch, pytest.raises(ClusterError, match="other code"):
            patch.setattr(cluster, "code_digest", lambda: "older")
            work.map("mismatched", os.getpid, [()])
        with pytest.raises(ClusterError, match="memory"):
            work.map("fatal", os.kill, [(worker.process.pid, signal.SIGKILL)])
        scheduler.process.kill()
        with pytest.raises(ClusterError, match="scheduler has gone"):
            work.map("orphaned", os.getpid, [()])


def test_an_absent_scheduler_is_explained(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(ClusterError, match=address), dask_backend(address):
        pass


def test_a_missing_extra_is_explained(toy_corpus, tmp_path):
    script = "import sys; sys.modules['distributed'] = None; from app.cli import main; main()"
    arguments = ["build", toy_corpus, "--out", tmp_path, "--scheduler", "tcp://127.0.0.1:1"]
    with running([sys.executable, "-c", script, *arguments]) as build:
        assert build.process.wait(120) == 1
        assert "[cluster]" in build.log and "Traceback" not in build.log
