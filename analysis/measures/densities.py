"""What a coil's conditional densities imply, frame by frame."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.measures.types import MIN_MODE_MASS, REGION_MASSES, CoilDensities
from analysis.mixtures import batches
from analysis.mixtures.merging import merge
from analysis.mixtures.paths import continuous_path
from analysis.mixtures.peaks import find_peaks
from analysis.mixtures.regions import highest_density_regions
from analysis.mixtures.surface import log_density
from analysis.mixtures.types import Mixtures
from analysis.signals.types import Frames
from analysis.work import Work

Verdict = Literal["peaks", "merge"]


def describe(
    density: Mixtures,
    measured: Floats,
    deviations: Floats,
    run_starts: Bools,
    verdict: Verdict,
    first_rise: bool = False,
) -> CoilDensities:
    """`measured` is (rows, 2), NaN where unknown; `deviations` is the coil's (2,), both in mm.

    `run_starts` marks the rows that do not follow the row before in time.
    """
    density = batches.compact(density)
    merged, bound = merge(density, first_rise=first_rise)
    peaks = find_peaks(density)
    modes = merged if verdict == "merge" else _heavy(peaks)
    heights = log_density(density, measured)
    levels, region = highest_density_regions(density, REGION_MASSES, heights)
    return CoilDensities(
        density=density,
        modes=batches.compact(modes),
        mean=batches.mean(density).astype(np.float32),
        entropy=(bound - np.log(deviations).sum()).astype(np.float32),
        n_peaks=peaks.counts.astype(np.int16),
        n_merged=merged.counts.astype(np.int16),
        levels=levels.astype(np.float32),
        log_density=heights.astype(np.float32),
        region=region.astype(np.float32),
        path=continuous_path(modes, run_starts).astype(np.int16),
    )


def describe_coils(
    frames: Frames,
    densities: Mapping[str, Mixtures],
    work: Work,
    *,
    verdict: Verdict,
    first_rise: bool = False,
    rows: Ints | None = None,
) -> dict[str, CoilDensities]:
    """`describe` for each coil. The densities cover `rows`, by default every row."""
    rows = np.arange(len(frames.speech_frames)) if rows is None else rows
    # An utterance's first frame does not follow the last of the utterance before.
    starts = find_run_starts(frames.speech_frames[rows] + frames.row_utterance[rows])
    tasks = []
    for coil, density in densities.items():
        index = frames.coils.index(coil)
        measured = frames.row_positions[rows, index]
        tasks.append((density, measured, frames.deviations[index], starts, verdict, first_rise))
    return dict(zip(densities, work.map("Finding modes", describe, tasks), strict=True))


def peak_counts(density: Mixtures) -> Ints:
    """The mode counts of the verdict "peaks", and nothing else."""
    return _heavy(find_peaks(density)).counts


def find_run_starts(frame_numbers: Ints) -> Bools:
    return np.not_equal(np.diff(frame_numbers, prepend=frame_numbers[:1]), 1)


def _heavy(peaks: Mixtures) -> Mixtures:
    kept = peaks.weights >= MIN_MODE_MASS
    kept[peaks.offsets[:-1]] = True  # every frame has a mode
    return batches.select(peaks, kept)
