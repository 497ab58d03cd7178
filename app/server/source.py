"""Follows a results folder through rebuilds."""

import hashlib
import threading
from functools import cache
from pathlib import Path

from werkzeug.exceptions import Gone

from analysis.store import Results, open_results
from app.locations import ASSETS


class StaleError(Gone):
    description = "The results have changed since this page was opened. Reload it."


class Source:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._results = open_results(folder)

    def current(self) -> Results:
        """Keeps the open results, and whatever they have loaded, until the folder changes."""
        with self._lock:
            found = open_results(self._folder)
            if found.version != self._results.version:
                self._results = found
            return self._results


def version_of(results: Results) -> str:
    return f"{results.version}-{code_version()}"


@cache
def code_version() -> str:
    """An upgrade must not meet views that a browser or the cache kept from older code."""
    root = Path(__file__).parents[2]
    files = [
        *(root / "app").rglob("*.py"),
        *(root / "analysis").rglob("*.py"),
        *ASSETS.rglob("*.*js"),
    ]
    digest = hashlib.sha256()
    for file in sorted(files):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:8]
