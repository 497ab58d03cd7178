"""The picture that `check` saves: where each coil is, and how its mean moves over the session."""

from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from analysis.arrays import Floats
from analysis.errors import PolytractError
from analysis.signals.types import Frames
from app.figures.style import coil_style

_SUFFIXES = (".png", ".pdf", ".svg")
_MOST_POINTS = 4000
_ROW_INCHES = 4.6
_MOST_PIXELS = 30_000


@dataclass(frozen=True)
class _Row:
    speaker: str
    coils: tuple[str, ...]
    points: Floats  # (points, coils, 2) as recorded
    means: Floats  # (utterances, coils, 2) as recorded
    palate: Floats | None


class CoilPicture:
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in _SUFFIXES:
            raise PolytractError(f"{path}: end the picture's name in {' or '.join(_SUFFIXES)}.")
        self._path = path
        self._rows: list[_Row] = []

    def add(self, frames: Frames) -> None:
        rows = slice(None, None, max(1, len(frames.row_utterance) // _MOST_POINTS))
        points = frames.row_positions[rows] - frames.cleaning.shifts[frames.row_utterance[rows]]
        palate = None if frames.palate_estimated else frames.palate
        self._rows.append(
            _Row(frames.speaker, frames.coils, points, frames.cleaning.raw_means, palate)
        )

    def save(self) -> None:
        if not self._rows:
            raise PolytractError(f"{self._path} is not written, because no coil could be read.")
        height = _ROW_INCHES * len(self._rows)
        with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}):
            figure = Figure(figsize=(13, height), layout="constrained")
            panels = figure.subfigures(len(self._rows), squeeze=False)[:, 0]
            for panel, row in zip(panels, self._rows, strict=True):
                _draw(panel, row)
            try:
                figure.savefig(self._path, dpi=min(110, _MOST_PIXELS / height))
            except OSError as error:
                raise PolytractError(
                    f"{self._path} cannot be written: {error.strerror}. Choose another place."
                ) from error


def _draw(panel: SubFigure, row: _Row) -> None:
    axes = panel.subplot_mosaic([["clouds", "x"], ["clouds", "y"]])
    panel.suptitle(row.speaker, x=0.01, ha="left", weight="bold", size=12)
    for index, coil in enumerate(row.coils):
        colour = coil_style(coil, row.coils)[0]
        _draw_cloud(axes["clouds"], row.points[:, index], coil, colour)
        means = row.means[:, index]
        known = np.isfinite(means[:, 0])
        if known.any():
            moved = means - np.median(means[known], axis=0)
            for axis, values in zip("xy", moved.T, strict=True):
                order = np.arange(1, len(values) + 1)
                axes[axis].plot(order, values, ".-", color=colour, lw=0.5, ms=2.5, alpha=0.8)
    if row.palate is not None:
        axes["clouds"].plot(*row.palate.T, color="0.25", lw=1.5)
    axes["clouds"].set_aspect("equal", adjustable="datalim")
    axes["clouds"].set(
        title="As recorded: the lips belong on the left, the upper lip on top",
        xlabel="front to back (mm)",
        ylabel="height (mm)",
    )
    axes["x"].set(title="Each utterance's mean, less the coil's usual one", ylabel="back (mm)")
    axes["y"].set(xlabel="utterance, in recording order", ylabel="up (mm)")
    for each in axes.values():
        each.spines[["top", "right"]].set_visible(False)


def _draw_cloud(axes: Axes, points: Floats, coil: str, colour: str) -> None:
    points = points[np.isfinite(points[:, 0])]
    if len(points):
        opacity = float(np.clip(600 / len(points), 0.15, 0.7))
        axes.plot(*points.T, ".", color=colour, ms=2.5, mew=0, alpha=opacity, rasterized=True)
        x, y = np.median(points, axis=0)
        box = {"boxstyle": "round,pad=0.2", "fc": "white", "ec": colour}
        axes.text(x, y, coil, ha="center", va="center", weight="bold", bbox=box)
