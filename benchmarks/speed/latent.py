"""The GTM fit beside `ugtm`, on the same vectors with the same grid, bases and iterations."""

import time
from collections.abc import Iterator

import numpy as np

from analysis.corpus.opening import open_corpus
from analysis.measures.latent_types import Samples
from analysis.models.latent.gtm import BASES, ITERATIONS, fit_gtm
from analysis.models.latent.splits import thinned
from analysis.settings import LatentSettings
from analysis.signals.plp import plp
from analysis.signals.types import FRAME_RATE
from benchmarks.speed.bench import FEW, Bench, Figure, at_least, use_every_core


def _joint_vectors(bench: Bench) -> np.ndarray:
    frames, epg = bench.frames, bench.frames.palatograms
    rate, starts = (epg.rate, epg.starts) if epg else (FRAME_RATE, frames.starts)
    recordings = {each.name: each for each in open_corpus(bench.corpus).speakers[0].recordings}
    acoustics = []
    for take, count in zip(frames.takes, np.diff(starts), strict=True):
        utterance = recordings[take.name].load()
        acoustics.append(plp(utterance.audio, utterance.audio_rate, np.arange(count) / rate))
    every = np.arange(starts[-1])
    samples = Samples("epg" if epg else "ema", rate, starts, np.concatenate(acoustics), every >= 0)
    vectors = samples.vectors(
        frames, thinned(every[frames.speech[samples.frames_at(frames, every)]])
    )
    return vectors[np.isfinite(vectors).all(axis=1)]


def gtm(bench: Bench) -> Iterator[Figure]:
    import ugtm

    vectors, grid = _joint_vectors(bench), LatentSettings.grid
    iterations = 3 * FEW if bench.quick else ITERATIONS
    use_every_core()
    began = time.perf_counter()
    fit_gtm(vectors, grid, floor=np.full(vectors.shape[1], 1e-3), iterations=iterations)
    between = time.perf_counter()
    # ugtm stops early once it has converged, which can only flatter it.
    ugtm.runGTM(vectors.astype(np.float64), k=grid, m=BASES, niter=iterations, missing=False)
    ours, theirs = between - began, time.perf_counter() - between
    note = f"{ours:.2f} s against {theirs:.1f} s; {len(vectors):,} vectors, {iterations} iterations"
    yield at_least(f"GTM fit, {grid}×{grid}", theirs / ours, 3, "× ugtm", note)
