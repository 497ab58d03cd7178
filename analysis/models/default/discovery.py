"""Which sounds have distinct variants? Only what passes the test on tokens can become a mode.

A sound is a phone where there are labels. With or without them, it can also be a cluster of
similar frames, or the frames in which the spread is widest.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans, vq

from analysis.arrays import Bools, Floats, Ints
from analysis.mixtures.variants import (
    MIN_TOKENS,
    Cloud,
    Ruler,
    clouds_by_sound,
    find_variants,
    group_means,
)
from analysis.models.default.inputs import CLOSE_COLUMNS, Heard
from analysis.models.default.types import Split
from analysis.models.linear import residual_covariance

CLUSTER_COUNTS = (40, 120)
WIDEST_SHARES = (0.005, 0.01, 0.02, 0.04, 0.08)
MIN_RUN = 3  # frames


@dataclass(frozen=True)
class Stretches:
    """Rows divided into tokens of sounds."""

    token: Ints  # (rows,) or -1
    middle: Ints  # (rows,) the same, in the middle half of each token only
    sound: Ints  # (tokens,)
    text: Ints  # (tokens,)

    def within(self, rows: Ints) -> "Stretches":
        return Stretches(self.token[rows], self.middle[rows], self.sound, self.text)

    def clouds(self, residuals: Floats) -> list[Cloud]:
        points = group_means(residuals, self.middle, len(self.sound))
        return list(clouds_by_sound(points, self.sound, self.text).values())


@dataclass(frozen=True)
class Discovery:
    split: Split
    rows: Bools  # those of its tokens
    labelled: bool  # if so, it is known that no other row belongs to the sound


_Candidate = tuple[int, Stretches, Cloud, Ruler]


def discover(
    heard: Heard,
    residuals: Floats,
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
    clusters = [_runs(_clusters(heard, k, rng), heard.clock, row_text) for k in CLUSTER_COUNTS]
    candidates = []
    for coil in coils:
        size = shapes[:, coil, 0] + shapes[:, coil, 1]
        edges = np.quantile(size, 1 - np.array(WIDEST_SHARES))
        widest = [_runs(np.where(size > edge, 0, -1), heard.clock, row_text) for edge in edges]
        candidates += _candidates(coil, [*clusters, *widest], unexplained)
    return found + _confirmed(candidates, unexplained, labelled=False)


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
        (coil, division, cloud, _), verdict = candidates[index], verdicts[index]
        if not verdict.distinct:
            continue
        variant = np.full(len(division.sound) + 1, -1)
        variant[cloud.members] = verdict.variant
        rows = variant[division.token] >= 0
        taken = [rows & other.rows for other in found if other.split.coil == coil]
        if np.sum(taken) > 0.5 * rows.sum():
            continue  # the same frames, found another way
        split = _split(coil, residuals[:, coil], variant[division.middle], verdict.variant)
        found.append(Discovery(split, rows & ~np.any(taken, axis=0), labelled))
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


def _clusters(heard: Heard, count: int, rng: np.random.Generator) -> Ints:
    """(rows,) by K-means on the spectrum's outline."""
    outline = heard.inputs[:, CLOSE_COLUMNS]
    outline = (outline - outline.mean(axis=0)) / np.sqrt(outline.std(axis=0) + np.float32(1e-6))
    sample = outline[rng.choice(len(outline), 60 * count)]
    centres, _ = kmeans(sample, count, iter=1, thresh=1e-2, seed=rng)
    return np.asarray(vq(outline, centres, check_finite=False)[0])


def _runs(row_sound: Ints, clock: Ints, row_text: Ints) -> Stretches:
    """Each unbroken run of one sound is a token. Sound -1 is none."""
    begins = np.append(True, (np.diff(row_sound) != 0) | (np.diff(clock) != 1))
    first, run = np.flatnonzero(begins), np.cumsum(begins) - 1
    length = np.diff(first, append=len(row_sound))
    token = np.where((row_sound >= 0) & (length[run] >= MIN_RUN), run, -1)
    place = (np.arange(len(run)) - first[run] + 0.5) / length[run]
    middle = np.where(np.abs(place - 0.5) <= 0.25, token, -1)
    return Stretches(token, middle, row_sound[first].clip(0), row_text[first])
