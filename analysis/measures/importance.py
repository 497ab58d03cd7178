"""Which articulator matters for each phone: SVM-projection recursive feature elimination."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from analysis.arrays import Floats, Ints
from analysis.measures.phone_types import MIN_TOKENS, Importance
from analysis.measures.tallies import phone_tokens
from analysis.signals.types import Frames
from analysis.work import Work

CENTROIDS = 200
MAX_CLUSTERED = 3000  # frames of a class; neighbouring frames are near copies
KMEANS_ITERATIONS = 8  # the centroids only have to summarise the class
MIN_MEASURED = 0.5  # a coil that is missing more often would cost the others their frames


def importance(frames: Frames, seed: int, work: Work) -> Importance:
    """Rank the channels of every phone by how well they tell it from all other phones."""
    shape = (len(frames.phones), len(frames.coils), 2)
    weights, ranks = np.full(shape, np.nan), np.full(shape, -1)
    coil = np.full(len(frames.phones), -1)

    measured = np.isfinite(frames.row_positions).all(axis=2)
    usable = np.flatnonzero(measured.mean(axis=0) >= MIN_MEASURED)
    usable = usable[(frames.deviations[usable] > 0).all(axis=1)]
    rows = np.flatnonzero(measured[:, usable].all(axis=1) & (frames.row_phone >= 0))
    tokens = phone_tokens(frames, rows)
    phones = np.flatnonzero((tokens >= MIN_TOKENS) & (tokens.sum() - tokens >= MIN_TOKENS))
    if len(usable) == 0 or len(phones) == 0:
        return Importance(weights, ranks, coil)

    channels = frames.row_positions[rows][:, usable].reshape(len(rows), -1)
    channels = (channels - channels.mean(axis=0)) / frames.deviations[usable].ravel()
    row_phone = frames.row_phone[rows]
    rng = np.random.default_rng(seed)

    def sample(members: Ints) -> Floats:
        chosen = rng.choice(members, min(len(members), MAX_CLUSTERED), replace=False)
        return np.asarray(channels[chosen], dtype=np.float32)

    tasks = [
        (sample(np.flatnonzero(row_phone == p)), sample(np.flatnonzero(row_phone != p)), seed)
        for p in phones
    ]
    ranked = work.map("Important articulators", rank_channels, tasks)
    for phone, (weight, rank) in zip(phones, ranked, strict=True):
        weights[phone, usable] = weight.reshape(-1, 2)
        ranks[phone, usable] = rank.reshape(-1, 2)
        coil[phone] = usable[rank.argmin() // 2]
    return Importance(weights, ranks, coil)


def rank_channels(phone: Floats, rest: Floats, seed: int) -> tuple[Floats, Ints]:
    """Each channel's weight with all channels present, and its rank, 0 for the last one left."""
    classes = [np.unique(members, axis=0) for members in (phone, rest)]
    count = min(CENTROIDS, *map(len, classes))
    kmeans = KMeans(count, init="random", n_init=1, max_iter=KMEANS_ITERATIONS, random_state=seed)
    points = np.vstack([kmeans.fit(members).cluster_centers_ for members in classes], dtype=float)
    labels = np.repeat([1, 0], count)

    left = np.arange(points.shape[1])
    ranks = np.zeros_like(left)
    weights = current = projection_weights(points, labels)
    while len(left) > 1:
        weakest = current.argmin()
        ranks[left[weakest]] = len(left) - 1
        left = np.delete(left, weakest)
        if len(left) > 1:
            current = projection_weights(points[:, left], labels)
    return weights, ranks


def projection_weights(points: Floats, labels: Ints) -> Floats:
    """The squared cosine between each axis and the SVM's gradient, averaged over its support."""
    gamma = 1 / points.shape[1]
    kernel = rbf_kernel(points, gamma=gamma)
    svm = SVC(kernel="precomputed").fit(kernel, labels)
    support = points[svm.support_]
    pull = kernel[np.ix_(svm.support_, svm.support_)] * svm.dual_coef_
    squared = (pull @ support - pull.sum(axis=1, keepdims=True) * support) ** 2
    cosines = squared / np.maximum(squared.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(cosines.mean(axis=0))
