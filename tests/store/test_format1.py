"""Results of format 1 must open whole in every later release. Never change the archive.

It holds one made-up speaker with labels, EPG, a two-way /t/, every analysis and the sweeps, and
beside the results the tables that the first release exported from them.
"""

import dataclasses
import json
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from analysis.inference import invert, inverting_analyses
from analysis.models.default.types import DefaultModel
from analysis.models.paper_model import PaperModel
from analysis.store import open_results
from analysis.store.csv_text import write_csv
from analysis.store.layout import file_digest
from analysis.store.methods import methods_text
from analysis.store.tables import export_table
from app.registry import PAGES
from app.server.config import ServerConfig
from app.server.factory import create_app
from tests.support.site import open_page, page_version

ARCHIVE = Path(__file__).with_name("format1.tar.xz")
SHA256 = "a4a313e896e28e670fdcbd8c63098aca264385601dfadf4f44d638cb9ea8e299"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    assert file_digest(ARCHIVE) == SHA256
    folder = tmp_path_factory.mktemp("format1")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def results(unpacked):
    return open_results(unpacked / "results")


def assert_whole(stored, opened, folder):
    """Every stored value is in what was opened. A later release may add fields."""
    if isinstance(stored, dict) and "$array" in stored:
        np.testing.assert_array_equal(opened, np.load(folder / f"{stored['$array']}.npy"))
    elif isinstance(stored, dict) and "$steps" in stored:
        steps = np.load(folder / f"{stored['$steps']}.npz")["steps"]
        np.testing.assert_array_equal(np.diff(opened, axis=0, prepend=steps.dtype.type(0)), steps)
    elif isinstance(stored, dict):
        fields = vars(opened) if dataclasses.is_dataclass(opened) else opened
        by_name = {str(name): value for name, value in fields.items()}
        for name, value in stored.items():
            assert_whole(value, by_name[name], folder)
    elif isinstance(stored, list):
        for value, own in zip(stored, opened, strict=True):
            assert_whole(value, own, folder)
    else:
        np.testing.assert_equal(opened, stored)


def test_every_record_opens_whole(unpacked, results):
    speaker = results.speakers["mtoy0"]
    records = {
        ("recordings", "frames"): speaker.frames,
        ("default", "findings"): speaker.analysis("default"),
        ("default", "model"): speaker.record("default", "model", DefaultModel),
        ("paper", "findings"): speaker.analysis("paper"),
        ("paper", "model"): speaker.record("paper", "model", PaperModel),
        ("latent", "findings"): speaker.latent,
        ("sweeps", "findings"): speaker.sweeps,
    }
    assert len(records) == len(list(unpacked.rglob("record.json")))
    for (part, name), opened in records.items():
        folder = speaker.parts[part].folder / name
        assert_whole(json.loads((folder / "record.json").read_bytes()), opened, folder)
    for index, take in enumerate(speaker.frames.takes):
        assert soundfile.info(speaker.audio_path(index)).duration == pytest.approx(take.duration)


@pytest.mark.parametrize("table", ["frames", "modes", "phones", "tokens", "reconstruction"])
def test_its_tables_are_as_first_exported(unpacked, results, table, tmp_path):
    write_csv(tmp_path / "now.csv", export_table(results, table, None, None))
    first = pd.read_csv(unpacked / f"{table}.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "now.csv")[first.columns], first)


def test_its_models_still_hear_the_same(unpacked, results):
    speaker = results.speakers["mtoy0"]
    first = np.load(unpacked / "inverted.npz")
    for analysis in inverting_analyses(speaker):
        inverted = invert(speaker, analysis, speaker.audio_path(0), max_seconds=10)
        assert analysis in methods_text(results, "mtoy0", analysis)
        if analysis in speaker.analyses:
            np.testing.assert_allclose(inverted.coils["TT"].mean, first[analysis], atol=0.05)


def test_every_page_shows_it(results):
    client = create_app(ServerConfig(results.folder)).test_client()
    version = page_version(client.get("/"))
    for page in PAGES:
        shown = open_page(client, f"/{page.slug}", version)
        assert shown.status_code == 200 and "leads nowhere" not in shown.text, page.slug
