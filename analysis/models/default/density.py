"""Puts a coil's single mode and its variants together as one mixture per frame."""

from collections.abc import Sequence

import numpy as np

from analysis.arrays import Floats
from analysis.mixtures import batches
from analysis.mixtures.types import Mixtures
from analysis.models.default.spread import ring_covariances
from analysis.models.default.types import Split, Spread

MIN_WEIGHT = 0.002


def residual_mixtures(
    spread: Spread, shapes: Floats, coil: int, splits: Sequence[Split], chances: Floats
) -> Mixtures:
    """Centred on the regression. `chances` is (rows, splits); other coils' splits are ignored."""
    rings = ring_covariances(spread, shapes, coil)
    rows, count = rings.shape[:2]
    own = [index for index, split in enumerate(splits) if split.coil == coil]
    single = 1 - chances[:, own].sum(axis=1, keepdims=True)
    weights = [single * spread.ring_weights[coil]]
    weights += [chances[:, [index]] * splits[index].weights for index in own]
    offsets = np.concatenate([np.zeros((count, 2)), *(splits[index].offsets for index in own)])
    table = np.concatenate([rings.reshape(-1, 2, 2), *(splits[index].covariances for index in own)])
    shared = np.tile(np.arange(rows * count, len(table)), (rows, 1))
    shape = np.hstack([np.arange(rows * count).reshape(rows, count), shared])
    return batches.from_dense(
        np.hstack(weights), offsets, table, shape=shape, min_weight=MIN_WEIGHT
    )
