"""K-means clusters of phones in the nf–nΞ plane, and the straight lines between them."""

from itertools import combinations, product

import numpy as np
from sklearn.cluster import KMeans

from analysis.arrays import Floats
from analysis.corpus.types import CONSONANT_CLASSES, VOWEL_CLASSES
from analysis.measures.phone_types import CLUSTER_COUNTS, Clustering
from analysis.signals.types import Frames

STARTS = 20
REACH = 10  # boundaries run this many times the width of the cloud of points


def cluster_phones(frames: Frames, nf: Floats, n_xi: Floats, seed: int) -> tuple[Clustering, ...]:
    """Every clustering that has more distinct points than clusters."""
    found = []
    for (index, coil), vowels in product(enumerate(frames.coils), (False, True)):
        kinds = (*CONSONANT_CLASSES, *VOWEL_CLASSES) if vowels else CONSONANT_CLASSES
        plane = np.column_stack([nf[:, index], n_xi[:, index]])
        wanted = np.array([phone.kind in kinds for phone in frames.phones], dtype=bool)
        members = wanted & np.isfinite(plane).all(axis=1)
        points = plane[members]
        for k in CLUSTER_COUNTS:
            if len(np.unique(points, axis=0)) <= k:
                break
            kmeans = KMeans(k, n_init=STARTS, tol=0, random_state=seed).fit(points)
            order = kmeans.cluster_centers_[:, 1].argsort()
            centres = kmeans.cluster_centers_[order]
            labels = np.full(len(plane), -1)
            labels[members] = order.argsort()[kmeans.labels_]
            reach = REACH * float(np.ptp(points, axis=0).max())
            found.append(Clustering(coil, k, vowels, labels, centres, boundaries(centres, reach)))
    return tuple(found)


def boundaries(centres: Floats, reach: float) -> Floats:
    """(segments, 2, 2) the edges of the centres' Voronoi cells, to `reach` from their midpoints.

    Qhull, and so scipy's Voronoi, refuses two centres or centres in a line.
    """
    segments = []
    for first, second in combinations(range(len(centres)), 2):
        middle, gap = centres[[first, second]].mean(axis=0), centres[second] - centres[first]
        along = np.array([-gap[1], gap[0]]) / np.hypot(*gap)
        # middle + t * along is nearer to the pair than to another centre while slope * t <= room.
        others = np.delete(centres, [first, second], axis=0)
        slope = 2 * (others - centres[first]) @ along
        room = ((others - middle) ** 2).sum(axis=1) - gap @ gap / 4
        low = np.max(room[slope < 0] / slope[slope < 0], initial=-reach)
        high = np.min(room[slope > 0] / slope[slope > 0], initial=reach)
        if low < high and (room[slope == 0] >= 0).all():
            segments.append([middle + low * along, middle + high * along])
    return np.array(segments).reshape(-1, 2, 2)
