"""Figures with a row for each coil and a column for each phone or utterance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.store import Floats
from app.figures.style import INK, MUTED, Figure, axis, figure, plain

_ROW_HEIGHT = 20
_MOST_NAMED_COLUMNS = 70
BLUE, ORANGE, GREEN = "31,127,196", "213,94,0", "0,158,115"
VERDICT_MARKERS = {
    "discrete": {"symbol": "diamond", "size": 12, "color": "#d55e00"},
    "continuous": {"symbol": "circle-open", "size": 10, "color": "#1f7fc4", "line": {"width": 2}},
    "absent": {"symbol": "circle", "size": 4, "color": MUTED, "opacity": 0.6},
    "untested": {"symbol": "line-ew-open", "size": 5, "color": MUTED, "opacity": 0.6},
}


@dataclass(frozen=True)
class Cells:
    """What fills a heat map, as [coil][column]."""

    values: Floats
    hovers: Sequence[Sequence[str]]
    links: Sequence[Sequence[str]]
    coils: Sequence[str]
    phones: Sequence[str] = ()  # without them, the columns are utterances
    texts: Sequence[Sequence[str]] = ()


def grid_height(rows: int) -> int:
    return max(rows, 4) * _ROW_HEIGHT + 50


def _axes(columns: Sequence[str], rows: Sequence[str]) -> dict[str, Any]:
    def named(names: Sequence[str], size: int) -> dict[str, Any]:
        return {
            "tickvals": list(range(len(names))),
            "ticktext": [plain(name) for name in names],
            "tickfont": {"size": size, "color": INK},
        }

    bare = {
        "showgrid": False,
        "showline": False,
        "ticks": "",
        "ticklabelstandoff": 3,
    }
    names = named(columns, 13) if columns else {}
    return {
        "xaxis": axis("Phone" if columns else "Utterance (recording order)", **bare, **names),
        "yaxis": axis("Coil", **bare, **named(rows, 11), range=[len(rows) - 0.5, -0.5]),
        "margin": {"l": 52, "r": 12, "t": 2, "b": 44},
    }


def heat_map(cells: Cells, unit: str, hue: str, *, from_zero: bool) -> Figure:
    values, columns = cells.values, cells.phones
    known = values[np.isfinite(values)]
    most = float(known.max()) if len(known) else 1.0
    least = 0.0 if from_zero or not len(known) else float(known.min())
    trace = {
        "type": "heatmap",
        "z": values.tolist(),
        "x0": 0 if columns else 1,
        "zmin": least,
        "zmax": most,
        # One hue that fades out suits white and dark alike, and keeps the numbers legible.
        "colorscale": [[0, f"rgba({hue},0.04)"], [1, f"rgba({hue},0.8)"]],
        "colorbar": {
            "title": {"text": unit, "side": "right", "font": {"size": 11, "color": MUTED}},
            "tickfont": {"size": 10, "color": MUTED},
            **{"thickness": 8, "outlinewidth": 0, "xpad": 6, "ypad": 4, "x": 1, "nticks": 5},
        },
        "xgap": 1 if columns else 0,
        "ygap": 1,
        "hovertext": cells.hovers,
        "hoverinfo": "text",
        "customdata": [[[href] for href in row] for row in cells.links],
    }
    if cells.texts and len(columns) <= _MOST_NAMED_COLUMNS:
        trace |= {
            "text": cells.texts,
            "texttemplate": "%{text}",
            "textfont": {"size": 10, "color": INK},
        }
    layout = _axes(columns, cells.coils)
    layout["margin"]["r"] = 70
    return figure([trace], **layout)


def verdict_map(
    cells: Sequence[tuple[int, int, str, str, str]],
    *,
    columns: Sequence[str],
    rows: Sequence[str],
    current: tuple[int, int] | None,
) -> Figure:
    """A cell is its column, row, verdict, hover text and link."""
    traces = []
    for verdict, marker in VERDICT_MARKERS.items():
        own = [cell for cell in cells if cell[2] == verdict]
        traces.append(
            {
                "mode": "markers",
                "name": f"{verdict} ({len(own)})",
                "x": [cell[0] for cell in own],
                "y": [cell[1] for cell in own],
                "marker": marker,
                "hovertext": [cell[3] for cell in own],
                "hoverinfo": "text",
                "customdata": [[cell[4]] for cell in own],
            }
        )
    layout = _axes(columns, rows)
    layout["margin"]["r"] = 130
    layout["xaxis"]["range"] = [-0.5, len(columns) - 0.5]
    if current:
        x, y = current
        box = {"x0": x - 0.45, "x1": x + 0.45, "y0": y - 0.48, "y1": y + 0.48}
        layout["shapes"] = [{"type": "rect", **box, "line": {"color": INK, "width": 1.5}}]
    return figure(
        traces, showlegend=True, legend={"x": 1.005, "y": 1, "font": {"size": 11}}, **layout
    )
