"""Which sounds have distinct variants? Only what passes the test on tokens can become a mode.

A sound is a phone where there are labels. With or without them, it can also be a cluster of
similar frames, or the frames in which the spread is widest.
"""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.mixtures.variants import (
    MIN_TOKENS,
    Cloud,
    Ruler,
    find_variants,
    group_means,
)
from analysis.models.default.inputs import Heard
from analysis.models.default.sounds import Stretches, clusters, outlines, runs, widths
from analysis.models.default.spread import whitened_moments, whitened_residuals
from analysis.models.default.types import SHOWN, Split, Spread
from analysis.models.linear import residual_covariance

CLUSTER_COUNTS = (40, 120)
WIDEST_SHARES = (0.004, 0.007, 0.012, 0.02, 0.035, 0.06, 0.1)
UPHOLDING_LEVEL = 1e-4  # strict, because the gate has seen these rows' positions


@dataclass(frozen=True)
class Discovery:
    split: Split
    rows: Bools  # those of its tokens
    ruler: Ruler
    labelled: bool  # if so, it is known that no other row belongs to the sound


_Candidate = tuple[int, Stretches, Cloud, Ruler]


def discover(
    heard: Heard,
    residuals: Floats,
    spread: Spread,
    shapes: Floats,
    row_text: Ints,
    phones: Stretches | None,
    rng: np.random.Generator,
) -> list[Discovery]:
    coils = range(residuals.shape[1])
    found: list[Discovery] = []
    if phones is not None:
        candidates = [each for coil in coils for each in _candidates(coil, [phones], residuals)]
        found = _confirmed(candidates, residuals, labelled=True)

    unexplained = residuals.copy()
    for discovery in found:
        unexplained[discovery.rows, discovery.split.coil] = np.nan
    outline, clock = outlines(heard), heard.clock
    alike = [runs(clusters(outline, count, 10, rng), clock, row_text) for count in CLUSTER_COUNTS]
    whitened = whitened_residuals(spread.root, unexplained)
    by_coil = widths(outline, clock, whitened, whitened_moments(shapes), row_text, rng).T
    candidates = []
    for coil, width in enumerate(by_coil):
        edges = np.quantile(width, 1 - np.array(WIDEST_SHARES))
        widest = [runs(np.where(width > edge, 0, -1), clock, row_text) for edge in edges]
        candidates += _candidates(coil, [*alike, *widest], unexplained)
    return found + _confirmed(candidates, unexplained, labelled=False)


def upheld(
    found: list[Discovery], chances: Floats, residuals: Floats, clock: Ints, row_text: Ints
) -> list[bool]:
    """False for each unlabelled sound whose variants blur in the rows that the gate gives it.

    Two Gaussians also explain a skewed cloud, so such a sound spreads to rows with one mode.
    """

    def holds(index: int, discovery: Discovery) -> bool:
        coil = discovery.split.coil
        rivals = chances * [each.split.coil == coil for each in found]
        given = (rivals.argmax(axis=1) == index) & (rivals.sum(axis=1) > SHOWN)
        clouds = runs(np.where(given, 0, -1), clock, row_text).clouds(residuals[:, coil])
        verdicts = find_variants([(cloud, discovery.ruler) for cloud in clouds])
        return any(verdict.q_value < UPHOLDING_LEVEL for verdict in verdicts)

    return [each.labelled or holds(index, each) for index, each in enumerate(found)]


def _candidates(coil: int, divisions: list[Stretches], residuals: Floats) -> list[_Candidate]:
    """The first division covers all speech, and so says what is usual."""
    clouds = [division.clouds(residuals[:, coil]) for division in divisions]
    if not clouds[0]:
        return []
    ruler = Ruler.of(clouds[0])
    return [
        (coil, division, cloud, ruler)
        for division, its_clouds in zip(divisions, clouds, strict=True)
        for cloud in its_clouds
    ]


def _confirmed(candidates: list[_Candidate], residuals: Floats, labelled: bool) -> list[Discovery]:
    verdicts = find_variants([(cloud, ruler) for *_, cloud, ruler in candidates])
    found: list[Discovery] = []
    for index in np.argsort([verdict.q_value for verdict in verdicts], kind="stable"):
        (coil, division, cloud, ruler), verdict = candidates[index], verdicts[index]
        if not verdict.distinct:
            continue
        variant = np.full(len(division.sound) + 1, -1)
        variant[cloud.members] = verdict.variant
        rows = variant[division.token] >= 0
        taken = [rows & other.rows for other in found if other.split.coil == coil]
        if np.sum(taken) > 0.5 * rows.sum():
            continue  # the same frames, found another way
        split = _split(coil, residuals[:, coil], variant[division.middle], verdict.variant)
        found.append(Discovery(split, rows & ~np.any(taken, axis=0), ruler, labelled))
    return found


def _split(coil: int, residuals: Floats, row_variant: Ints, token_variant: Ints) -> Split:
    tokens = np.bincount(token_variant)
    offsets = group_means(residuals, row_variant, len(tokens))
    own = np.array(
        [residual_covariance(residuals[row_variant == v] - offsets[v]) for v in range(len(tokens))]
    )
    weights = tokens / tokens.sum()
    # A rare variant borrows its shape from the others.
    certainty = (tokens / (tokens + MIN_TOKENS))[:, None, None]
    covariances = certainty * own + (1 - certainty) * np.tensordot(weights, own, 1)
    return Split(coil, weights, offsets, covariances)
