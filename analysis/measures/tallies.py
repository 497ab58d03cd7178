"""Counts and means over rows, and the paper's Tables 1 to 3, which consist of them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from analysis.arrays import Bools, Floats, Ints
from analysis.measures.phone_types import PHONE_CLASS_KINDS, Tables
from analysis.measures.types import CoilDensities
from analysis.signals.types import Frames


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """NaN where there is nothing to divide by."""
    below = np.asarray(denominator)
    return np.asarray(np.divide(numerator, np.where(below > 0, below, np.nan)))


def coil_means(values: Floats | Bools, where: Bools | None = None) -> Floats:
    """(coils + 1,) means of (rows, coils) values, then their mean over all coils, without NaNs."""
    counted = np.isfinite(values) if where is None else np.isfinite(values) & where
    sums, counts = np.where(counted, values, 0).sum(axis=0, dtype=float), counted.sum(axis=0)
    return ratio(np.append(sums, sums.sum()), np.append(counts, counts.sum()))


def multimodal_rows(frames: Frames, coils: Mapping[str, CoilDensities]) -> Bools:
    """(rows, coils)"""
    return np.column_stack([coils[name].n_modes > 1 for name in frames.coils])


def row_entropies(frames: Frames, coils: Mapping[str, CoilDensities]) -> Floats:
    """(rows, coils)"""
    return np.column_stack([coils[name].entropy for name in frames.coils]).astype(float)


def phone_tokens(frames: Frames, rows: Ints) -> Ints:
    """(phones,) how many tokens of each phone hold one of these rows."""
    tokens = np.unique(frames.row_token[rows])
    return np.bincount(frames.tokens.phone[tokens[tokens >= 0]], minlength=len(frames.phones))


def paper_tables(frames: Frames, coils: Mapping[str, CoilDensities]) -> Tables:
    multimodal, entropy = multimodal_rows(frames, coils), row_entropies(frames, coils)
    classes = [
        np.isin(frames.row_phone, [i for i, p in enumerate(frames.phones) if p.kind in kinds])
        for kinds in PHONE_CLASS_KINDS
    ]
    return Tables(
        coils=frames.coils,
        multimodal=coil_means(multimodal),
        entropy=np.array([coil_means(entropy, rows) for rows in (~multimodal, multimodal, None)]),
        class_multimodal=np.array([coil_means(multimodal[rows])[-1] for rows in classes]),
        class_entropy=np.array([coil_means(entropy[rows])[-1] for rows in classes]),
    )
