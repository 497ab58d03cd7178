"""The three latent models of one set of joint vectors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats
from analysis.models.latent.factors import Moments, fit_fa, fit_pca, log_likelihood, moments_of
from analysis.models.latent.gtm import fit_gtm
from analysis.models.latent.types import FactorChoice, FactorModel, LatentModels, TopographicMap
from analysis.settings import LatentSettings

CONTACT_FLOOR = 0.01  # variance; a contact never seen to change may yet do so
RELATIVE_FLOOR = 0.01  # for the other variables, as a share of their variance
CANDIDATE_FACTORS = (1, 2, 3, 4, 6, 9, 12, 16, 20, 25, 32, 40)
CHOICE_BLOCKS = 4

FitFactors = Callable[[Moments, int, Floats], FactorModel]


@dataclass(frozen=True)
class Layout:
    acoustic: int  # how many variables come before the articulatory ones
    contacts: bool  # whether those are contacts, or else positions in mm


def fit_models(vectors: Floats, layout: Layout, settings: LatentSettings) -> LatentModels:
    """From (samples, variables) in order of time."""
    unit, floor = _units_and_floor(vectors, layout)
    scaled = vectors / unit
    data = moments_of(scaled)
    choices: dict[str, FactorChoice] = {}

    def linear(name: str, fit: FitFactors) -> FactorModel:
        factors = settings.factors
        if factors is None:
            choice = choices[name] = choose_factors(scaled, fit, floor)
            factors = choice.factors[int(np.argmax(choice.log_likelihoods))]
        model = fit(data, min(factors, len(unit) - 1), floor)
        return FactorModel(model.mean * unit, model.loadings * unit[:, None], model.noise * unit**2)

    gtm = fit_gtm(scaled, settings.grid, floor=floor, diagonal=settings.noise == "diagonal")
    return LatentModels(
        fa=linear("fa", fit_fa),
        pca=linear("pca", fit_pca),
        gtm=TopographicMap(gtm.nodes, gtm.centres * unit, gtm.noise * unit**2),
        choices=choices,
    )


def _units_and_floor(vectors: Floats, layout: Layout) -> tuple[Floats, Floats]:
    """Isotropic noise needs comparable units. Contacts have them, and millimetres do not."""
    variances = vectors.var(axis=0, dtype=np.float64)
    acoustic, articulatory = slice(layout.acoustic), slice(layout.acoustic, None)
    unit = np.ones(len(variances))
    if not layout.contacts:
        unit[articulatory] = np.sqrt(variances[articulatory].mean() / variances[acoustic].mean())
    floor = RELATIVE_FLOOR * np.maximum(variances / unit**2, 1e-4)
    if layout.contacts:
        floor[articulatory] = CONTACT_FLOOR
    return unit, floor


def choose_factors(vectors: Floats, fit: FitFactors, floor: Floats) -> FactorChoice:
    """Scores ever more factors on held-out blocks of time, until two in a row do no better."""
    block = np.arange(len(vectors)) * CHOICE_BLOCKS // len(vectors)
    splits = [
        (moments_of(vectors[block != held]), moments_of(vectors[block == held]))
        for held in range(CHOICE_BLOCKS)
    ]
    scores: list[float] = []
    for factors in CANDIDATE_FACTORS:
        if factors >= vectors.shape[1] or (scores and np.argmax(scores) < len(scores) - 2):
            break
        held_out = [log_likelihood(fit(seen, factors, floor), unseen) for seen, unseen in splits]
        scores.append(float(np.mean(held_out)))
    return FactorChoice(CANDIDATE_FACTORS[: len(scores)], tuple(scores))
