"""Fixtures for all tests.

Corpora and results are made once per run and shared: copy one before changing it. With
POLYTRACT_TEST_RESULTS naming a folder, they are kept there and reused by later runs.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from analysis.settings import DefaultSettings, LatentSettings, PaperSettings
from analysis.threads import use_one_thread
from tests.support.corpora import write_mocha_speaker

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

QUICK_PAPER = PaperSettings(components=8, iterations=10)


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """No test sees the developer's cache or server settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if re.fullmatch(r"PORT|POLYTRACT_(?!SHARED|TEST_).*", name):
                patch.delenv(name)
        patch.setenv("POLYTRACT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """An analysis sets this for good, so last digits would depend on which tests ran before."""
    use_one_thread()


@pytest.fixture(scope="session")
def shared():
    folder = os.environ.get("POLYTRACT_SHARED")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the sample recordings: set POLYTRACT_SHARED to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """`made_once(name, make)` is the folder that `make(folder)` filled, for all xdist workers."""
    base = tmp_path_factory.getbasetemp()
    run = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    home = Path(os.environ.get("POLYTRACT_TEST_RESULTS") or run / "made").resolve()
    home.mkdir(parents=True, exist_ok=True)

    def get(name, make):
        folder, draft = home / name, home / f"{name}.draft"
        with FileLock(home / f"{name}.lock"):
            if not folder.exists():
                shutil.rmtree(draft, ignore_errors=True)
                make(draft)
                draft.rename(folder)
        return folder

    return get


@pytest.fixture(scope="session")
def standin(shared, made_once):
    """`standin("--utterances", 40)` is a stand-in corpus made with those options."""

    def make(*options):
        words = list(map(str, options))
        command = [sys.executable, shared / "tools" / "mocha_standin.py"]
        return made_once(
            re.sub(r"[^\w@.]+", "-", " ".join(["standin", *words])),
            lambda folder: subprocess.run([*command, folder, *words], check=True),
        )

    return make


@pytest.fixture(scope="session")
def toy_corpus(made_once):
    """The speaker `mtoy0`: a minute of speech with seven coils, labels and EPG."""
    return made_once("toy-corpus", write_mocha_speaker)


@pytest.fixture(scope="session")
def sparse_corpus(made_once):
    """The speakers `fone0` and `mtwo0`: no labels, no EPG and no velum coil."""

    def write(folder):
        for seed, name in enumerate(["fone0", "mtwo0"]):
            write_mocha_speaker(folder, name, labels=False, epg=False, velum=False, seed=seed)

    return made_once("sparse-corpus", write)


@pytest.fixture(scope="session")
def built(made_once):
    """`built(name, corpus, settings)` is the folder of those results."""

    def get(name, corpus, analyses):
        from analysis.corpus.opening import open_corpus
        from analysis.pipeline import build
        from analysis.work import Work

        return made_once(name, lambda out: build(open_corpus(corpus), out, analyses, Work()))

    return get


@pytest.fixture(scope="session")
def demo_results(built):
    from app.locations import DEMO_CORPUS

    return built("demo", DEMO_CORPUS, [DefaultSettings(), QUICK_PAPER, LatentSettings()])


@pytest.fixture(scope="session")
def toy_results(built, toy_corpus):
    return built("toy", toy_corpus, [DefaultSettings(), QUICK_PAPER])


@pytest.fixture(scope="session")
def sparse_results(built, sparse_corpus):
    return built("sparse", sparse_corpus, [DefaultSettings()])
