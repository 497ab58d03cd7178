"""Faults within one utterance: gaps, spikes, frozen coils and positions that no mouth reaches."""

import numpy as np
from scipy import interpolate, ndimage

from analysis.arrays import Bools, Floats
from analysis.corpus.types import CoilTracks, Problem
from analysis.signals.runs import fill_gaps, runs
from analysis.signals.types import FRAME_RATE

LONGEST_BRIDGE = 0.05  # seconds
SLOPE_SPAN = 0.005  # seconds over which the movement at a gap's edge is measured
SPIKE_MM = 3.0  # from the median of the surrounding 20 ms; also the allowance for noise in a jump
FASTEST = 1000.0  # mm/s; the tongue tip reaches about 600
LONGEST_EXCURSION = 1.0  # seconds between a jump away and the jump back
SHORTEST_HOLD = 0.03  # seconds
CATCH_UP_MM = 1.5  # a coil that has been frozen jumps to where it should be
OUT_OF_REACH_MM = 15.0
OUT_OF_REACH_DEVIATIONS = 7.0


def mend(tracks: CoilTracks, coils: tuple[str, ...]) -> tuple[CoilTracks, list[Problem]]:
    """Faulty samples become gaps, and short gaps are bridged."""
    xy = np.array(tracks.xy, dtype=np.float64)
    problems = []
    for index, coil in enumerate(coils):
        track = xy[:, index]
        found = {"gap": np.asarray(~np.isfinite(track).all(axis=1))}
        track[found["gap"]] = np.nan
        found["frozen"] = _frozen(track, tracks.rate)
        track[found["frozen"]] = np.nan
        found["spike"], found["dropout"] = _spikes_and_excursions(track, tracks.rate)
        track[found["spike"] | found["dropout"]] = np.nan
        bridged = _bridge(track, tracks.rate)
        problems += [
            fault_problem(kind, coil, faulty, bridged, tracks.rate)
            for kind, faulty in found.items()
            if faulty.any()
        ]
    return CoilTracks(tracks.rate, xy), problems


def mend_references(tracks: CoilTracks) -> CoilTracks:
    """Coils on the head may rightly stand still, so only their spikes and jumps are faults."""
    xy = np.array(tracks.xy, dtype=np.float64)
    for track in xy.transpose(1, 0, 2):
        track[np.logical_or(*_spikes_and_excursions(track, tracks.rate))] = np.nan
    return CoilTracks(tracks.rate, xy)


_FOUND = {
    "gap": "has no position",
    "frozen": "is frozen in one place",
    "spike": "spikes",
    "dropout": "jumps faster than an articulator can",
    "range": "is far outside its usual range",
}


def fault_problem(kind: str, coil: str, faulty: Bools, bridged: Bools, rate: float) -> Problem:
    stretches = runs(faulty) / rate
    where = f"from {stretches[0, 0]:.2f} to {stretches[-1, 1]:.2f} s"
    if faulty.all():
        where = "throughout"
    elif len(stretches) > 1:
        where = f"{len(stretches)} times between {stretches[0, 0]:.2f} and {stretches[-1, 1]:.2f} s"
    elif stretches[0, 1] - stretches[0, 0] < 0.02:
        where = f"at {stretches[0, 0]:.2f} s"
    parts = {"bridged by interpolation": faulty & bridged, "left out": faulty & ~bridged}
    done = [f"{part.sum() / rate * 1000:.0f} ms {how}" for how, part in parts.items() if part.any()]
    return Problem(kind, f"{coil} {_FOUND[kind]} {where}: {' and '.join(done)}.", coil=coil)


def _steps(track: Floats) -> Floats:
    return np.asarray(np.hypot(*np.diff(track, axis=0).T))


def _frozen(track: Floats, rate: float) -> Bools:
    """Some systems repeat the last position while they have lost a coil."""
    steps = _steps(track)
    frozen = np.full(len(track), len(track) > rate / 2 and not steps.any())
    holds = runs(steps == 0)
    edges = np.pad(steps, 1)
    for start, end in holds[holds[:, 1] - holds[:, 0] >= SHORTEST_HOLD * rate]:
        if edges[start] > CATCH_UP_MM or edges[end + 1] > CATCH_UP_MM:
            frozen[start : end + 1] = True
    return frozen


def _spikes_and_excursions(track: Floats, rate: float) -> tuple[Bools, Bools]:
    """Both are sought in the same track: a gap left by one would hide the other's jumps."""
    spikes, excursions = np.zeros(len(track), dtype=bool), _excursions(track, rate)
    size = 2 * max(1, round(0.01 * rate)) + 1
    for start, end in runs(np.isfinite(track[:, 0])):
        part = track[start:end].T
        # Reflecting the ends would make a spike of any brisk movement beside a gap.
        usual = [ndimage.median_filter(axis, size, mode="nearest") for axis in part]
        spikes[start:end] = np.hypot(*(part - usual)) > SPIKE_MM
    for start, end in runs(excursions):
        spikes[start:end] = end - start <= size and spikes[start:end].any()
    return spikes, excursions & ~spikes


def _excursions(track: Floats, rate: float) -> Bools:
    """From each impossible jump to the jump that comes back, or the jump alone if none does."""
    present = np.flatnonzero(np.isfinite(track[:, 0]))
    jumps = np.flatnonzero(_steps(track[present]) > SPIKE_MM + FASTEST * np.diff(present) / rate)
    before, after = present[jumps], present[jumps + 1]
    lost = np.zeros(len(track), dtype=bool)
    jump = 0
    while jump < len(jumps):
        later = slice(jump, np.searchsorted(before, before[jump] + LONGEST_EXCURSION * rate))
        left, landed = (
            np.hypot(*(track[side[later]] - track[before[jump]]).T) for side in (before, after)
        )
        # The articulator moves on meanwhile, so a jump that undoes the others also comes back.
        away = np.hypot(*np.cumsum(track[after[later]] - track[before[later]], axis=0).T)
        back = jump + int(np.argmax((landed < left) | (away < away[0] / 2)))
        lost[before[jump] : after[back] + 1] = True
        jump = back + 1
    return lost & np.isfinite(track[:, 0])


def _bridge(track: Floats, rate: float) -> Bools:
    """Fills short gaps in place, and says which samples it filled."""
    present = np.isfinite(track[:, 0])
    filled = fill_gaps(present, round(LONGEST_BRIDGE * rate)) & ~present
    if filled.any():
        # Between adjacent samples at a high rate, a slope is mostly noise.
        near = ndimage.binary_dilation(filled, iterations=max(1, round(SLOPE_SPAN * rate)))
        knots = present & (ndimage.binary_dilation(filled) | ~near)
        # Unlike a spline, this never overshoots when the samples at a gap's edges are noisy.
        curve = interpolate.PchipInterpolator(np.flatnonzero(knots), track[knots])
        track[filled] = curve(np.flatnonzero(filled))
    return np.asarray(filled)


def out_of_reach(distances: Floats, deviations: Floats) -> Bools:
    """(frames,) from one coil's (frames, 2) distances to its usual place and their usual size."""
    limit = np.maximum(OUT_OF_REACH_MM, OUT_OF_REACH_DEVIATIONS * deviations)
    excess = (np.abs(distances) / limit).max(axis=1)
    if not (excess > 1).any():
        return np.zeros(len(excess), dtype=bool)
    # A coil slides away and back, so the frames on the way there are wrong too.
    slide = ndimage.binary_propagation(excess > 1, mask=~(excess < 0.5))
    margin = round(0.02 * FRAME_RATE)
    return np.asarray(ndimage.binary_dilation(slide, iterations=margin) & np.isfinite(excess))
