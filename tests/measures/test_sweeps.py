import shutil
from dataclasses import replace

import pytest

from analysis.corpus.opening import open_corpus
from analysis.errors import ResultsError, TooLittleDataError
from analysis.experiments import sweeps
from analysis.experiments.publishing import add_sweeps
from analysis.measures.check_types import SWEEP_CONTEXTS_MS
from analysis.pipeline import build
from analysis.settings import PaperSettings
from analysis.store import open_results
from analysis.work import Work
from tests.measures.synthetic import make_frames


def test_contexts_are_whole_windows():
    assert [sweeps.context_frames(ms) for ms in SWEEP_CONTEXTS_MS] == [3, 5, 7, 9, 11]


@pytest.mark.parametrize(
    ("rates", "outcome"),
    [
        ([0.01, 0.085, 0.088], "pass"),
        ([0.1, 0.1, 0.06], "caution"),
        ([0.01, 0.02, 0.08], "fail"),
        ([0, 0, 0.0001], "untested"),
        ([0.1], "untested"),
    ],
)
def test_a_sweep_is_judged_by_its_end(rates, outcome):
    assert sweeps.judge([32, 64, 128][: len(rates)], rates, "components").outcome == outcome


def test_a_tiny_corpus_is_refused():
    with pytest.raises(TooLittleDataError, match="even 8 components"):
        sweeps.sweep(make_frames(1), PaperSettings(), Work())


def test_a_folder_without_results_is_left_alone(tmp_path):
    with pytest.raises(ResultsError, match="holds no results"):
        add_sweeps(tmp_path, None, Work())
    assert not list(tmp_path.iterdir())


def test_sweeps_match_the_analysis_and_lapse_when_it_changes(
    toy_results, toy_corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr(sweeps, "SWEEP_COMPONENTS", (2, 8, 5000))
    monkeypatch.setattr(sweeps, "SWEEP_CONTEXTS_MS", (45, 125))
    folder = shutil.copytree(toy_results, tmp_path / "results")
    assert open_results(folder).speakers["mtoy0"].sweeps is None
    with pytest.raises(ResultsError, match="Speakers with coils: mtoy0"):
        add_sweeps(folder, "other", Work())
    assert add_sweeps(folder, None, Work()) == ["mtoy0"]

    speaker = open_results(folder).speakers["mtoy0"]
    found, paper = speaker.sweeps, speaker.analysis("paper")
    assert list(found.components.values) == [2, 8]
    built = paper.checks.unique_error.all_frames[-1]
    assert found.components.rmse[1] == found.context.rmse[1] == pytest.approx(built, rel=1e-4)
    assert found.components.rmse[0] > built != pytest.approx(found.context.rmse[0], rel=1e-3)

    build(open_corpus(toy_corpus), folder, [replace(paper.settings, components=2)], Work())
    assert open_results(folder).speakers["mtoy0"].sweeps is None
