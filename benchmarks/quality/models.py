"""The models under comparison, each reduced to what the table needs."""

from collections.abc import Callable
from dataclasses import dataclass

from analysis.arrays import Ints
from analysis.measures.densities import describe_coils, peak_counts
from analysis.measures.scores import score_coils
from analysis.measures.types import Score
from analysis.mixtures.merging import merge
from analysis.mixtures.types import Mixtures
from analysis.models.default.fit import fit_default
from analysis.models.folds import utterance_folds
from analysis.models.linear import linear_densities
from analysis.models.paper import fit_paper, in_sample_densities
from analysis.settings import PaperSettings
from analysis.signals.types import Frames
from analysis.work import Work

Densities = dict[str, Mixtures]


@dataclass(frozen=True)
class Model:
    # Held-out densities, and the rows that they cover (None for all).
    held_out: Callable[[Frames, int], tuple[Densities, Ints | None]]
    # Each coil's mode counts as the app shows them, for every row.
    mode_counts: Callable[[Frames, int], dict[str, Ints]]


def scores(frames: Frames, densities: Densities, rows: Ints | None) -> dict[str, Score]:
    return score_coils(
        frames, describe_coils(frames, densities, Work(), verdict="peaks", rows=rows), rows
    )


def linear(frames: Frames, seed: int) -> Densities:
    return linear_densities(frames, utterance_folds(frames, seed)[frames.row_utterance])


def _default(frames: Frames, seed: int) -> Densities:
    return fit_default(frames, seed, Work())[0]


def _always_held_out(fit: Callable[[Frames, int], Densities]) -> Model:
    return Model(
        lambda frames, seed: (fit(frames, seed), None),
        lambda frames, seed: {coil: peak_counts(each) for coil, each in fit(frames, seed).items()},
    )


def _paper_held_out(frames: Frames, seed: int) -> tuple[Densities, Ints]:
    fit = fit_paper(frames, PaperSettings(seed=seed), Work())
    return fit.held_out, fit.held_out_rows


def _paper_mode_counts(frames: Frames, seed: int) -> dict[str, Ints]:
    densities = in_sample_densities(frames, PaperSettings(seed=seed), Work())
    return {coil: merge(density)[0].counts for coil, density in densities.items()}


MODELS = {
    "default": _always_held_out(_default),
    "paper": Model(_paper_held_out, _paper_mode_counts),
    "linear": _always_held_out(linear),
}
