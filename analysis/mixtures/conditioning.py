"""The distribution of a joint mixture's last variables, given its first."""

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.mixtures.batches import concatenate, offsets_of, prune
from analysis.mixtures.compiled import doubles, indices, kernel, singles
from analysis.mixtures.types import Gaussians, Mixtures
from analysis.mixtures.whitening import half_distances, log_heights, whiteners

CHUNK = 2048  # rows scored at once
UNDERFLOW = -50  # nats; far below any weight that is kept, and above slow subnormal numbers


def condition(joint: Gaussians, known: Floats) -> Mixtures:
    """One mixture for each row of `known`, (n, first). Weights below MIN_WEIGHT are dropped."""
    known, first = singles(known), known.shape[1]
    factors, means = doubles(joint.factors), doubles(joint.means)
    marginal, rest = doubles(factors[:, :first, :first]), factors[:, first:, first:]
    heights, whitener = log_heights(joint.weights, marginal), whiteners(marginal)
    slopes = factors[:, first:, :first] @ whitener.mT
    centres, covariances = singles(means[:, :first]), rest @ rest.mT
    parts = []
    for chunk in np.array_split(known, len(known) // CHUNK + 1):
        row, component, weights = prune(_odds(chunk, heights, centres, whitener))
        expected = _regress(chunk, indices(row), indices(component), means, slopes)
        offsets = offsets_of(np.bincount(row, minlength=len(chunk)))
        parts.append(Mixtures(offsets, weights, expected, covariances, component))
    return concatenate(parts)


def _odds(known: Floats, heights: Floats, centres: Floats, whitener: Floats) -> Floats:
    """(n, K) each component's weighted density at each row, over that of the row's best."""
    rows = np.arange(len(known))
    scores = np.empty((len(heights), len(known)), np.float32)
    for k, height in enumerate(singles(heights)):
        scores[k] = height - half_distances(known, rows, centres[k], whitener[k])
    return np.asarray(np.exp((scores - scores.max(axis=0)).clip(min=UNDERFLOW)).T)


@kernel
def _regress(known: Floats, rows: Ints, components: Ints, means: Floats, slopes: Floats) -> Floats:
    _, unknown, first = slopes.shape
    expected = np.empty((len(rows), unknown))
    for n in range(len(rows)):
        row, k = rows[n], components[n]
        for j in range(unknown):
            value = means[k, first + j]
            for i in range(first):
                value += slopes[k, j, i] * (known[row, i] - means[k, i])
            expected[n, j] = value
    return expected
