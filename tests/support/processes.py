"""Real processes for tests and benchmarks: the command line, and servers on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sys.executable).parent
POLYTRACT = SCRIPTS / "polytract"
PATIENCE_SECONDS = 120


def polytract(*arguments, **options):
    """Runs a command to its end."""
    command = [POLYTRACT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=900, **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.02)
    return found


@dataclass(frozen=True)
class Running:
    process: subprocess.Popen
    log_file: Path
    url: str = ""  # of a server, with no slash at the end

    @property
    def log(self):
        return self.log_file.read_text()

    def wait_for(self, condition, seconds=PATIENCE_SECONDS):
        def met_while_alive():
            assert self.process.poll() is None, self.log
            return condition()

        return wait_until(met_while_alive, seconds)


@contextmanager
def running(command, *, url="", cwd=ROOT, **environment):
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            env=os.environ | {name: str(value) for name, value in environment.items()},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
        try:
            yield Running(process, Path(log.name), url)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
            process.kill()
            process.wait()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(results, *, command=None, **environment):
    """`polytract serve` on gunicorn, or another `command` that reads the same variables."""
    port = environment.pop("PORT", None) or free_port()
    url = f"http://127.0.0.1:{port}{environment.get('POLYTRACT_PREFIX', '')}".rstrip("/")
    command = command or [POLYTRACT, "serve", results, "--no-browser"]
    with running(command, url=url, PORT=port, POLYTRACT_RESULTS=results, **environment) as server:
        server.wait_for(lambda: listens(port))
        yield server
