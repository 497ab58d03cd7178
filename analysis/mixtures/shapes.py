"""Does a sample of numbers have one mode or several?

Each sample is standardised and binned, and scored against catalogues of standardised shapes.
That makes thousands of maximum-likelihood fits one matrix product.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from analysis.arrays import Floats, Ints

REACH = 5.0  # deviations covered on either side
BINS = 100
CENTRES = (np.arange(BINS) + 0.5) * 2 * REACH / BINS - REACH
STRAY_SHARE = 0.005  # every shape allows for a few mislabelled tokens
MIN_SHARE = 0.1  # of the rarest variant
SEPARATIONS = (3.0, 3.3, 3.6, 4.0, 4.5, 5.0, 5.7, 6.5, 8.0, 10.0, 14.0)  # in deviations


@dataclass(frozen=True)
class Bumps:
    """A mixture of Gaussians on a line."""

    weights: Floats
    means: Floats
    deviations: Floats

    def rescaled(self, shift: float, scale: float) -> "Bumps":
        return Bumps(self.weights, self.means * scale + shift, self.deviations * scale)

    def weighted_densities(self, values: Floats) -> Floats:
        """(values, bumps)"""
        distance = (values[:, None] - self.means) / self.deviations
        return np.asarray(self.weights * np.exp(-0.5 * distance**2) / self.deviations)

    def nearest(self, values: Floats) -> Ints:
        """The bump that each value most likely came from. Beyond the outer ones, those."""
        between = values.clip(self.means[0], self.means[-1])
        return np.asarray(self.weighted_densities(between).argmax(axis=1))


def _log_bin_masses(densities: Sequence[Floats]) -> Floats:
    masses = np.array(densities) / np.sum(densities, axis=1, keepdims=True)
    return np.asarray(np.log((1 - STRAY_SHARE) * masses + STRAY_SHARE / BINS))


@cache
def _one_mode_catalogue(powers: tuple[float, ...]) -> Floats:
    """Skewed exponential-power shapes: power 1 is peaked, 2 is Gaussian, more is flat-topped."""
    line = np.linspace(-30, 30, 12001)
    densities = []
    for power, left in itertools.product(powers, np.linspace(0.02, 0.98, 17)):
        density = np.exp(-(np.abs(line / np.where(line < 0, left, 1 - left)) ** power))
        mean = np.average(line, weights=density)
        deviation = np.sqrt(np.average((line - mean) ** 2, weights=density))
        densities.append(np.interp(mean + deviation * CENTRES, line, density))
    return _log_bin_masses(densities)


def _standardised_bumps(weights: Sequence[float], widths: Sequence[float], apart: float) -> Bumps:
    shares, deviations = np.array(weights), np.array(widths)
    means = np.cumsum([0, *(apart * (deviations[1:] + deviations[:-1]) / 2)])
    means -= shares @ means
    return Bumps(shares, means, deviations).rescaled(
        0, 1 / np.sqrt(shares @ (means**2 + deviations**2))
    )


@cache
def _several_mode_catalogue() -> tuple[list[Bumps], Floats, Floats]:
    """The shapes, their log bin masses, and a handicap for each one's extra freedom."""
    pairs = [(first, 1 - first) for first in np.linspace(MIN_SHARE, 1 - MIN_SHARE, 17)]
    triples = [(a / 10, b / 10, 1 - (a + b) / 10) for a in range(2, 7) for b in range(2, 9 - a)]
    families: list[tuple[Sequence[Sequence[float]], tuple[float, ...], float]] = [
        (pairs, (1, 1), 0),
        (pairs, (1, 1.6), 1.5),
        (pairs, (1.6, 1), 1.5),
        (triples, (1, 1, 1), 4),
    ]
    shapes, handicaps = [], []
    for weightings, widths, handicap in families:
        for weights, apart in itertools.product(weightings, SEPARATIONS):
            shape = _standardised_bumps(weights, widths, apart)
            if _has_clear_dips(shape):
                shapes.append(shape)
                handicaps.append(handicap)
    densities = [shape.weighted_densities(CENTRES).sum(axis=1) for shape in shapes]
    return shapes, _log_bin_masses(densities), np.array(handicaps)


def _has_clear_dips(shape: Bumps) -> bool:
    """A shoulder on a skewed distribution is not a mode."""
    for left, right in itertools.pairwise(shape.means):
        density = shape.weighted_densities(np.linspace(left, right, 21)).sum(axis=1)
        if density.min() > 0.7 * min(density[0], density[-1]):
            return False
    return True


def _without_strays(values: Floats) -> Floats:
    ordered, cut = np.sort(values), len(values) // 20
    low, high = ordered[cut], ordered[-1 - cut]
    margin = 0.5 * (high - low)
    return np.asarray(values[(values >= low - margin) & (values <= high + margin)])


def several_modes(samples: Sequence[Floats]) -> tuple[Floats, list[Bumps]]:
    """For each sample, a p-value against one mode of any skew and tail, and its best bumps."""
    counts = np.zeros((len(samples), BINS))
    scalings = []
    for row, sample in zip(counts, samples, strict=True):
        kept = _without_strays(sample)
        mean, deviation = float(kept.mean()), float(kept.std())
        scalings.append((mean, deviation or 1.0))
        bins = ((kept - mean) / (deviation or 1.0) + REACH) * BINS / (2 * REACH)
        row += np.bincount(bins.clip(0, BINS - 1).astype(int), minlength=BINS)

    shapes, log_masses, handicaps = _several_mode_catalogue()
    fits = counts @ log_masses.T - handicaps
    over_rounded, over_flat = (
        fits.max(axis=1) - (counts @ _one_mode_catalogue(powers).T).max(axis=1)
        for powers in ((0.7, 1.0, 1.4, 2.0), (3.0, 5.0, 10.0, 30.0))
    )
    # The likelihood ratio is taken as χ² with two degrees of freedom. Against flat tops that is
    # too cautious by a nat, as simulation shows.
    p_values = np.exp(-np.minimum(over_rounded, over_flat + 1).clip(0, 700))
    best = [
        shapes[index].rescaled(*scaling)
        for index, scaling in zip(fits.argmax(axis=1), scalings, strict=True)
    ]
    return p_values, best
