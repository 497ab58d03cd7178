"""`polytract demo`, and the wheel that it needs."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from analysis.store import open_results
from app.commands import demo
from app.locations import ASSETS, DEMO_CORPUS
from tests.support.processes import ROOT
from tests.support.site import republish


@pytest.fixture
def run_demo(toy_corpus, toy_results, tmp_path, monkeypatch):
    """Runs the command with stand-ins for `build` and `serve`, and says whether it built."""
    builds = []

    def build(folder):
        builds.append(shutil.copytree(toy_results, folder, dirs_exist_ok=True))

    monkeypatch.setattr(demo, "DEMO_CORPUS", shutil.copytree(toy_corpus, tmp_path / "corpus"))
    monkeypatch.setattr(demo, "demo_results", lambda: tmp_path / "results")
    monkeypatch.setattr(demo, "_build", build)
    monkeypatch.setattr(demo, "serve", lambda config, browser: open_results(config.results))

    def run():
        builds.clear()
        demo.run(host=None, port=None, browser=False)
        return bool(builds)

    return run


def test_the_demo_is_built_again_only_when_something_changed(run_demo, tmp_path, monkeypatch):
    results = tmp_path / "results"
    changes = [
        lambda: None,
        lambda: next((tmp_path / "corpus").rglob("*.lab")).write_text("0 2.4 sil\n"),
        lambda: monkeypatch.setattr(demo, "code_digest", lambda: "upgraded"),
        lambda: next(results.rglob("*.npy")).unlink(),
        lambda: republish(results, "default"),
    ]
    for change in changes:
        change()
        assert (run_demo(), run_demo()) == (True, False)


def test_the_wheel_carries_the_assets_and_the_demo(tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    installed = tmp_path / "installed"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    assert {path.name for path in installed.glob("[!p]*")} == {"analysis", "app"}

    monkeypatch.setenv("POLYTRACT_CACHE", str(tmp_path / "cache"))
    script = "from app.locations import *; print(ASSETS, DEMO_CORPUS, demo_results(), sep='\\n')"
    said = subprocess.check_output([sys.executable, "-c", script], cwd=installed, text=True)
    assets, corpus, results = map(installed.joinpath, said.splitlines())
    for packed, source in (assets, ASSETS), (corpus, DEMO_CORPUS):
        assert packed.is_relative_to(installed)
        assert files_in(packed) == files_in(source) != set()
    assert results.is_relative_to(tmp_path / "cache")


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}
