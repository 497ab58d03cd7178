"""The paper's validity checks (its section IV-D), calibration, and the surrogate's mode rate."""

from collections.abc import Mapping

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.measures.check_types import (
    Calibration,
    Checks,
    CountAgreement,
    SurrogateRate,
    UniqueError,
)
from analysis.measures.neighbour_checks import (
    FEW_MODES,
    MIN_FRAMES,
    phone_accuracy,
    shared_phone,
    time_spread,
)
from analysis.measures.neighbours import acoustic_neighbours
from analysis.measures.tallies import coil_means, multimodal_rows, paper_tables, ratio
from analysis.measures.types import CoilDensities
from analysis.measures.verdict import Verdict, graded
from analysis.signals.types import Frames
from analysis.work import Work

CLASSIFIED_FRAMES = 4000  # puts the phone accuracy within about 1.5 points
CALIBRATION_LEVELS = np.linspace(0, 1, 21)
NEGLIGIBLE_RATE = 0.001


def validity_checks(
    frames: Frames,
    coils: Mapping[str, CoilDensities],
    *,
    surrogate: Mapping[str, Ints] | None,
    in_sample: bool,
    seed: int,
    work: Work,
) -> Checks:
    """`surrogate` has each coil's mode counts from the same analysis of `unimodal_surrogate`.

    Those may cover a sample of the rows. `in_sample` says that `coils` were not held out.
    """
    multimodal = multimodal_rows(frames, coils)
    labelled = np.flatnonzero(frames.row_phone >= 0)
    classified = np.random.default_rng(seed).permutation(labelled)[:CLASSIFIED_FRAMES]
    asked = np.union1d(np.flatnonzero(multimodal.any(axis=1)), classified)
    neighbours = acoustic_neighbours(frames, asked, seed, work)
    tables = paper_tables(frames, coils)
    return Checks(
        tables=tables,
        calibration=calibration(frames, coils, in_sample=in_sample),
        surrogate=surrogate_rate(frames.coils, tables.multimodal, surrogate),
        time_spread=time_spread(frames, coils, neighbours, seed),
        shared_phone=shared_phone(frames, coils, neighbours),
        phone_accuracy=phone_accuracy(frames, classified, neighbours),
        unique_error=unique_error(frames, coils),
        count_agreement=count_agreement(frames, coils),
    )


def calibration(
    frames: Frames, coils: Mapping[str, CoilDensities], *, in_sample: bool
) -> Calibration:
    """An honest density's region of mass q holds a share q of the measured positions."""
    regions = [
        np.sort(c.region[np.isfinite(c.region)]) for c in map(coils.__getitem__, frames.coils)
    ]
    observed = np.array(
        [ratio(np.searchsorted(r, CALIBRATION_LEVELS, side="right"), len(r)) for r in regions]
    )
    gaps = np.abs(observed - CALIBRATION_LEVELS)
    coil, level = np.unravel_index(np.nanargmax(gaps), gaps.shape)
    fault = "narrow" if observed[coil, level] < CALIBRATION_LEVELS[level] else "wide"
    verdict = graded(
        -gaps[coil, level],
        passing=(-0.05, "The regions hold the share of the positions that they claim."),
        caution=(-0.1, f"Some regions are a little too {fault}."),
        failing=f"Some regions are much too {fault}, so the contours and entropies mislead.",
        figures=f"The largest gap is for {frames.coils[coil]}, whose "
        f"{CALIBRATION_LEVELS[level]:.0%} region holds {observed[coil, level]:.0%}.",
    )
    if in_sample:
        warning = "The model was fitted to these very frames, which flatters it."
        outcome = "caution" if verdict.outcome == "pass" else verdict.outcome
        verdict = Verdict(outcome, f"{verdict.text} {warning}")
    return Calibration(CALIBRATION_LEVELS, observed, in_sample, verdict)


def surrogate_rate(
    names: tuple[str, ...], real: Floats, surrogate: Mapping[str, Ints] | None
) -> SurrogateRate:
    """Every mode found in the surrogate is one that the analysis invented."""
    if surrogate is None:
        verdict = Verdict("untested", "Not tested: add --surrogate to the build to run this check.")
        return SurrogateRate(real, np.full_like(real, np.nan), verdict)
    false = coil_means(np.column_stack([surrogate[name] > 1 for name in names]))
    figures = (
        f"The analysis calls {real[-1]:.2%} of the real frames multimodal, and {false[-1]:.2%} of "
        "the frames of a surrogate that has exactly one mode."
    )
    if max(real.max(), false.max()) < NEGLIGIBLE_RATE:
        verdict = Verdict("untested", f"There are hardly any modes to account for. {figures}")
    else:
        verdict = graded(
            1 - false[-1] / max(real[-1], false[-1]),
            passing=(0.8, "The analysis invents few of the modes that it finds."),
            caution=(0.5, "A good part of the modes may be artefacts of the analysis."),
            failing="The modes may well be artefacts: the analysis finds at least half as many "
            "where there are none.",
            figures=figures,
        )
    return SurrogateRate(real, false, verdict)


def squared_errors(frames: Frames, coils: Mapping[str, CoilDensities]) -> Floats:
    """(rows, coils) of the conditional mean, in mm² per axis."""
    means = np.stack([coils[name].mean for name in frames.coils], axis=1)
    return np.asarray(((means - frames.row_positions) ** 2).mean(axis=2))


def unique_error(frames: Frames, coils: Mapping[str, CoilDensities]) -> UniqueError:
    """Where modes are real, the mean falls between them and so misses by more."""
    multimodal, errors = multimodal_rows(frames, coils), squared_errors(frames, coils)
    nearest = np.empty_like(errors)
    for index, name in enumerate(frames.coils):
        modes = coils[name].modes
        misses = ((modes.means - frames.row_positions[modes.owner, index]) ** 2).mean(axis=1)
        nearest[:, index] = np.minimum.reduceat(misses, modes.offsets[:-1])
    every, unique, several = (coil_means(errors, rows) for rows in (None, ~multimodal, multimodal))

    # Coils differ in both error and mode rate, so each is compared with itself.
    counts = np.where(unique[:-1] > 0, (multimodal & np.isfinite(errors)).sum(axis=0), 0)
    verdict = FEW_MODES
    if counts.max() >= MIN_FRAMES:
        worse, usual = (
            np.sqrt(np.nansum(counts * squared[:-1]) / counts.sum())
            for squared in (several, unique)
        )
        verdict = graded(
            worse / usual,
            passing=(1.15, "Multimodal frames are harder to predict, as real modes should be."),
            caution=(1, "Multimodal frames are hardly more difficult to predict than the rest."),
            failing="Multimodal frames are easier to predict than the rest, so their modes are "
            "close together or seldom used.",
            figures=f"Their RMSE is {worse:.2f} mm, against {usual:.2f} mm in the same coils' "
            "frames with one mode.",
        )
    all_frames, unique, several, closest = np.sqrt(
        [every, unique, several, coil_means(nearest, multimodal)]
    )
    return UniqueError(all_frames, unique, several, closest, verdict)


def count_agreement(frames: Frames, coils: Mapping[str, CoilDensities]) -> CountAgreement:
    """Judged where either count exceeds one: the other frames would swamp any difference."""
    merged = np.column_stack([coils[name].n_merged for name in frames.coils])
    peaks = np.column_stack([coils[name].n_peaks for name in frames.coils])
    cells = 3 * (merged.clip(1, 3) - 1) + peaks.clip(1, 3) - 1
    table = np.bincount(cells.ravel(), minlength=9).reshape(3, 3)
    agreement = coil_means(merged == peaks)
    either, both = table.sum() - table[0, 0], table[1:, 1:].sum()
    verdict = FEW_MODES
    if either >= MIN_FRAMES:
        verdict = graded(
            both / either,
            passing=(0.75, "Merging and peak counting find the same multimodal frames."),
            caution=(0.25, "Which frames are multimodal depends in part on how modes are counted."),
            failing="Which frames are multimodal depends on how modes are counted, so state the "
            "rule with any rate. Merging overlooks peaks that are close together.",
            figures=f"The counts are equal in {agreement[-1]:.2%} of all frames. Of the frames "
            f"that either calls multimodal, both do in {both / either:.0%}.",
        )
    return CountAgreement(agreement[:-1], table, verdict)
