import os
import resource
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from analysis.cache import Cache

LARGE = np.arange(100_000)  # diskcache keeps this in a file of its own


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYTRACT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "views"


def each_file(change):
    def damage(folder):
        for path in [path for path in folder.rglob("*") if path.is_file()]:
            change(path)

    return damage


def flip_middle_byte(path):
    data = bytearray(path.read_bytes())
    if data:
        data[len(data) // 2] ^= 0xFF
        path.write_bytes(data)


DAMAGE = {
    "deleted": lambda folder: shutil.rmtree(folder.parent),
    "emptied": each_file(lambda path: path.unlink()),
    "overwritten": each_file(lambda path: path.write_bytes(b"junk" * 5000)),
    "truncated": each_file(lambda path: os.truncate(path, path.stat().st_size // 2)),
    "cut to nothing": each_file(lambda path: os.truncate(path, 0)),
    "one byte changed": each_file(flip_middle_byte),
}


def test_values_outlive_the_process_that_stored_them(folder):
    Cache("views").set("key", {"a": LARGE})
    np.testing.assert_array_equal(Cache("views").get("key")["a"], LARGE)
    assert Cache("views").get("other") is None


@pytest.mark.parametrize("while_running", [True, False])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_a_miss_and_heals(folder, damage, while_running):
    cache = Cache("views")
    cache.set("key", LARGE)
    DAMAGE[damage](folder)
    if not while_running:
        cache = Cache("views")
    assert cache.get("key") is None
    cache.set("key", LARGE)
    np.testing.assert_array_equal(cache.get("key"), LARGE)
    np.testing.assert_array_equal(Cache("views").get("key"), LARGE)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_deletion_under_busy_threads_never_gives_a_wrong_value(folder):
    caches = [Cache("views"), Cache("views")]

    def use(number):
        if number % 25 == 0:
            shutil.rmtree(folder, ignore_errors=True)
        cache, key = caches[number % 2], number % 7
        cache.set(str(key), key)
        return cache.get(str(key)) in (key, None)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(use, range(200)))
    caches[0].get("0")
    caches[0].set("last", 1)
    assert caches[1].get("last") == 1


def test_a_folder_that_cannot_be_made_is_reported_once(folder, caplog):
    folder.parent.write_text("a file is in the way")
    cache = Cache("views")
    cache.set("key", 1)
    assert cache.get("key") is None
    assert ["POLYTRACT_CACHE" in message for message in caplog.messages] == [True]


def test_a_write_that_finds_no_room_keeps_earlier_entries(folder):
    cache = Cache("views")
    cache.set("small", 1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (LARGE.nbytes // 2, limits[1]))
    try:
        cache.set("large", LARGE)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (cache.get("large"), cache.get("small")) == (None, 1)


def test_an_open_folder_is_made_private(folder):
    folder.mkdir(mode=0o755, parents=True)
    Cache("views").set("key", 1)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_another_users_entries_are_never_unpickled(folder, monkeypatch):
    Cache("views").set("key", 1)
    monkeypatch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1)
    assert Cache("views").get("key") is None
