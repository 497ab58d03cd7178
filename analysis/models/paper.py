"""The 2012 paper's model: for each coil, one large joint mixture of acoustics and position."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from sklearn.cluster import KMeans

from analysis.arrays import Bools, Floats, Ints
from analysis.errors import TooLittleDataError
from analysis.mixtures import em
from analysis.mixtures.conditioning import condition
from analysis.mixtures.types import Gaussians, Mixtures
from analysis.models.folds import utterance_folds
from analysis.models.paper_model import PaperModel
from analysis.settings import PaperSettings
from analysis.signals.acoustics import mfcc
from analysis.signals.features import fit_projection, project
from analysis.signals.types import Frames, Projection
from analysis.work import Work

VARIANCE_FLOOR = 1e-5  # with every variable standardised
CONVERGED = 1e-4  # nats a frame gained in one iteration
KMEANS_ITERATIONS = 10
STARTS_PER_TASK = 5  # a task returns only its best, so that 50 starts are not 50 models in memory
HELD_OUT_EVERY = 4  # one fold in so many


@dataclass(frozen=True)
class PaperFit:
    model: PaperModel  # fitted to every row
    densities: dict[str, Mixtures]  # of every row under that model, so in-sample
    held_out_rows: Ints
    held_out: dict[str, Mixtures]  # of those rows, under a model fitted without them


@dataclass(frozen=True)
class _Sample:
    """Acoustic features of every row, and the rows that a model may learn from."""

    projection: Projection
    features: Floats
    training: Bools


def fit_paper(frames: Frames, settings: PaperSettings, work: Work) -> PaperFit:
    """The recipe as published, and once more, PCA included, without a quarter of the texts."""
    held_out = utterance_folds(frames, settings.seed)[frames.row_utterance] % HELD_OUT_EVERY == 0
    whole = _sample(frames, settings, np.ones_like(held_out))
    part = _sample(frames, settings, ~held_out)
    model, reduced = _fit_models(frames, [whole, part], settings, work)
    return PaperFit(
        model,
        _densities(model, whole.features, work),
        np.flatnonzero(held_out),
        _densities(reduced, part.features[held_out], work),
    )


def in_sample_densities(frames: Frames, settings: PaperSettings, work: Work) -> dict[str, Mixtures]:
    """`fit_paper(...).densities` alone, for reruns that need no score."""
    whole = _sample(frames, settings, np.ones(len(frames.speech_frames), dtype=bool))
    (model,) = _fit_models(frames, [whole], settings, work)
    return _densities(model, whole.features, work)


def apply_paper(model: PaperModel, log_mel: Floats, at: Ints) -> dict[str, Mixtures]:
    """Each coil's densities, in mm, at the frames `at` of one utterance's (frames, bands)."""
    features = project(model.projection, mfcc(log_mel), np.array([0, len(log_mel)]), at)
    return {coil: condition(joint, features) for coil, joint in model.joints.items()}


def standardise(features: Floats, positions: Floats) -> tuple[Floats, Floats, Floats]:
    """The standardised joint vectors, and the mean and deviations that they had."""
    points = np.hstack([features, positions], dtype=np.float32)
    centre = points.mean(axis=0, dtype=np.float64)
    points -= centre
    scale = np.sqrt(np.mean(points**2, axis=0, dtype=np.float64))
    scale[scale == 0] = 1
    points /= scale
    return points, centre, scale


def starting_point(points: Floats, scale: Floats, components: int, seed: int) -> Gaussians:
    """K-means clusters of `standardise`'s points, as a mixture."""
    # K-means sees the principal axes at their true widths, or the many faint ones would rule it.
    widths = np.ones(len(scale), dtype=np.float32)
    widths[:-2] = scale[:-2] / np.sqrt(np.mean(scale[:-2] ** 2))
    clusters = KMeans(
        components, init="random", n_init=1, max_iter=KMEANS_ITERATIONS, random_state=seed
    ).fit_predict(points * widths)
    return em.from_labels(points, clusters, VARIANCE_FLOOR)


def _sample(frames: Frames, settings: PaperSettings, training: Bools) -> _Sample:
    cepstra, at = mfcc(frames.log_mel), frames.speech_frames
    projection = fit_projection(cepstra, frames.starts, at[training], settings.context_frames)
    return _Sample(projection, project(projection, cepstra, frames.starts, at), training)


def _require_enough_frames(frames: Frames, samples: list[_Sample], components: int) -> None:
    """A full covariance takes one frame more than it has dimensions."""
    measured = np.isfinite(frames.row_positions.sum(axis=2))
    supported, count, coil = min(
        (count // (sample.features.shape[1] + 3), count, coil)
        for sample in samples
        for coil, count in zip(frames.coils, measured[sample.training].sum(axis=0), strict=True)
    )
    if supported < components:
        remedy = f"Use --components {supported} or fewer" if supported else "Leave this coil out"
        raise TooLittleDataError(
            f"{frames.speaker} has {count:,} speech frames to learn coil {coil} from, too few for "
            f"the paper's model with {components} components. {remedy}, or add recordings."
        )


def _fit_models(
    frames: Frames, samples: list[_Sample], settings: PaperSettings, work: Work
) -> list[PaperModel]:
    _require_enough_frames(frames, samples, settings.components)
    seeds = np.random.SeedSequence(settings.seed).generate_state(settings.restarts).tolist()
    batches = [seeds[i : i + STARTS_PER_TASK] for i in range(0, len(seeds), STARTS_PER_TASK)]
    coils = [frames.row_positions[:, index].copy() for index in range(len(frames.coils))]
    tasks = [
        (sample, positions, settings.components, settings.iterations, batch)
        for sample in samples
        for positions in coils
        for batch in batches
    ]
    fits = iter(work.map("Fitting joint mixtures", _fit_joint, tasks, keep=True))
    return [
        PaperModel(
            sample.projection,
            {coil: _best(islice(fits, len(batches))).gaussians for coil in frames.coils},
        )
        for sample in samples
    ]


def _best(fits: Iterable[em.Fit]) -> em.Fit:
    return max(fits, key=lambda fit: fit.log_likelihood)


def _fit_joint(
    sample: _Sample, positions: Floats, components: int, iterations: int, seeds: list[int]
) -> em.Fit:
    """The best fit from these starts, in the features' units and mm."""
    rows = sample.training & np.isfinite(positions).all(axis=1)
    points, centre, scale = standardise(sample.features[rows], positions[rows])
    starts = (starting_point(points, scale, components, seed) for seed in seeds)
    fit = _best(
        em.fit(points, start, iterations=iterations, floor=VARIANCE_FLOOR, tolerance=CONVERGED)
        for start in starts
    )
    unscaled = Gaussians(
        fit.gaussians.weights,
        fit.gaussians.means * scale + centre,
        (fit.gaussians.factors * scale[:, None]).astype(np.float32),
    )
    return em.Fit(unscaled, fit.log_likelihood - float(np.log(scale).sum()), fit.iterations)


def _densities(model: PaperModel, features: Floats, work: Work) -> dict[str, Mixtures]:
    tasks = [(joint, features) for joint in model.joints.values()]
    return dict(zip(model.joints, work.map("Conditioning", condition, tasks), strict=True))
