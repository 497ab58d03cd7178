"""No number depends on how many threads BLAS would use."""

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from analysis.corpus.opening import open_corpus
from analysis.experiments import sweeps
from analysis.experiments.publishing import add_sweeps
from analysis.inference import invert
from analysis.pipeline import build
from analysis.settings import DefaultSettings, LatentSettings, PaperSettings
from analysis.store import open_results
from analysis.work import Work
from tests.support.corpora import write_mocha_speaker
from tests.support.stored import contents


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_tasks_that_end_do_not_lift_the_limit_for_the_others():
    with threadpool_limits(3):
        assert Work().map("", blas_threads, [(), ()]) == [{1}, {1}]
        assert blas_threads() == {1}


def test_every_analysis_and_sweep_is_the_same_on_more_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(sweeps, "SWEEP_COMPONENTS", (2,))
    monkeypatch.setattr(sweeps, "SWEEP_CONTEXTS_MS", (45,))
    write_mocha_speaker(tmp_path / "corpus", utterances=9)
    analyses = [DefaultSettings(), PaperSettings(components=4, iterations=3), LatentSettings()]
    for threads in (1, 3):
        out = tmp_path / str(threads)
        for analysis in analyses:  # one at a time, so that none finds the limit set by another
            with threadpool_limits(threads):
                build(open_corpus(tmp_path / "corpus"), out, [analysis], Work())
        with threadpool_limits(threads):
            add_sweeps(out, None, Work())
    assert len(contents(tmp_path / "1")) == 5
    assert contents(tmp_path / "1") == contents(tmp_path / "3")


def test_an_inversion_is_the_same_on_more_threads(toy_results):
    speaker = open_results(toy_results).speakers["mtoy0"]
    means = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            inversion = invert(speaker, "default", speaker.audio_path(0), max_seconds=60)
        means.append(inversion.coils["TT"].mean)
    np.testing.assert_array_equal(*means)
