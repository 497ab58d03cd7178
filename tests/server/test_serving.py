"""The real commands, on real servers."""

import os
import shlex
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from tests.support.processes import (
    POLYTRACT,
    ROOT,
    SCRIPTS,
    polytract,
    running,
    serving,
    wait_until,
)
from tests.support.site import Site, audio_path, open_page, page_version

_, _gunicorn, *_options = shlex.split((ROOT / "Procfile").read_text())
PROCFILE = [SCRIPTS / _gunicorn, *_options]
ON_WINDOWS = """
import sys
from types import SimpleNamespace
from app import cli
from app.server import running
running.sys = SimpleNamespace(platform="win32")
cli.main()
"""
# Ends the process just before it would bind, so that these tests never open a port at all.
NO_BINDING = """
import os, sys
def stop(event, arguments):
    if event == "socket.bind" and arguments[1][1]:
        print("would bind", arguments[1][0], flush=True)
        os._exit(0)
sys.addaudithook(stop)
"""


@pytest.fixture
def start_without_binding(toy_results, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_BINDING)

    def start(command, **settings):
        settings = {"PYTHONPATH": str(tmp_path), "POLYTRACT_RESULTS": str(toy_results)} | settings
        return subprocess.run(
            command, env=os.environ | settings, capture_output=True, text=True, timeout=120
        )

    return start


def assert_refused(ended, message):
    assert ended.returncode == 1
    assert message in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        (["--bind", "127.0.0.1:8050", "--bind", "[::]:8050"], {}),
        ([], {"GUNICORN_CMD_ARGS": "--bind :8050"}),
        ([], {"POLYTRACT_HOST": "0.0.0.0"}),
    ],
)
def test_the_procfile_refuses_to_listen_beyond_loopback(start_without_binding, options, settings):
    assert_refused(start_without_binding([*PROCFILE, *options], **settings), "POLYTRACT_PASSWORD")


def test_serve_listens_beyond_loopback_only_with_a_password(start_without_binding, toy_results):
    command = [POLYTRACT, "serve", toy_results, "--host", "0.0.0.0", "--no-browser"]
    assert_refused(start_without_binding(command), "POLYTRACT_PASSWORD")
    assert start_without_binding(command, POLYTRACT_PASSWORD="x").stdout == "would bind 0.0.0.0\n"


def test_the_procfile_listens_beyond_loopback_behind_a_proxy(start_without_binding):
    ended = start_without_binding(PROCFILE, POLYTRACT_HOST="0.0.0.0", POLYTRACT_PROXY_AUTH="1")
    assert ended.stdout == "would bind 0.0.0.0\n"


def test_both_routes_explain_results_they_cannot_read(start_without_binding, tmp_path):
    (tmp_path / "polytract.json").write_text('{"format": 2}')
    for command in PROCFILE, [POLYTRACT, "serve", tmp_path]:
        ended = start_without_binding(command, POLYTRACT_RESULTS=str(tmp_path))
        assert_refused(ended, "Upgrade Polytract")


def test_a_port_in_use_is_explained(toy_results):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ended = polytract("serve", toy_results, "--port", taken.getsockname()[1], "--no-browser")
    assert_refused(ended, "--port")


@pytest.mark.parametrize("route", ["serve", "procfile", "windows"])
def test_every_route_starts_the_same_app(toy_results, client, route):
    command, software = {
        "serve": (None, "gunicorn"),
        "procfile": (PROCFILE, "gunicorn"),
        "windows": (
            [sys.executable, "-c", ON_WINDOWS, "serve", toy_results, "--no-browser"],
            "waitress",
        ),
    }[route]
    settings = {"POLYTRACT_PASSWORD": "sesame", "POLYTRACT_PREFIX": "/lab"}
    with serving(toy_results, command=command, **settings) as server, Site(server.url) as site:
        assert site.get("/").status_code == 401
        site.auth = ("", "sesame")
        index = site.get("/")
        assert index.headers["Server"] == software
        assert page_version(index) == page_version(client().get("/"))
        assert site.get(audio_path(index), headers={"Range": "bytes=0-3"}).content == b"RIFF"


def test_serve_opens_a_browser_at_the_address_it_prints(toy_results, tmp_path):
    opened = tmp_path / "opened"
    browser = f"sh -c 'echo $0 > {opened}' %s"
    command = [POLYTRACT, "serve", toy_results, "--port", 0]
    with running(command, BROWSER=browser) as server:
        url = server.wait_for(lambda: opened.exists() and opened.read_text().strip())
        assert url in server.log
        assert Site(url).get("health").text == "ok"


def test_read_only_results_are_served_through_a_lost_worker_and_cache(own_results, tmp_path):
    def state():
        return {path: path.stat().st_mtime_ns for path in [own_results, *own_results.rglob("*")]}

    before = state()
    for path in before:
        path.chmod(0o555)
    cache = tmp_path / "cache"
    with serving(own_results, POLYTRACT_CACHE=cache, POLYTRACT_WORKERS=1) as server:
        version = page_version(Site(server.url).get("/"))
        page = open_page(Site(server.url), "/phones", version)
        assert page.ok
        (worker,) = psutil.Process(server.process.pid).children()
        worker.kill()
        wait_until(lambda: not worker.is_running())
        shutil.rmtree(cache, ignore_errors=True)
        assert open_page(Site(server.url), "/phones", version).content == page.content
    assert state() == before  # root may write whatever the mode, so check that nothing did
    for path in before:
        path.chmod(0o755)


def test_the_server_starts_without_the_numerical_libraries(toy_results):
    script = (
        "import sys, pathlib; from app.commands.serve import configure;"
        "from app.server.factory import create_app;"
        "create_app(configure(pathlib.Path(sys.argv[1]), None, None)).test_client().get('/');"
        "print(*{'librosa', 'numba', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, toy_results]).split() == []
