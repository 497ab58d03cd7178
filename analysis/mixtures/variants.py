"""Do the tokens of a sound fall into distinct variants?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import false_discovery_control, hypergeom

from analysis.arrays import Bools, Floats, Ints
from analysis.mixtures.shapes import several_modes

MIN_TOKENS = 25
MIN_TEXTS_PER_VARIANT = 3
# A variant is missing from a third of the recordings when it has this part of its usual share
# there, and chance would do that as seldom as this.
MISSING_SHARE, MISSING_CHANCE = 0.25, 0.001
FALSE_DISCOVERY_RATE = 0.05
WIDE = 1.5  # times the usual spread
WIDE_SHARE = 0.8  # of the error budget, which goes to wide clouds
# Directions tried, as turns from the cloud's long axis, and each one's share of its budget.
TURNS = np.radians([0, 45, 90, 135])
TURN_SHARES = np.array([0.7, 0.1, 0.1, 0.1])


@dataclass(frozen=True)
class Cloud:
    """One sound's tokens at one coil, in recording order."""

    members: Ints  # (tokens,) which tokens these are, for the caller
    points: Floats  # (tokens, 2) position less what the acoustics predict, in mm
    texts: Ints  # (tokens,) the text that each was spoken in


@dataclass(frozen=True)
class Ruler:
    """Measures a coil's clouds against its usual one."""

    whitening: Floats  # (2, 2)

    @classmethod
    def of(cls, clouds: Sequence[Cloud]) -> "Ruler":
        covariances = np.array([np.cov(cloud.points.T) for cloud in clouds]) + 1e-9 * np.eye(2)
        sizes = np.trace(covariances, axis1=1, axis2=2)
        usual = covariances[sizes <= np.quantile(sizes, 0.75)].mean(axis=0)
        ruler = cls(np.linalg.inv(np.linalg.cholesky(usual)).T)
        spread = np.median([ruler.along_axes(cloud)[:, 0].std() for cloud in clouds])
        return cls(ruler.whitening / (spread or 1))

    def along_axes(self, cloud: Cloud) -> Floats:
        """(tokens, 2) along the cloud's long and short axes; 1 is the usual cloud's spread."""
        points = (cloud.points - cloud.points.mean(axis=0)) @ self.whitening
        return np.asarray(points @ np.linalg.eigh(points.T @ points)[1][:, ::-1])


@dataclass(frozen=True)
class Variants:
    q_value: float
    spread: float  # along the long axis, over that of the coil's usual cloud
    variant: Ints  # (tokens,) commonest first; all 0 unless the variants are distinct

    @property
    def distinct(self) -> bool:
        return bool(self.variant.any())


def group_means(values: Floats, group: Ints, groups: int) -> Floats:
    """(groups, 2) from (rows, 2). Leaves out group -1 and NaN; an empty group is NaN."""
    used = np.flatnonzero((group >= 0) & np.isfinite(values[:, 0] + values[:, 1]))
    counts = np.bincount(group[used], minlength=groups)
    sums = np.column_stack([np.bincount(group[used], axis, groups) for axis in values[used].T])
    return np.asarray(sums / np.where(counts > 0, counts, np.nan)[:, None])


def clouds_by_sound(points: Floats, sound: Ints, texts: Ints) -> dict[int, Cloud]:
    """The sounds that have enough measured tokens. Each argument has one entry per token."""
    measured = np.isfinite(points).all(axis=1)
    clouds = {}
    for each in np.flatnonzero(np.bincount(sound[measured]) >= MIN_TOKENS):
        members = np.flatnonzero(measured & (sound == each))
        clouds[int(each)] = Cloud(members, points[members], texts[members])
    return clouds


def design_effect(values: Floats, texts: Ints) -> float:
    """How many tokens are worth one independent token, since those of one text are alike."""
    centred = values - values.mean()
    between = float(np.sum(np.bincount(texts, centred) ** 2))
    return max(1.0, between / (float(centred @ centred) or 1))


def find_variants(clouds: Sequence[tuple[Cloud, Ruler]]) -> list[Variants]:
    """Test all clouds as one family, with the false discovery rate controlled."""
    if not clouds:
        return []
    directions = np.stack([np.cos(TURNS), np.sin(TURNS)])
    projections = [(ruler.along_axes(cloud) @ directions).T for cloud, ruler in clouds]
    raw, bumps = several_modes([line for lines in projections for line in lines])

    p_values = np.ones(len(clouds))
    labels: list[Ints] = [np.zeros(len(cloud.points), dtype=np.int64) for cloud, _ in clouds]
    by_cloud = raw.reshape(len(clouds), len(TURNS))
    for index in np.flatnonzero((by_cloud < TURN_SHARES).any(axis=1)).tolist():
        texts, lines = clouds[index][0].texts, projections[index]
        effects = np.array([design_effect(line, texts) for line in lines])
        by_turn = by_cloud[index] ** (1 / effects) / TURN_SHARES
        turn = int(by_turn.argmin())
        variant = _commonest_first(bumps[index * len(TURNS) + turn].nearest(lines[turn]))
        if variant.any() and all(_recurs(variant == each, texts) for each in np.unique(variant)):
            p_values[index], labels[index] = min(1.0, by_turn[turn]), variant

    spreads = np.array([lines[0].std() for lines in projections])
    weighted = np.where(p_values < 1, p_values / _budget_weights(spreads), 1)
    q_values = false_discovery_control(weighted.clip(0, 1))
    return [
        Variants(float(q), float(spread), variant * (q <= FALSE_DISCOVERY_RATE))
        for q, spread, variant in zip(q_values, spreads, labels, strict=True)
    ]


def _recurs(own: Bools, texts: Ints) -> bool:
    """Whether a variant is a way of speaking, and not one text's or one sitting's doing."""
    third = len(own) // 3
    fewest = np.convolve(own, np.ones(third), "valid").min()
    missing = (
        fewest < MISSING_SHARE * own.mean() * third
        and hypergeom.cdf(fewest, len(own), own.sum(), third) < MISSING_CHANCE
    )
    return len(np.unique(texts[own])) >= MIN_TEXTS_PER_VARIANT and not missing


def _budget_weights(spreads: Floats) -> Floats:
    """Variants widen a cloud, and the test of shape ignores width, so width may steer it."""
    wide = spreads >= WIDE
    if not wide.any():
        return np.ones(len(spreads))
    return np.asarray(1 - WIDE_SHARE + WIDE_SHARE * wide / wide.mean())


def _commonest_first(labels: Ints) -> Ints:
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
