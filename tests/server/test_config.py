import re
from pathlib import Path

import pytest

from app.server import config
from app.server.config import ServerConfig, ServerError, read_config
from tests.support.processes import ROOT

RESULTS = {"POLYTRACT_RESULTS": "/results"}


def test_the_default_is_private():
    found = read_config(RESULTS | {"POLYTRACT_PASSWORD": "", "POLYTRACT_HOST": ""})
    assert (found.host, found.port, found.authenticated) == ("127.0.0.1", 8050, False)


def test_every_variable_is_read():
    found = read_config(
        {
            "POLYTRACT_RESULTS": "results",
            "POLYTRACT_HOST": "[::1]",
            "PORT": "9000",
            "POLYTRACT_PREFIX": "lab/polytract",
            "POLYTRACT_PASSWORD": "sesame",
            "POLYTRACT_PROXY_AUTH": "True",
            "POLYTRACT_HOST_NAMES": "Lab.example, lab",
            "POLYTRACT_WORKERS": "3",
        }
    )
    names = frozenset({"lab.example", "lab"})
    assert found == ServerConfig(
        Path.cwd() / "results", "::1", 9000, "/lab/polytract/", "sesame", True, names, 3
    )
    assert "sesame" not in repr(found)


@pytest.mark.parametrize("off", ["0", "false", "No"])
def test_saying_no_to_the_proxy_is_not_saying_yes(off):
    assert not read_config(RESULTS | {"POLYTRACT_PROXY_AUTH": off}).authenticated


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("POLYTRACT_RESULTS", ""),
        ("PORT", "http"),
        ("PORT", "70000"),
        ("POLYTRACT_WORKERS", "0"),
        ("POLYTRACT_PROXY_AUTH", "nginx"),
        ("POLYTRACT_PREFIX", "https://lab.example/polytract"),
        ("POLYTRACT_PREFIX", "/a/../b"),
    ],
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(ServerError, match=name):
        read_config(RESULTS | {name: value})


def test_every_variable_is_documented():
    names = set(re.findall(r'"(POLYTRACT_\w+|PORT)"', Path(config.__file__).read_text()))
    manual = (ROOT / "docs" / "deployment.md").read_text()
    assert names | {"POLYTRACT_CACHE"} == set(re.findall(r"^\| `([A-Z_]+)`", manual, re.MULTILINE))
