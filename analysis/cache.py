"""A private local cache for what can be recomputed."""

import os
from pathlib import Path
from typing import Any

import diskcache
from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("POLYTRACT_CACHE") or user_cache_path("polytract"))


class Cache:
    def __init__(self, name: str) -> None:
        folder = cache_folder() / name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._entries = diskcache.Cache(str(folder))

    def get(self, key: str) -> Any:
        """The value, or None."""
        return self._entries.get(key)

    def set(self, key: str, value: object) -> None:
        self._entries.set(key, value)
