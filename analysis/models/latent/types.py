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
