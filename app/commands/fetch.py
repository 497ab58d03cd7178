"""`polytract fetch mocha`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from analysis.corpus.download import MOCHA_ARCHIVES, MOCHA_URL, fetch_speaker
from analysis.corpus.text import read_text
from analysis.errors import CorpusError
from app.commands.terminal import say


def run(folder: Path, speakers: Sequence[str] = (), url: str | None = None) -> None:
    if unknown := set(speakers) - MOCHA_ARCHIVES.keys():
        raise CorpusError(f"MOCHA has no {min(unknown)}. Choose from {', '.join(MOCHA_ARCHIVES)}.")
    for speaker in speakers or MOCHA_ARCHIVES:
        if (folder / speaker).is_dir() and any((folder / speaker).iterdir()):
            say(f"{folder / speaker} is there already. Remove it to download it again.")
        else:
            _fetch_with_bar(speaker, folder, url or MOCHA_URL)
    licences = sorted(path for path in folder.glob("*/*") if path.stem.upper() == "LICENCE")
    say("\nMOCHA-TIMIT is by Alan Wrench, Queen Margaret University College.")
    if licences:
        say(f"Its licence, from {licences[0]}:\n\n{read_text(licences[0]).rstrip()}")
    else:
        say(f"It is for research, education and individual use. Its licence is at {MOCHA_URL}")
    say(f"\nNext: polytract build {shlex.quote(str(folder))} --out results")


def _fetch_with_bar(speaker: str, folder: Path, url: str) -> None:
    columns = (speaker, BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True)) as bar:
        task = bar.add_task(speaker, total=None)
        fetch_speaker(
            speaker, folder, url, lambda done, total: bar.update(task, completed=done, total=total)
        )
