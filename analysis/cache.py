"""A private local cache for what can be recomputed. Whatever happens to it, it only misses."""

import logging
import os
import pickle
import shutil
import sqlite3
import sys
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import diskcache
from platformdirs import user_cache_path

# Without memory maps (a write-ahead log has one), a damaged file raises instead of crashing.
SQLITE_SETTINGS = {
    "sqlite_journal_mode": "truncate",
    "sqlite_mmap_size": 0,
    "sqlite_synchronous": 0,
}
BUSY_SECONDS = 2
NOT_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL)
CHECKSUM_BYTES = 4

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("POLYTRACT_CACHE") or user_cache_path("polytract")).absolute()


class Cache:
    def __init__(self, name: str) -> None:
        self._folder = cache_folder() / name
        self._lock = threading.Lock()
        self._entries: diskcache.Cache | None = None
        self._warned = False

    def get(self, key: str) -> Any:
        """The value, or None."""
        return self._attempt(lambda entries: _unseal(key, entries.get(key)))

    def set(self, key: str, value: object) -> None:
        data = pickle.dumps(value, protocol=pickle.HIGHEST_PROTOCOL)
        self._attempt(lambda entries: entries.set(key, data + _checksum(key, data)))

    def _attempt(self, action: Callable[[diskcache.Cache], Any]) -> Any:
        try:
            # Closing ends any transaction that a failure left open, and with it the lock.
            with self._open() as entries:
                return action(entries)
        except Exception as error:  # a damaged database can make diskcache raise anything
            if _is_damage(error):
                self._discard()
            elif not self._warned:
                self._warned = True
                log.warning(
                    "Working without a cache in %s (%s). Set POLYTRACT_CACHE to move it.",
                    self._folder,
                    error,
                )
            return None

    def _open(self) -> diskcache.Cache:
        """Sets the database up on first use, and again once it has been deleted."""
        with self._lock:
            _make_private(self._folder)
            if self._entries is None or not (self._folder / diskcache.core.DBNAME).exists():
                self._entries = diskcache.Cache(str(self._folder), BUSY_SECONDS, **SQLITE_SETTINGS)
            return self._entries

    def _discard(self) -> None:
        with self._lock:
            self._entries = None
            shutil.rmtree(self._folder, ignore_errors=True)


def _make_private(folder: Path) -> None:
    """Entries are unpickled, so whoever can write one can run code as this user."""
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    if sys.platform != "win32":
        user = os.geteuid()
        if folder.lstat().st_uid != user or folder.parent.stat().st_uid not in (user, 0):
            raise PermissionError("it belongs to another user")
    folder.chmod(0o700)


def _is_damage(error: Exception) -> bool:
    """A full, busy or forbidden cache may still hold good entries."""
    passing = getattr(error, "sqlite_errorcode", None) in NOT_DAMAGE
    return not (passing or isinstance(error, OSError | diskcache.Timeout))


def _checksum(key: str, data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(CHECKSUM_BYTES)


def _unseal(key: str, entry: bytes | None) -> Any:
    """A changed byte in an array would unpickle without complaint, hence the checksum."""
    if entry is None:
        return None
    data = memoryview(entry)[:-CHECKSUM_BYTES]
    return pickle.loads(data) if entry[-CHECKSUM_BYTES:] == _checksum(key, data) else None
