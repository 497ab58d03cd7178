"""Sounds found without labels. No frame is assigned by looking at its own positions."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans

from analysis.arrays import Floats, Ints
from analysis.mixtures.variants import Cloud, clouds_by_sound, group_means
from analysis.models.default.inputs import CLOSE_COLUMNS, Heard, smoother

MIN_RUN = 3  # frames
SAMPLE_PER_CLUSTER = 40
CODEBOOKS = 6
MAX_CODES = 400
ROWS_PER_CODE = 150
PRIOR_ROWS = 30  # of usual width, added to every code
OUTLIER = 3.0  # deviations; a longer residual is shortened to this

# A cluster that ends up empty does no harm here.
warnings.filterwarnings("ignore", "Number of distinct clusters")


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


def runs(row_sound: Ints, clock: Ints, row_text: Ints) -> Stretches:
    """Each unbroken run of one sound is a token. Sound -1 is none."""
    begins = np.append(True, (np.diff(row_sound) != 0) | (np.diff(clock) != 1))
    first, run = np.flatnonzero(begins), np.cumsum(begins) - 1
    length = np.diff(first, append=len(row_sound))
    token = np.where((row_sound >= 0) & (length[run] >= MIN_RUN), run, -1)
    place = (np.arange(len(run)) - first[run] + 0.5) / length[run]
    middle = np.where(np.abs(place - 0.5) <= 0.25, token, -1)
    return Stretches(token, middle, row_sound[first].clip(0), row_text[first])


def outlines(heard: Heard) -> Floats:
    """The spectrum's outline around each row, halfway to standardised."""
    outline = np.ascontiguousarray(heard.inputs[:, CLOSE_COLUMNS])
    outline -= outline.mean(axis=0)
    return np.asarray(outline / np.sqrt(outline.std(axis=0) + np.float32(1e-6)))


def clusters(outline: Floats, count: int, iterations: int, rng: np.random.Generator) -> Ints:
    """(rows,) by K-means."""
    sample = outline[rng.permutation(len(outline))[: SAMPLE_PER_CLUSTER * count]]
    start = np.unique(sample[:count], axis=0)
    means = KMeans(len(start), init=start, n_init=1, max_iter=iterations).fit(sample)
    return np.asarray(means.predict(outline), dtype=np.int64)


def widths(
    outline: Floats,
    clock: Ints,
    whitened: Floats,
    predicted: Floats,
    row_text: Ints,
    rng: np.random.Generator,
) -> Floats:
    """(rows, coils) how wide the residuals are, along their long axis, where a row sounds.

    `predicted` is the spread network's (rows, coils, 3) variances and covariance. It is added to
    what similar rows of other texts show, which is noisier but does not blur a rare sound.
    """
    length = np.hypot(whitened[..., 0], whitened[..., 1]).clip(min=OUTLIER)
    x, y = np.moveaxis(whitened * (OUTLIER / length[..., None]), 2, 0)
    products = np.stack([x * x, x * y, y * y], axis=2)
    excess = np.nan_to_num(products - np.nanmean(products, axis=0)).reshape(len(clock), -1)
    counted = np.column_stack([excess, np.ones(len(clock), np.float32)])
    codes = int(np.clip(len(clock) // ROWS_PER_CODE, 1, MAX_CODES))
    shown = np.zeros_like(excess)
    for _ in range(CODEBOOKS):
        code = clusters(outline, codes, 2, rng)
        _, code_in_text = np.unique(row_text * codes + code, return_inverse=True)
        others = _group_sums(counted, code) - _group_sums(counted, code_in_text)
        shown += others[:, :-1] / (others[:, -1:] + PRIOR_ROWS)
    both = predicted + (smoother(clock, 1.5) @ shown).reshape(predicted.shape) / CODEBOOKS
    xx, xy, yy = np.moveaxis(both, 2, 0)
    return np.asarray((xx + yy) / 2 + np.hypot((xx - yy) / 2, xy))


def _group_sums(values: Floats, group: Ints) -> Floats:
    """For each row, the sum over the rows of its group."""
    members = csr_array((np.ones(len(group), np.float32), group, np.arange(len(group) + 1)))
    return np.asarray((members.T @ values)[group])
