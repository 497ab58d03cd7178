"""Places for points' labels, such that no two overlap and none hides a point."""

from collections.abc import Sequence

import numpy as np

from analysis.store import Floats

CHARACTER_WIDTH = 7.5  # pixels, as is every length here
LINE_HEIGHT = 14.0
POINT_RADIUS = 5.0
_ANGLES = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_GAPS = np.arange(1, 140, 7)


def half_size(text: str) -> Floats:
    return np.array([(CHARACTER_WIDTH * len(text) + 3) / 2, LINE_HEIGHT / 2])


def place_labels(points: Floats, texts: Sequence[str], size: tuple[float, float]) -> Floats:
    """(points, 2) the centre of each label: the nearest free place within `size`."""
    centres, halves = points.copy(), np.full(points.shape, POINT_RADIUS)
    places = np.empty_like(points)
    # Crowded points choose first, since they have the fewest places near them.
    crowding = (np.linalg.norm(points[:, None] - points, axis=2) < 30).sum(axis=1)
    for index in np.argsort(-crowding, kind="stable"):
        half = half_size(texts[index])
        reach = half + POINT_RADIUS + _GAPS[:, None, None]
        candidates = (points[index] + reach * _DIRECTIONS).reshape(-1, 2)
        clashes = (np.abs(candidates[:, None] - centres) < half + halves).all(axis=2).sum(axis=1)
        outside = ((candidates < half) | (candidates > np.array(size) - half)).any(axis=1)
        places[index] = candidates[np.argmin(clashes + len(points) * outside)]
        centres, halves = np.vstack([centres, places[index]]), np.vstack([halves, half])
    return places
