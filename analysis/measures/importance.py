"""Which articulator matters for each phone: SVM-projection recursive feature elimination."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from analysis.arrays import Bools, Floats, Ints
from analysis.measures.phone_types import MIN_TOKENS, Importance
from analysis.measures.tallies import phone_tokens
from analysis.signals.types import Frames
from analysis.work import Work

CENTROIDS = 200
DRAWS = 4  # sets of centroids; with one, chance decides between two close channels
MAX_CLUSTERED = 2500  # frames of a class; neighbouring frames are near copies
KMEANS_ITERATIONS = 6  # the centroids only have to summarise the class
MIN_MEASURED = 0.5  # a coil that is missing more often would cost the others their frames


def importance(frames: Frames, seed: int, work: Work) -> Importance:
    """Rank the channels of every phone by how well they tell it from all other phones."""
    shape = (len(frames.phones), len(frames.coils), 2)
    weights, ranks = np.full(shape, np.nan), np.full(shape, -1)
    coil = np.full(len(frames.phones), -1)

    measured = np.isfinite(frames.row_positions.sum(axis=2))
    usable = np.flatnonzero(measured.mean(axis=0) >= MIN_MEASURED)
    usable = usable[(frames.deviations[usable] > 0).all(axis=1)]
    rows = np.flatnonzero(measured[:, usable].all(axis=1) & (frames.row_phone >= 0))
    tokens = phone_tokens(frames, rows)
    phones = np.flatnonzero((tokens >= MIN_TOKENS) & (tokens.sum() - tokens >= MIN_TOKENS))
    if len(usable) == 0 or len(phones) == 0:
        return Importance(weights, ranks, coil)

    channels = frames.row_positions[rows][:, usable].reshape(len(rows), -1)
    channels = (channels - channels.mean(axis=0)) / frames.deviations[usable].ravel()
    channels, row_phone = channels.astype(np.float32), frames.row_phone[rows]
    tasks = [(channels, row_phone == phone, seed) for phone in phones]
    ranked = work.map("Important articulators", rank_channels, tasks, keep=True, local=True)
    for phone, (weight, rank) in zip(phones, ranked, strict=True):
        weights[phone, usable] = weight.reshape(-1, 2)
        ranks[phone, usable] = rank.reshape(-1, 2)
        coil[phone] = usable[weight.argmax() // 2]
    return Importance(weights, ranks, coil)


def rank_channels(channels: Floats, is_phone: Bools, seed: int) -> tuple[Floats, Ints]:
    """Each channel's weight with all channels present, and its rank, 0 for the last one left."""
    rng = np.random.default_rng(seed)
    classes = np.flatnonzero(is_phone), np.flatnonzero(~is_phone)
    draws = [_centroids(channels, classes, rng) for _ in range(DRAWS)]
    weights = current = np.mean([projection_weights(points) for points in draws], axis=0)

    left = np.arange(channels.shape[1])
    ranks = np.zeros_like(left)
    while len(left) > 1:
        weakest = current.argmin()
        ranks[left[weakest]] = len(left) - 1
        left = np.delete(left, weakest)
        current = projection_weights(draws[0][:, left])
    return weights, ranks


def _centroids(channels: Floats, classes: tuple[Ints, Ints], rng: np.random.Generator) -> Floats:
    """Equally many for each class, the phone's first."""
    samples = [
        channels[rng.choice(rows, min(len(rows), MAX_CLUSTERED), replace=False)] for rows in classes
    ]
    # Copies of a frame, which have the same sum, would leave clusters empty.
    samples = [s[np.sort(np.unique(s.sum(axis=1), return_index=True)[1])] for s in samples]
    count = min(CENTROIDS, *map(len, samples))
    # The samples are in random order, so their first points are a random start.
    fits = (
        KMeans(count, init=sample[:count], max_iter=KMEANS_ITERATIONS).fit(sample)
        for sample in samples
    )
    return np.vstack([fit.cluster_centers_ for fit in fits], dtype=float)


def projection_weights(points: Floats) -> Floats:
    """The squared cosine between each axis and the SVM's gradient, averaged over its support.

    The SVM separates the first half of the points from the second.
    """
    gamma = 1 / points.shape[1]
    kernel = rbf_kernel(points, gamma=gamma)
    svm = SVC(kernel="precomputed").fit(kernel, np.repeat([1, 0], len(points) // 2))
    support = points[svm.support_]
    pull = kernel[np.ix_(svm.support_, svm.support_)] * svm.dual_coef_
    squared = (pull @ support - pull.sum(axis=1, keepdims=True) * support) ** 2
    cosines = squared / np.maximum(squared.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(cosines.mean(axis=0))
