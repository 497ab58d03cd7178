"""The latent analysis of one speaker, from audio to the reconstruction table."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from analysis.arrays import Bools, Floats, Ints
from analysis.errors import TooLittleDataError
from analysis.measures.latent_types import (
    ACOUSTIC_VARIABLES,
    LatentAnalysis,
    Reconstruction,
    Samples,
    Split,
)
from analysis.measures.reconstruction import estimator_errors
from analysis.models.folds import utterance_folds
from analysis.models.latent.fitting import Layout, fit_models
from analysis.models.latent.gtm import responsibilities
from analysis.models.latent.splits import (
    MOST_LEARNT,
    Fold,
    block_folds,
    grouped_folds,
    random_fold,
    some_stretches,
    thinned,
)
from analysis.models.latent.trend import Stretches, fit_correction
from analysis.models.latent.types import Correction, LatentModels, TopographicMap
from analysis.settings import LatentSettings
from analysis.signals.plp import plp
from analysis.signals.types import FRAME_RATE, Frames
from analysis.work import Work

FEWEST_SAMPLES = 50
FEWEST_TEXTS = 4  # with fewer, blocks of time are held out
_PIECE = 500  # samples in one task, where a run allows a cut
_PLACED_AT_ONCE = 32_768


def analyse_latent(
    frames: Frames, audio_path: Callable[[int], Path], settings: LatentSettings, work: Work
) -> LatentAnalysis:
    """Of EPG where the speaker has it, and otherwise of the coils."""
    samples = _samples(frames, audio_path, work)
    spoken = np.flatnonzero(samples.speech)
    _require_enough(frames, samples, spoken)
    split, folds = _folds(frames, samples, spoken, settings)
    layout = Layout(ACOUSTIC_VARIABLES, contacts=samples.articulation == "epg")
    learnt = [thinned(spoken), *(fold.learnt for fold in folds)]
    tasks = [(samples.vectors(frames, at), layout, settings) for at in learnt]
    final, *held_out = work.map("Fitting latent models", fit_models, tasks, keep=True)
    places, counts = _survey(frames, samples, final.gtm)
    by_phone = np.column_stack([np.full(len(counts), 1e-3), counts[:, :-1]])  # else no phone
    return LatentAnalysis(
        **vars(final),
        samples=samples,
        correction=_correction(frames, samples, final.gtm, settings.seed),
        reconstruction=_reconstruction(frames, samples, folds, held_out, work),
        split=split,
        tested=sum(int(fold.scored.sum()) for fold in folds),
        places=places,
        node_share=counts.sum(axis=1) / len(spoken),
        node_phone=by_phone.argmax(axis=1) - 1,
        node_purity=by_phone[:, 1:].max(axis=1, initial=0) / by_phone.sum(axis=1),
    )


def _acoustics(path: Path, count: int, rate: float) -> Floats:
    audio, audio_rate = soundfile.read(path, dtype="float32")
    return plp(audio, audio_rate, np.arange(count) / rate)


def _samples(frames: Frames, audio_path: Callable[[int], Path], work: Work) -> Samples:
    epg = frames.palatograms
    if epg is None and not frames.coils:
        raise TooLittleDataError(
            f"{frames.speaker} has neither EPG nor coils. Name their files in corpus.toml."
        )
    rate, starts = (epg.rate, epg.starts) if epg else (float(FRAME_RATE), frames.starts)
    counts = np.diff(starts)
    tasks = [(audio_path(index), int(count), rate) for index, count in enumerate(counts)]
    acoustics = np.concatenate(work.map("PLP features", _acoustics, tasks, local=True))
    at = np.arange(len(acoustics))
    durations = np.array([take.duration for take in frames.takes])
    usable = at <= np.repeat(starts[:-1] + durations * rate, counts)
    if epg is None:
        usable &= np.isfinite(frames.positions).all(axis=(1, 2))
    samples = Samples("epg" if epg else "ema", rate, starts, acoustics, usable)
    return replace(samples, speech=usable & frames.speech[samples.frames_at(frames, at)])


def _require_enough(frames: Frames, samples: Samples, spoken: Ints) -> None:
    kind = samples.articulation.upper()
    if len(spoken) < FEWEST_SAMPLES:
        raise TooLittleDataError(
            f"{frames.speaker} has {len(spoken)} samples of speech with complete {kind}, and the "
            f"latent models need at least {FEWEST_SAMPLES}. Add recordings, and see what "
            "`polytract check` finds missing."
        )
    if not np.ptp(samples.vectors(frames, thinned(spoken))[:, ACOUSTIC_VARIABLES:], axis=0).any():
        raise TooLittleDataError(
            f"The {kind} of {frames.speaker} never changes during speech. Look at its files with "
            "`polytract inspect`."
        )


def _folds(
    frames: Frames, samples: Samples, spoken: Ints, settings: LatentSettings
) -> tuple[Split, list[Fold]]:
    rng = np.random.default_rng(settings.seed)
    if settings.random_split:
        return "random", [random_fold(spoken, rng)]
    utterance = np.searchsorted(samples.starts, spoken, side="right") - 1
    if len({frames.takes[index].text_id for index in np.unique(utterance)}) >= FEWEST_TEXTS:
        group = utterance_folds(frames, settings.seed)[utterance]
        if len(spoken) - np.bincount(group).max() >= FEWEST_SAMPLES:
            return "utterances", grouped_folds(spoken, group, 0, rng)
    return "blocks", block_folds(spoken, samples.rate, rng)


def _reconstruction(
    frames: Frames,
    samples: Samples,
    folds: Sequence[Fold],
    fits: Sequence[LatentModels],
    work: Work,
) -> tuple[Reconstruction, ...]:
    acoustic = np.arange(len(fits[0].gtm.noise)) < ACOUSTIC_VARIABLES
    directions = {
        f"acoustics-to-{samples.articulation}": acoustic,
        f"{samples.articulation}-to-acoustics": ~acoustic,
    }
    lessons = {
        (number, direction): (fit.gtm, practised, known, fold.taught)
        for number, (fold, fit) in enumerate(zip(folds, fits, strict=True))
        for practised in [_stretches(frames, samples, fold.practised)]
        for direction, known in directions.items()
    }
    learnt = work.map("Learning trends", fit_correction, list(lessons.values()))
    corrections = dict(zip(lessons, learnt, strict=True))
    tasks, labels = [], []
    for number, (fold, fit) in enumerate(zip(folds, fits, strict=True)):
        firsts = np.flatnonzero(_run_starts(samples, fold.walked))
        cuts = firsts[1:][np.diff(firsts // _PIECE) > 0]
        for piece in np.split(np.arange(len(fold.walked)), cuts):
            stretches = _stretches(frames, samples, fold.walked[piece])
            for name, model in fit.models.items():
                for direction, known in directions.items():
                    correction = corrections[number, direction] if model is fit.gtm else None
                    tasks.append((model, stretches, known, correction))
                    labels.append((name, direction, fold.scored[piece]))
    errors = defaultdict(list)
    results = work.map("Reconstructing held-out samples", estimator_errors, tasks)
    for (name, direction, scored), by_estimator in zip(labels, results, strict=True):
        for estimator, norms in by_estimator.items():
            errors[name, direction, estimator].append(norms[scored])
    return tuple(
        Reconstruction(*key, *np.concatenate(parts).mean(axis=0).tolist())
        for key, parts in errors.items()
    )


def _run_starts(samples: Samples, at: Ints) -> Bools:
    return np.asarray((np.diff(at, prepend=-2) > 1) | np.isin(at, samples.starts))


def _stretches(frames: Frames, samples: Samples, at: Ints) -> Stretches:
    return Stretches(samples.vectors(frames, at), _run_starts(samples, at), samples.rate)


def _correction(frames: Frames, samples: Samples, gtm: TopographicMap, seed: int) -> Correction:
    at = some_stretches(np.flatnonzero(samples.speech), MOST_LEARNT, np.random.default_rng(seed))
    acoustic = np.arange(len(gtm.noise)) < ACOUSTIC_VARIABLES
    return fit_correction(gtm, _stretches(frames, samples, at), acoustic, np.ones(len(at), bool))


def _survey(frames: Frames, samples: Samples, gtm: TopographicMap) -> tuple[Floats, Floats]:
    """Each sample's place, and (nodes, phones + 1) speech samples by phone, the unlabelled last."""
    places = np.empty((len(samples.speech), 2), dtype=np.float32)
    counts = np.zeros((len(gtm.nodes), len(frames.phones) + 1))
    phone_of_token = np.append(frames.tokens.phone, -1)
    one_hot = np.eye(counts.shape[1], dtype=np.float32)
    for start in range(0, len(places), _PLACED_AT_ONCE):
        at = np.arange(start, min(start + _PLACED_AT_ONCE, len(places)))
        vectors, spoken = samples.vectors(frames, at), samples.speech[at]
        shares = np.concatenate(list(responsibilities(gtm.centres, gtm.noise, vectors)))
        places[at] = shares @ gtm.nodes.astype(np.float32)
        phones = phone_of_token[frames.token[samples.frames_at(frames, at[spoken])]]
        counts += shares[spoken].T @ one_hot[phones]
    return places, counts
