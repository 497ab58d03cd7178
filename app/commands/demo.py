"""`polytract demo`: the ordinary `build` and `serve`, on the bundled corpus."""

import subprocess
import sys
from pathlib import Path

from analysis.errors import ResultsError
from analysis.store import open_results
from analysis.store.layout import digest, file_digest
from analysis.work import code_digest
from app.commands.serve import configure
from app.locations import DEMO_CORPUS, demo_results
from app.server.running import serve

ANALYSES = ("default", "paper", "latent")
STAMP = ".demo"


def run(*, host: str | None, port: int | None, browser: bool) -> None:
    config = configure(demo_results(), host, port)
    if not is_current(config.results):
        print("Analysing the demo speaker. This is needed only once.", flush=True)
        _build(config.results)
        (config.results / STAMP).write_text(stamp(config.results))
    serve(config, browser=browser)


def is_current(folder: Path) -> bool:
    """`build` would find this out too, but only after importing the whole analysis."""
    try:
        speakers = open_results(folder).speakers.values()
        intact = all(part.is_intact() for speaker in speakers for part in speaker.parts.values())
        return intact and (folder / STAMP).read_text() == stamp(folder)
    except (OSError, ResultsError):
        return False


def stamp(folder: Path) -> str:
    corpus = [file_digest(path) for path in sorted(DEMO_CORPUS.rglob("*")) if path.is_file()]
    return digest([code_digest(), ANALYSES, corpus, open_results(folder).version])


def _build(folder: Path) -> None:
    # In a process of its own, so that the server inherits neither its memory nor its threads.
    command = [sys.executable, "-P", "-m", "app", "build", str(DEMO_CORPUS), "--out", str(folder)]
    status = subprocess.call([*command, *(f"--analysis={name}" for name in ANALYSES)])
    if status:
        sys.exit(status)
