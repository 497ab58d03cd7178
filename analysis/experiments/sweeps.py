"""The `paper` analysis again, with other numbers of components and other acoustic contexts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.errors import TooLittleDataError
from analysis.measures.check_types import SWEEP_COMPONENTS, SWEEP_CONTEXTS_MS, Sweep, Sweeps
from analysis.measures.checks import NEGLIGIBLE_RATE, squared_errors
from analysis.measures.densities import describe_coils
from analysis.measures.phone_types import Tables
from analysis.measures.tallies import paper_tables
from analysis.measures.verdict import Verdict, graded
from analysis.models.paper import in_sample_densities
from analysis.settings import PaperSettings
from analysis.signals.acoustics import AUDIO_RATE, WINDOW
from analysis.signals.types import FRAME_RATE, Frames
from analysis.threads import use_one_thread
from analysis.work import Work

Point = tuple[Tables, float]  # and the RMSE


def context_frames(milliseconds: int) -> int:
    """How many overlapping windows span this much sound."""
    return 1 + round((milliseconds / 1000 - WINDOW / AUDIO_RATE) * FRAME_RATE)


def sweep(frames: Frames, settings: PaperSettings, work: Work) -> Sweeps:
    """Vary one of the `settings` at a time. Values that need more data are left out."""
    use_one_thread()
    by_components = {n: replace(settings, components=n) for n in SWEEP_COMPONENTS}
    by_context = {
        ms: replace(settings, context_frames=context_frames(ms)) for ms in SWEEP_CONTEXTS_MS
    }
    trials = list(dict.fromkeys([*by_components.values(), *by_context.values()]))
    points = {
        trial: _analyse(frames, trial, work.named(f"run {number} of {len(trials)}"))
        for number, trial in enumerate(trials, start=1)
    }
    if not any(points.values()):
        raise TooLittleDataError(
            f"{frames.speaker} has too few frames for the paper's model with even "
            f"{SWEEP_COMPONENTS[0]} components. Add recordings, or name another --speaker."
        )

    def collect(steps: dict[int, PaperSettings], unit: str) -> Sweep:
        found = {value: point for value, trial in steps.items() if (point := points[trial])}
        tables = tuple(table for table, _ in found.values())
        rates = [float(table.multimodal[-1]) for table in tables]
        errors = np.array([rmse for _, rmse in found.values()])
        return Sweep(
            np.array(list(found), dtype=int), tables, errors, judge(list(found), rates, unit)
        )

    return Sweeps(collect(by_components, "components"), collect(by_context, "ms of context"))


def judge(values: Sequence[int], rates: Sequence[float], unit: str) -> Verdict:
    """Has the multimodal rate settled by the end of the sweep?"""
    if len(values) < 2:
        return Verdict("untested", "Not tested: the corpus is too small for these settings.")
    steps = ", ".join(f"{rate:.2%} at {value}" for value, rate in zip(values, rates, strict=True))
    figures = f"The share of multimodal frames is {steps} {unit}."
    if max(rates[-2:]) < NEGLIGIBLE_RATE:
        return Verdict("untested", f"The last two settings find hardly any modes. {figures}")
    return graded(
        min(rates[-2:]) / max(rates[-2:]),
        passing=(0.8, "The rate has settled: the last two settings nearly agree."),
        caution=(0.5, "The rate still changes between the last two settings."),
        failing="The rate depends on this setting, so it says more about the model than about the "
        "speaker.",
        figures=figures,
    )


def _analyse(frames: Frames, settings: PaperSettings, work: Work) -> Point | None:
    try:
        densities = in_sample_densities(frames, settings, work)
    except TooLittleDataError:
        return None
    coils = describe_coils(frames, densities, work, verdict="merge", first_rise=settings.first_rise)
    return paper_tables(frames, coils), float(np.sqrt(np.nanmean(squared_errors(frames, coils))))
