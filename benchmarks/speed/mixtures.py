"""The paper's model beside other people's mixture libraries."""

import time
from collections.abc import Iterator

import gmr
import numpy as np

from analysis.mixtures import em as our_em
from analysis.mixtures.conditioning import condition
from analysis.mixtures.merging import merge
from analysis.mixtures.peaks import find_peaks
from analysis.mixtures.types import Gaussians
from analysis.models.paper import VARIANCE_FLOOR
from analysis.work import Work
from benchmarks.speed.bench import FEW, PAPER, Bench, Figure, at_least, at_most, use_every_core

GMR_FRAMES = 50
PARTS = 8  # of the frames, as a build has one task for each coil


def em(bench: Bench) -> Iterator[Figure]:
    rounds = PAPER.iterations
    ours, _ = bench.fit("polytract", rounds)
    size = "{:,} frames of {} values".format(*bench.joint[0].shape)
    note = f"{size}; one core, compilation included; ends early if nothing moves any more"
    yield Figure(f"{rounds} EM iterations", f"{ours:.1f} s", note=note)

    peers = {"scikit-learn": rounds * bench.iteration_seconds("scikit-learn")}
    for library in ("gmmx", "pomegranate"):
        try:
            peers[library] = rounds * bench.iteration_seconds(library)
        except RuntimeError as error:
            reason = str(error).strip().splitlines()[-1]
            note = "not installed; see --peers" if "ModuleNotFoundError" in reason else reason[:120]
            yield Figure(f"… against {library}", "not run", note=note)
    in_full = set() if bench.quick else {"scikit-learn", min(peers, key=peers.__getitem__)}
    for library, estimate in peers.items():
        seconds = bench.fit(library, rounds)[0] if library in in_full else estimate
        note = f"{seconds:,.0f} s" + ("" if library in in_full else ", extrapolated")
        yield at_least(f"… against {library}", seconds / ours, 30, "×", note)

    compared = FEW if bench.quick else rounds
    own, theirs = (bench.fit(library, compared)[1] for library in ("polytract", "scikit-learn"))
    note = f"{own:.3f} against {theirs:.3f} a frame, after {compared} iterations"
    yield at_most("… log-likelihood, off scikit-learn's", abs(own - theirs), 0.05, "nats", note)


def _describe(joint: Gaussians, known: np.ndarray) -> None:
    densities = condition(joint, known)
    merge(densities)
    find_peaks(densities)


def conditioning(bench: Bench) -> Iterator[Figure]:
    points, start = bench.joint
    joint = our_em.fit(points, start, iterations=20, floor=VARIANCE_FLOOR).gaussians
    known = points[:, :-2]
    _describe(joint, known[:1])
    began = time.perf_counter()
    Work().map("", _describe, [(joint, part) for part in np.array_split(known, PARTS)])
    ours = (time.perf_counter() - began) / len(known)

    use_every_core()
    peer = gmr.GMM(len(joint.weights), joint.weights, joint.means, joint.covariances)
    began = time.perf_counter()
    for frame in known[np.linspace(0, len(known) - 1, GMR_FRAMES, dtype=int)]:
        peer.condition(np.arange(len(frame)), frame)
    theirs = (time.perf_counter() - began) / GMR_FRAMES
    note = f"{ours * 1e6:.1f} µs a frame once compiled; gmr's conditioning {theirs * 1e3:.0f} ms"
    yield at_least("Conditioning, merging and peaks", theirs / ours, 2000, "×", note)
