"""Fits the default model once for each fold, and once on everything."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.constants import golden

from analysis.arrays import Floats, Ints
from analysis.errors import TooLittleDataError
from analysis.mixtures import batches
from analysis.mixtures.types import Mixtures
from analysis.models.default.chances import split_chances
from analysis.models.default.discovery import discover, upheld
from analysis.models.default.gate import emboldened, fit_gate, split_evidence
from analysis.models.default.inputs import UTTERANCE_GAP, Heard, hear
from analysis.models.default.predict import densities, network_inputs
from analysis.models.default.regression import FoldRegression, regress
from analysis.models.default.sounds import Stretches
from analysis.models.default.spread import fit_spread
from analysis.models.default.types import DefaultModel
from analysis.models.folds import MIN_TEXTS, utterance_folds
from analysis.signals.types import Frames
from analysis.work import Work

MIN_ROWS = 500
MAX_MODE_ROWS = 400_000  # that a fold's spread and modes are learnt from


@dataclass(frozen=True)
class Lessons:
    """What the model learns from, by row."""

    coils: tuple[str, ...]
    heard: Heard
    positions: Floats
    fold: Ints
    text: Ints
    phone: Ints
    tokens: Stretches | None


def fit_default(frames: Frames, seed: int, work: Work) -> tuple[dict[str, Mixtures], DefaultModel]:
    """Every row's held-out densities, and the model of all rows, for new audio."""
    lessons = _lessons(frames, seed)
    folds = list(range(lessons.fold.max() + 1))
    # Two halves, because what a group of folds shares must be learnt outside that group.
    models = _fit_groups(lessons, [[None, *folds[::2]], [*folds[1::2]]], seed, work)
    return _held_out(lessons, models, folds, work), models[None]


def sample_default(frames: Frames, seed: int, work: Work) -> dict[str, Mixtures]:
    """Held-out densities like those of `fit_default`, for the rows of two folds only."""
    lessons = _lessons(frames, seed)
    return _held_out(lessons, _fit_groups(lessons, [[0, 2]], seed, work), [0, 2], work)


def _lessons(frames: Frames, seed: int) -> Lessons:
    fold = utterance_folds(frames, seed)[frames.row_utterance]
    for coil, positions in zip(frames.coils, frames.row_positions.swapaxes(0, 1), strict=True):
        measured = fold[np.isfinite(positions).all(axis=1)]
        if len(measured) < MIN_ROWS or len(np.unique(measured)) < min(fold.max() + 1, 6):
            raise TooLittleDataError(
                f"{frames.speaker} has too few frames for the model: coil {coil} is measured in "
                f"{len(measured)} speech frames, and it takes {MIN_ROWS}, spread over "
                f"{MIN_TEXTS} or more texts. Add recordings, or leave the coil out in corpus.toml."
            )
    phones = None
    if frames.phones:
        tokens = frames.tokens
        text = frames.take_text[tokens.utterance]
        phones = Stretches(frames.row_token, frames.row_middle_token, tokens.phone, text)
    heard = hear(frames.log_mel, frames.starts, frames.speech_frames)
    text = frames.take_text[frames.row_utterance]
    return Lessons(frames.coils, heard, frames.row_positions, fold, text, frames.row_phone, phones)


def _fit_groups(
    lessons: Lessons, groups: Sequence[Sequence[int | None]], seed: int, work: Work
) -> dict[int | None, DefaultModel]:
    tasks = [(lessons.heard, lessons.positions, lessons.fold, group, seed) for group in groups]
    by_group = work.map("Learning positions", regress, tasks, keep=True)
    folds = [fold for group in groups for fold in group]
    regressions = [regression for group in by_group for regression in group]
    fits = [(lessons, fold, each, seed) for fold, each in zip(folds, regressions, strict=True)]
    return dict(zip(folds, work.map("Learning modes", _fit_fold, fits, keep=True), strict=True))


def _fit_fold(
    lessons: Lessons, held_out: int | None, regression: FoldRegression, seed: int
) -> DefaultModel:
    rng = np.random.default_rng([seed, 0 if held_out is None else held_out + 1])
    rows = _thinned(np.flatnonzero(lessons.fold != held_out), lessons.heard.clock)
    inputs = network_inputs(lessons.heard[rows], regression.predictions[rows])
    residuals = lessons.positions[rows] - regression.predictions[rows]
    heard = Heard(inputs, lessons.heard.clock[rows])  # its own columns lead, so no second copy
    side = np.unique(lessons.fold[rows], return_inverse=True)[1] % 2 == 0
    spread, shapes = fit_spread(inputs, heard.clock, residuals, side, rng)
    phones = None if lessons.tokens is None else lessons.tokens.within(rows)
    found = discover(heard, residuals, spread, shapes, lessons.text[rows], phones, rng)
    evidence = split_evidence(residuals, spread, shapes, found)
    while found:
        splits = tuple(discovery.split for discovery in found)
        gate = fit_gate(inputs, evidence, found, lessons.phone[rows], rng)
        chances = split_chances(gate, splits, inputs)
        kept = upheld(found, chances, residuals, heard.clock, lessons.text[rows])
        if all(kept):
            gate = emboldened(gate, found, chances, spread, shapes)
            return DefaultModel(lessons.coils, regression.model, spread, splits, gate)
        found, evidence = list(compress(found, kept)), evidence[:, kept]
    return DefaultModel(lessons.coils, regression.model, spread, (), None)


def _thinned(rows: Ints, clock: Ints) -> Ints:
    """About MAX_MODE_ROWS at most, in whole utterances spread evenly over the recordings."""
    utterance = np.cumsum(np.diff(clock[rows], prepend=0) > UTTERANCE_GAP)
    return np.asarray(rows[utterance * golden % 1 < MAX_MODE_ROWS / len(rows)])


def _held_out(
    lessons: Lessons, models: dict[int | None, DefaultModel], folds: Sequence[int], work: Work
) -> dict[str, Mixtures]:
    rows = [np.flatnonzero(lessons.fold == fold) for fold in folds]

    def predicted(fold: int, own: Ints) -> list[Mixtures]:
        return densities(models[fold], lessons.heard[own])

    by_fold = work.map("Predicting", predicted, list(zip(folds, rows, strict=True)), local=True)
    in_order = np.argsort(np.concatenate(rows))
    return {
        coil: batches.concatenate(parts).take(in_order)
        for coil, parts in zip(lessons.coils, zip(*by_fold, strict=True), strict=True)
    }
