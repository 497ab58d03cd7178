"""Progress on the terminal, or as plain lines in a log."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars

from analysis.work import Progress
from app.commands.terminal import printable

LOG_EVERY = 10.0  # seconds


class _Stages:
    """Estimates from a stage's mean pace, because one task can take minutes."""

    def __init__(self, bars: Bars) -> None:
        self._bars = bars
        self._running: dict[str, tuple[TaskID, float, int]] = {}
        self._logged = time.monotonic()
        self._lock = threading.Lock()

    def report(self, stage: str, done: int, total: int) -> None:
        stage = printable(stage)
        with self._lock:
            now = time.monotonic()
            if stage not in self._running:
                self._running[stage] = (self._bars.add_task(stage, total=total, left=""), now, done)
            task, began, resumed = self._running[stage]
            if done == total:
                self._bars.remove_task(task)
                del self._running[stage]
                kept = " (kept from an earlier build)" if resumed == total > 0 else ""
                self._print(f"{stage}: done in {now - began:.1f} s{kept}")
                return
            left = "estimating the time remaining"
            if done > resumed:
                seconds = (now - began) * (total - done) / (done - resumed)
                left = f"about {timedelta(seconds=round(seconds))} remaining"
            self._bars.update(task, completed=done, left=left)
            if self._bars.disable and now - max(self._logged, began) > LOG_EVERY:
                self._print(f"{stage}: {done}/{total}, {left}")

    def _print(self, line: str) -> None:
        self._logged = time.monotonic()
        self._bars.console.print(line, markup=False, emoji=False, highlight=False, soft_wrap=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[left]}"),
    )
    with Bars(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        yield _Stages(bars).report
