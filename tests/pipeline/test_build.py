"""`polytract build`: repeatable, resumable, and harmless to earlier results."""

import os
import shutil

import pytest

from analysis.cache import Cache
from analysis.corpus.opening import open_corpus
from analysis.errors import ResultsError
from analysis.pipeline import build
from analysis.settings import DefaultSettings, PaperSettings
from analysis.store import open_results
from analysis.store.publishing import publishing
from analysis.work import Work
from tests.support.corpora import write_mocha_speaker
from tests.support.processes import POLYTRACT, polytract, running
from tests.support.stored import contents

TINY_PAPER = PaperSettings(components=2, iterations=3)


@pytest.fixture(scope="module")
def corpus(made_once):
    return made_once(
        "tiny-corpus", lambda folder: write_mocha_speaker(folder, utterances=9, labels=False)
    )


@pytest.fixture(scope="module")
def original(built, corpus):
    return built("tiny", corpus, [DefaultSettings()])


@pytest.fixture
def out(original, tmp_path):
    return shutil.copytree(original, tmp_path / "results")


def stages_run(corpus, out, *analyses, cache=None):
    """How many tasks of each stage the build had to do."""
    stages = {}
    work = Work(lambda stage, done, total: stages.setdefault(stage, total - done), cache)
    build(open_corpus(corpus), out, analyses, work)
    return stages


def test_the_command_reports_and_gives_the_same_results_on_one_core(corpus, original, tmp_path):
    environment = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}
    done = polytract("build", corpus, "--out", tmp_path / "again", env=environment)
    assert "mtoy0: 9 utterances" in done.stdout and "inside the 90% region" in done.stdout
    assert "Learning modes: done" in done.stderr
    assert contents(tmp_path / "again") == contents(original)


def test_the_command_reports_a_latent_analysis(corpus, out):
    done = polytract("build", corpus, "--out", out, "--analysis", "latent")
    rows = open_results(out).speakers["mtoy0"].latent.reconstruction
    [path] = (
        row.squared
        for row in rows
        if (row.model, row.direction, row.estimator) == ("gtm", "acoustics-to-epg", "path")
    )
    assert f"latent: held out, squared error from sound to EPG {path:.2f}" in done.stdout


def test_another_seed_replaces_the_analysis_and_leaves_no_litter(corpus, original, out):
    stages_run(corpus, out, DefaultSettings(seed=1))
    before, after = contents(original), contents(out)
    assert after["mtoy0", "recordings"] == before["mtoy0", "recordings"]
    assert after["mtoy0", "default"] != before["mtoy0", "default"]
    assert len(list((out / "parts").iterdir())) == 2


def test_a_rebuild_does_nothing_and_a_new_analysis_joins_the_old(corpus, out):
    version = open_results(out).version
    assert stages_run(corpus, out, DefaultSettings()) == {}
    assert open_results(out).version == version
    assert all("paper" in stage for stage in stages_run(corpus, out, TINY_PAPER))
    assert open_results(out).speakers["mtoy0"].analyses == ("default", "paper")


def test_changed_recordings_redo_every_analysis(corpus, out, tmp_path):
    changed = shutil.copytree(corpus, tmp_path / "corpus")
    for file in changed.rglob("*_009.*"):
        file.unlink()
    stages_run(changed, out, TINY_PAPER)
    speaker = open_results(out).speakers["mtoy0"]
    assert len(speaker.frames.takes) == 8
    assert len(speaker.analysis("default").coils["TT"].entropy) == speaker.frames.speech.sum()


def test_a_damaged_part_is_noticed_and_rebuilt(corpus, original, out):
    file = max(open_results(out).speakers["mtoy0"].parts["default"].folder.glob("findings/*.npy"))
    file.write_bytes(file.read_bytes()[:-1] + b"\x7f")
    with pytest.raises(ResultsError, match=f"damaged.*{file.name}"):
        open_results(out).speakers["mtoy0"].analysis("default")
    stages_run(corpus, out, DefaultSettings())
    assert contents(out) == contents(original)


def test_an_interrupted_build_resumes_after_its_finished_stages(corpus, original, tmp_path):
    def interrupt(stage, done, total):
        if "Finding modes" in stage:
            raise KeyboardInterrupt

    cache, out = Cache("resuming"), tmp_path / "results"
    with pytest.raises(KeyboardInterrupt):
        build(open_corpus(corpus), out, [DefaultSettings()], Work(interrupt, cache))
    stages = stages_run(corpus, out, DefaultSettings(), cache=cache)
    assert not any("Reading" in stage for stage in stages)
    assert stages["mtoy0, default: Learning modes"] == 0
    assert contents(out) == contents(original)


def test_a_killed_build_leaves_the_earlier_results(corpus, original, out):
    with running([POLYTRACT, "build", corpus, "--out", out, "--seed", 7]) as doomed:
        doomed.wait_for(lambda: any(out.glob(".drafts/*/model/record.json")))
        doomed.process.kill()
    assert contents(out) == contents(original)
    stages_run(corpus, out, DefaultSettings(seed=7))
    assert open_results(out).speakers["mtoy0"].analysis("default").settings.seed == 7


def test_a_second_build_into_one_folder_is_refused(corpus, original, out):
    with publishing(out):
        second = polytract("build", corpus, "--out", out, "--seed", 1)
    assert second.returncode == 1 and "Another build" in second.stderr
    assert contents(out) == contents(original)


def test_a_folder_of_other_files_is_left_alone(corpus, tmp_path):
    (tmp_path / "thesis.tex").write_text("precious")
    with pytest.raises(ResultsError, match=r"thesis\.tex"):
        stages_run(corpus, tmp_path, DefaultSettings())
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_a_truncated_file_costs_one_utterance(corpus, tmp_path):
    changed = shutil.copytree(corpus, tmp_path / "corpus")
    file = changed / "mtoy0" / "mtoy0_004.ema"
    file.write_bytes(file.read_bytes()[:5000])
    done = polytract("build", changed, "--out", tmp_path / "results")
    assert done.returncode == 0, done.stderr
    assert "8 utterances" in done.stdout and file.name in done.stdout


@pytest.mark.parametrize(
    ("utterances", "options", "said"),
    [
        (0, [], "recordings"),
        (2, [], "Add recordings"),
        (4, ["--analysis=paper"], "--components"),
        (4, ["--restarts=5"], "Add --analysis paper"),
        (4, ["--speaker=\x1b[2Jnobody"], r"no speaker \x1b[2Jnobody"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, utterances, options, said):
    corpus = write_mocha_speaker(tmp_path / "corpus", utterances=utterances)
    done = polytract("build", corpus, "--out", tmp_path / "results", *options)
    assert done.returncode == 1
    assert done.stderr.count("Error: ") == 1 and "Traceback" not in done.stderr
    assert said in done.stderr.splitlines()[-1]
