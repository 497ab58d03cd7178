"""What each part of the results holds. Importing this loads the numerical libraries."""

from collections.abc import Callable, Mapping

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.corpus.types import Speaker
from analysis.measures.checks import validity_checks
from analysis.measures.densities import describe_coils, peak_counts
from analysis.measures.importance import importance
from analysis.measures.latent import analyse_latent
from analysis.measures.phones import phone_measures
from analysis.measures.scores import score_coils
from analysis.measures.surrogate import unimodal_surrogate
from analysis.measures.tokens import token_evidence
from analysis.measures.types import CoilDensities, Score, Scores
from analysis.mixtures import batches
from analysis.mixtures.merging import merge
from analysis.mixtures.types import Mixtures
from analysis.models.default.fit import fit_default, sample_default
from analysis.models.folds import utterance_folds
from analysis.models.linear import linear_densities
from analysis.models.paper import fit_paper, in_sample_densities
from analysis.settings import (
    CleaningMethod,
    CoilSettings,
    DefaultSettings,
    LatentSettings,
    PaperSettings,
    Settings,
)
from analysis.signals.types import Frames
from analysis.signals.vetting import checked_frames
from analysis.store.layout import audio_file
from analysis.store.parts import Part
from analysis.store.publishing import Draft
from analysis.store.types import CoilAnalysis
from analysis.threads import use_one_thread
from analysis.work import Work, meanwhile

MAX_ROWS_BESIDE_SURROGATE = 300_000  # with more, memory is scarcer than time


def write_recordings(draft: Draft, speaker: Speaker, cleaning: CleaningMethod, work: Work) -> None:
    frames = checked_frames(speaker, work, cleaning=cleaning, keep_audio=draft.write_audio)
    draft.number_audio([take.name for take in frames.takes])
    draft.write("frames", frames)


def write_analysis(draft: Draft, recordings: Part, settings: Settings, work: Work) -> None:
    use_one_thread()
    frames = recordings.record("frames", Frames)
    match settings:
        case DefaultSettings():
            _write_default(draft, frames, settings, work)
        case PaperSettings():
            _write_paper(draft, frames, settings, work)
        case LatentSettings():
            findings = analyse_latent(
                frames, lambda i: recordings.file(audio_file(i)), settings, work
            )
            draft.write("findings", findings)


def _write_default(draft: Draft, frames: Frames, settings: DefaultSettings, work: Work) -> None:
    densities, model = fit_default(frames, settings.seed, work)
    draft.write("model", model)

    def count_invented() -> dict[str, Ints]:
        twin = unimodal_surrogate(frames, settings.seed)
        sampled = sample_default(twin, settings.seed, work.named("surrogate"))
        return {coil: peak_counts(density) for coil, density in sampled.items()}

    # Not sooner: beside the fit it raises the peak memory and saves little time.
    with meanwhile(count_invented) as invented:
        if len(frames.speech_frames) > MAX_ROWS_BESIDE_SURROGATE:
            invented()
        coils = describe_coils(frames, densities, work, verdict="peaks")
        del densities
        baseline = _score(frames, _linear(frames, settings), None, work)
        scores = Scores(score_coils(frames, coils), baseline, None)
        expected = np.stack([coil.mean for coil in coils.values()], axis=1)
        findings = _findings(frames, settings, coils, scores, expected, invented, work)
    draft.write("findings", findings)


def _write_paper(draft: Draft, frames: Frames, settings: PaperSettings, work: Work) -> None:
    fit = fit_paper(frames, settings, work)
    draft.write("model", fit.model)
    rows, first_rise = fit.held_out_rows, settings.first_rise
    coils = describe_coils(frames, fit.densities, work, verdict="merge", first_rise=first_rise)
    held_out = describe_coils(
        frames, fit.held_out, work, verdict="merge", first_rise=first_rise, rows=rows
    )
    linear = _linear(frames, settings)
    scores = Scores(
        held_out=score_coils(frames, held_out, rows),
        linear=_score(frames, {c: each.take(rows) for c, each in linear.items()}, rows, work),
        in_sample=score_coils(frames, coils),
    )

    def invented() -> dict[str, Ints] | None:
        if not settings.surrogate:
            return None
        twin = unimodal_surrogate(frames, settings.seed)
        fitted = in_sample_densities(twin, settings, work.named("surrogate"))
        return {coil: merge(each, first_rise=first_rise)[0].counts for coil, each in fitted.items()}

    # In-sample means have seen each token, so tokens are judged against the linear ones.
    expected = np.stack([batches.mean(density) for density in linear.values()], axis=1)
    draft.write("findings", _findings(frames, settings, coils, scores, expected, invented, work))


def _linear(frames: Frames, settings: CoilSettings) -> dict[str, Mixtures]:
    return linear_densities(frames, utterance_folds(frames, settings.seed)[frames.row_utterance])


def _score(
    frames: Frames, densities: Mapping[str, Mixtures], rows: Ints | None, work: Work
) -> dict[str, Score]:
    described = describe_coils(
        frames, densities, work.named("baseline"), verdict="peaks", rows=rows
    )
    return score_coils(frames, described, rows)


def _findings(
    frames: Frames,
    settings: CoilSettings,
    coils: dict[str, CoilDensities],
    scores: Scores,
    expected: Floats,
    invented: Callable[[], Mapping[str, Ints] | None],
    work: Work,
) -> CoilAnalysis:
    seed, in_sample = settings.seed, scores.in_sample is not None
    phones = tokens = None
    if frames.phones:
        phones = phone_measures(frames, coils, importance(frames, seed, work), seed)
        tokens = token_evidence(frames, expected)
    checks = validity_checks(
        frames, coils, surrogate=invented(), in_sample=in_sample, seed=seed, work=work
    )
    return CoilAnalysis(settings, coils, scores, phones, tokens, checks)
