"""A gate's log odds as chances."""

from collections.abc import Sequence

import numpy as np

from analysis.arrays import Floats
from analysis.models.default.network import outputs
from analysis.models.default.types import Network, Split

CERTAIN = 40.0  # log odds


def split_chances(gate: Network, splits: Sequence[Split], inputs: Floats) -> Floats:
    """(rows, splits). What a coil's splits leave over goes to its single mode."""
    return chances_among(outputs(gate, inputs), rivals_of([split.coil for split in splits]))


def rivals_of(groups: Sequence[int]) -> Floats:
    """(outputs, outputs) 1 where two outputs exclude each other."""
    return np.asarray(np.equal.outer(groups, groups), dtype=np.float64)


def chances_among(log_odds: Floats, rivals: Floats) -> Floats:
    odds = np.exp(log_odds.astype(np.float64).clip(-2 * CERTAIN, 2 * CERTAIN))
    return np.asarray(odds / (1 + odds @ rivals))
