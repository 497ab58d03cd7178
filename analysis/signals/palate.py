"""A palate for corpora without a trace: the highest that the tongue was seen to go."""

import numpy as np
from scipy import ndimage

from analysis.arrays import Floats
from analysis.corpus.types import TONGUE_COILS

STEP_MM = 1.0
FEWEST_POINTS = 200
_HEIGHT_PERCENTILE = 99.8
_BEND_MM = 40.0  # no dip between two coils' clouds is followed more tightly than this radius


def estimate_palate(positions: Floats, coils: tuple[str, ...]) -> Floats | None:
    """(points, 2) front to back, from (frames, coils, 2); None without enough tongue positions."""
    points = positions[:, [coil in TONGUE_COILS for coil in coils]].reshape(-1, 2)
    x, y = points[np.isfinite(points[:, 0])].T
    if len(x) < FEWEST_POINTS:
        return None
    front, back = np.percentile(x, [0.5, 99])
    grid = np.arange(front, back + STEP_MM / 2, STEP_MM)
    if len(grid) < 3:
        return None
    column = np.round((x - front) / STEP_MM)
    heights = np.full(len(grid), y.min(), dtype=np.float64)
    for index in range(len(grid)):
        if (inside := column == index).any():
            heights[index] = np.percentile(y[inside], _HEIGHT_PERCENTILE)
    # Roll a wheel along the top of the clouds: it bridges the dips and keeps the alveolar ridge.
    wheel = -((np.arange(-len(grid), len(grid) + 1) * STEP_MM) ** 2) / (2 * _BEND_MM)
    padded = np.pad(heights, len(grid), constant_values=-1e3)
    rolled = ndimage.grey_closing(padded, structure=wheel)[len(grid) : -len(grid)]
    return np.column_stack([grid, ndimage.gaussian_filter1d(rolled, 1.0, mode="nearest")])
