"""The recorded frames of other texts that sound most like a frame."""

from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import NearestNeighbors

from analysis.arrays import Floats, Ints
from analysis.measures.check_types import MODE_NEIGHBOURS
from analysis.models.folds import utterance_folds
from analysis.signals.features import paper_features
from analysis.signals.types import Frames
from analysis.work import Work

NEIGHBOURS = 100
MIN_STEP = 4  # rows between candidates: closer ones are near copies
MAX_CANDIDATES = 16_000  # keeps the time linear in the size of the corpus
CANDIDATES_PER_NEIGHBOUR = 50  # in a small corpus, 100 neighbours would not sound alike
QUERIES_PER_TASK = 4000


@dataclass(frozen=True)
class Neighbours:
    rows: Ints  # (queries,) ascending
    nearest: Ints  # (queries, neighbours) rows, nearest first

    @property
    def count(self) -> int:
        return int(self.nearest.shape[1])

    def of(self, rows: Ints) -> Ints:
        return self.nearest[np.searchsorted(self.rows, rows)]


def acoustic_neighbours(frames: Frames, rows: Ints, seed: int, work: Work) -> Neighbours:
    """For ascending `rows`. Neighbours come from the other folds, so never from the same text."""
    features, _ = paper_features(frames)
    fold = utterance_folds(frames, seed)[frames.row_utterance]
    step = max(MIN_STEP, -(-len(fold) // MAX_CANDIDATES))
    candidates = np.arange(0, len(fold), step, dtype=np.int32)
    pools = {number: candidates[fold[candidates] != number] for number in np.unique(fold[rows])}
    count = min(
        NEIGHBOURS,
        max(MODE_NEIGHBOURS, len(candidates) // CANDIDATES_PER_NEIGHBOUR),
        *map(len, pools.values()),
    )

    batches, tasks = [], []
    for number, pool in pools.items():
        queries, known = np.flatnonzero(fold[rows] == number), features[pool]
        for batch in np.array_split(queries, -(-len(queries) // QUERIES_PER_TASK)):
            batches.append(batch)
            tasks.append((known, pool, features[rows[batch]], count))
    nearest = np.empty((len(rows), count), dtype=np.int32)
    for batch, found in zip(batches, work.map("Acoustic neighbours", _nearest, tasks), strict=True):
        nearest[batch] = found
    return Neighbours(rows, nearest)


def _nearest(known: Floats, pool: Ints, queries: Floats, count: int) -> Ints:
    search = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(known)
    return np.asarray(pool[search.kneighbors(queries, return_distance=False)])
