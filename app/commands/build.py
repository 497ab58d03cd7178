"""`polytract build`."""

import ctypes
import platform
import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from analysis.cache import Cache
from analysis.corpus.opening import open_corpus
from analysis.corpus.types import Corpus
from analysis.errors import CorpusError, PolytractError
from analysis.pipeline import build
from analysis.settings import CleaningMethod, Settings
from analysis.store import CoilAnalysis, LatentAnalysis, SpeakerResults, open_results
from analysis.work import Work
from app.commands.progress import progress_bars
from app.commands.terminal import say

SKIPPED_SHOWN = 5
M_ARENA_MAX = -8  # from glibc's malloc.h


def run(
    folder: Path,
    out: Path,
    analyses: Sequence[Settings],
    speakers: Sequence[str],
    cleaning: CleaningMethod,
    scheduler: str | None,
) -> None:
    if platform.libc_ver()[0] == "glibc":
        # It would keep freed memory apart for each thread, which adds to a build's peak.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)
    corpus = _only(open_corpus(folder), speakers)
    with ExitStack() as stack:
        work = Work(stack.enter_context(progress_bars()), Cache("build"))
        if scheduler:
            work = replace(work, backend=stack.enter_context(_cluster(scheduler)))
        build(corpus, out, analyses, work, cleaning)
    results = open_results(out)
    for speaker in corpus.speakers:
        _summarise(results.speakers[speaker.name])
    say(f"Explore the results with: polytract serve {shlex.quote(str(out))}")


def _cluster(address: str) -> AbstractContextManager[object]:
    try:
        from analysis.cluster import dask_backend
    except ModuleNotFoundError as error:
        raise PolytractError(
            '--scheduler needs Dask. In Polytract\'s folder, run: pip install ".[cluster]"'
        ) from error
    return dask_backend(address)


def _only(corpus: Corpus, names: Sequence[str]) -> Corpus:
    known = [speaker.name for speaker in corpus.speakers]
    for name in names:
        if name not in known:
            raise CorpusError(f"The corpus has no speaker {name}. It has {', '.join(known)}.")
    chosen = tuple(each for each in corpus.speakers if not names or each.name in names)
    return replace(corpus, speakers=chosen)


def _summarise(speaker: SpeakerResults) -> None:
    frames = speaker.frames
    say(f"{speaker.name}: {len(frames.takes)} utterances, {frames.speech.sum():,} speech frames")
    problems = frames.cleaning.problems
    skipped = [problem for problem in problems if problem.kind == "skipped"]
    for problem in skipped[:SKIPPED_SHOWN]:
        say(f"  skipped {problem.utterance}: {problem.message}")
    if problems:
        kinds = Counter(problem.kind for problem in problems).most_common()
        listed = ", ".join(f"{kind} ({count})" for kind, count in kinds)
        say(f"  found in the recordings: {listed}; `polytract check` lists them")
    for name in speaker.analyses:
        say(f"  {name}: {_headline(speaker.analysis(name))}")
    if "latent" in speaker.parts:
        say(f"  latent: {_latent_headline(speaker.latent)}")


def _headline(analysis: CoilAnalysis) -> str:
    multimodal = np.mean([np.mean(coil.n_modes > 1) for coil in analysis.coils.values()])
    held_out, linear = analysis.scores.held_out.values(), analysis.scores.linear.values()
    return (
        f"{multimodal:.1%} of frames multimodal{' in-sample' if analysis.in_sample else ''}; "
        f"held out, RMSE {np.mean([score.rmse for score in held_out]):.2f} mm "
        f"(linear regression {np.mean([score.rmse for score in linear]):.2f}), "
        f"{np.mean([score.inside_90 for score in held_out]):.0%} inside the 90% region"
    )


def _latent_headline(latent: LatentAnalysis) -> str:
    kind = latent.samples.articulation
    heard = (row for row in latent.reconstruction if row.direction == f"acoustics-to-{kind}")
    errors = {(row.model, row.estimator): row.squared for row in heard}
    return (
        f"{'on a random split, which is optimistic' if latent.split == 'random' else 'held out'}, "
        f"squared error from sound to {kind.upper()} {errors['gtm', 'path']:.2f} on the GTM's path "
        f"(factor analysis {errors['fa', 'mean']:.2f})"
    )
