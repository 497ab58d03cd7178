"""Fitted latent-variable models of joint vectors, in the variables' own units."""

from dataclasses import dataclass

from analysis.arrays import Floats


@dataclass(frozen=True)
class FactorModel:
    """Factor analysis or probabilistic PCA: a Gaussian of covariance LLᵀ + diag(noise)."""

    mean: Floats  # (variables,)
    loadings: Floats  # (variables, factors)
    noise: Floats  # (variables,) variances


@dataclass(frozen=True)
class TopographicMap:
    """GTM: equally likely Gaussians whose centres are a smooth image of a grid of nodes."""

    nodes: Floats  # (nodes, 2) a square grid from -1 to 1, row by row
    centres: Floats  # (nodes, variables)
    noise: Floats  # (variables,) variances


LatentModel = FactorModel | TopographicMap


@dataclass(frozen=True)
class Correction:
    """A linear filter over time, from the known variables and the conditional mean to the trend."""

    centre: Floats  # (variables,) the known ones first
    axes: Floats  # (variables, axes) to unit variance
    weights: Floats  # (lags * axes, unknown)


@dataclass(frozen=True)
class FactorChoice:
    """Cross-validation of one linear model's dimension."""

    factors: tuple[int, ...]
    log_likelihoods: tuple[float, ...]  # held out, per sample


@dataclass(frozen=True)
class LatentModels:
    fa: FactorModel
    pca: FactorModel
    gtm: TopographicMap
    choices: dict[str, FactorChoice]  # by model; empty when the dimension was given

    @property
    def models(self) -> dict[str, LatentModel]:
        return {"fa": self.fa, "pca": self.pca, "gtm": self.gtm}
