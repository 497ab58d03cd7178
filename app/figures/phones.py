"""One coil's phones in the nf–nΞ plane, or by nΞ alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.store import Clustering, Floats
from app.figures.labels import half_size, place_labels
from app.figures.style import (
    INK,
    MUTED,
    PAPER,
    Figure,
    axis,
    coil_style,
    figure,
    marker_size,
    padded,
    plain,
)
from app.table import number

# The least width and the height in pixels, by how many plots there are; then for any more.
_SIZES = {1: (900, 560), 2: (600, 480)}
_SMALLEST = (400, 340)
_MARGIN = {"l": 50, "r": 10, "t": 24, "b": 42}
_LEADER_FROM = 10  # pixels of gap between a point and its label


@dataclass(frozen=True)
class PhonePoint:
    ipa: str
    title: str
    href: str
    item: str  # the phone as an address names it, for the lasso
    chosen: bool
    important: str | None
    nf: float
    nf_interval: Floats
    n_xi: float
    n_xi_interval: Floats
    frames: int
    multimodal: int
    cluster: int  # from 0, or -1


def plot_size(coils: int, sides: int) -> tuple[int, int]:
    """Sides share a row; without any, the coils do."""
    across = sides if sides > 1 else coils
    return _SIZES.get(across, _SMALLEST)[0], _SIZES.get(coils * sides, _SMALLEST)[1]


def _hover(point: PhonePoint) -> str:
    def measure(name: str, value: float, interval: Floats) -> str:
        low, high = (number(end, ".2f") for end in interval)
        return f"{name} {number(value, '.2f')} (95%: {low} to {high})"

    lines = [
        f"<b>{plain(point.title)}</b>",
        measure("nΞ", point.n_xi, point.n_xi_interval),
        *([] if np.isnan(point.nf) else [measure("nf", point.nf, point.nf_interval)]),
        f"{point.multimodal:,} of {point.frames:,} frames multimodal",
        *([f"Important coil: {plain(point.important)}"] if point.important else []),
        *([f"Cluster {point.cluster + 1}"] if point.cluster >= 0 else []),
    ]
    return "<br>".join(lines)


def _markers(
    points: Sequence[PhonePoint], x: Sequence[float], coils: Sequence[str]
) -> dict[str, Any]:
    styles = [
        coil_style(p.important, coils) if p.important else (MUTED, "circle-open", "")
        for p in points
    ]
    return {
        "type": "scatter",
        "mode": "markers",
        "x": list(x),
        "y": [p.n_xi for p in points],
        "marker": {
            "color": [style[0] for style in styles],
            "symbol": [style[1] for style in styles],
            "opacity": [1 if p.chosen else 0.2 for p in points],
            "size": [marker_size(style[1], 9.5) for style in styles],
            "line": {"color": PAPER, "width": 0.8},
        },
        "customdata": [[p.href, p.item] for p in points],
        "hovertext": [_hover(p) for p in points],
        "hoverinfo": "text",
    }


def _lines(segments: Sequence[Any], opacity: float, dash: str = "solid") -> dict[str, Any]:
    """Each segment is two points."""
    x, y = ([v for a, b in segments for v in (a[i], b[i], None)] for i in (0, 1))
    line = {"color": MUTED, "width": 1, "dash": dash}
    return {"x": x, "y": y, "mode": "lines", "line": line, "opacity": opacity, "hoverinfo": "skip"}


def _layout(points: Sequence[PhonePoint], coil: str, coils: Sequence[str]) -> dict[str, Any]:
    used = [name for name in coils if any(p.important == name for p in points)]
    styles = [coil_style(name, coils) for name in used]
    entries = [
        f'<span style="color:{colour}">{glyph}</span> {plain(name)}'
        for name, (colour, _, glyph) in zip(used, styles, strict=True)
    ]
    key = {
        "text": "Important: " + "  ".join(entries),
        "font": {"size": 11, "color": MUTED},
        "showarrow": False,
        **{"xref": "paper", "x": 1, "xanchor": "right", "yref": "paper", "y": 1},
        "yanchor": "bottom",
        "yshift": 3,
    }
    return {
        "margin": _MARGIN,
        "showlegend": False,
        "dragmode": "lasso",
        "annotations": [key] if used else [],
        "yaxis": axis(f"nΞ of {plain(coil)} (z-score)", zeroline=True, automargin=False),
    }


def ranges(points: Sequence[PhonePoint], intervals: bool) -> Floats:
    """[nf or nΞ, lower or upper end] that hold all of these points."""
    nf = [v for p in points for v in (p.nf, *(p.nf_interval if intervals else ()))]
    n_xi = [v for p in points for v in (p.n_xi, *(p.n_xi_interval if intervals else ()))]
    return np.array([padded([0, 1, *nf], 0.12), padded([0, *n_xi], 0.12)])


def plane(
    points: Sequence[PhonePoint],
    coil: str,
    coils: Sequence[str],
    clustering: Clustering | None,
    limits: Floats,
    least_size: tuple[int, int],
    *,
    intervals: bool,
) -> Figure:
    xy = np.array([(p.nf, p.n_xi) for p in points])
    # Labels are placed for the narrowest plot; a wider one only moves them further apart.
    width, height = least_size
    size = (width - _MARGIN["l"] - _MARGIN["r"], height - _MARGIN["t"] - _MARGIN["b"])
    scale = np.array(size) / (limits[:, 1] - limits[:, 0])
    pixels = (xy - limits[:, 0]) * scale
    places = place_labels(pixels, [p.ipa for p in points], size)
    halves = np.array([half_size(p.ipa) for p in points])
    edges = np.clip(pixels, places - halves, places + halves)
    far = np.linalg.norm(edges - pixels, axis=1) > _LEADER_FROM
    leaders = np.stack([xy, edges / scale + limits[:, 0]], axis=1)[far]
    at = places / scale + limits[:, 0]

    traces = [_lines(leaders.tolist(), 0.8, "1px,2px")]
    if clustering:
        traces.append(_lines(clustering.boundaries.tolist(), 0.9, "5px,4px"))
    if intervals:
        shown = [p for p in points if p.chosen]
        across = [[(end, p.n_xi) for end in p.nf_interval] for p in shown]
        upright = [[(p.nf, end) for end in p.n_xi_interval] for p in shown]
        traces.append(_lines(across + upright, 0.3))
    labels = {
        "mode": "text",
        "x": at[:, 0].tolist(),
        "y": at[:, 1].tolist(),
        "text": [plain(p.ipa) for p in points],
        "textfont": {"size": 13, "color": [INK if p.chosen else MUTED for p in points]},
        "hoverinfo": "skip",
    }
    layout = _layout(points, coil, coils)
    layout["yaxis"]["range"] = limits[1].tolist()
    xaxis = axis(
        f"nf of {plain(coil)} (ratio; 1 is as expected)", range=limits[0].tolist(), automargin=False
    )
    return figure(
        [*traces, labels, _markers(points, xy[:, 0].tolist(), coils)], xaxis=xaxis, **layout
    )


def ranking(
    points: Sequence[PhonePoint],
    coil: str,
    coils: Sequence[str],
    limits: Floats,
    *,
    intervals: bool,
) -> Figure:
    ordered = sorted(points, key=lambda p: p.n_xi)
    ranks = list(range(1, len(ordered) + 1))
    bars = [[(rank, end) for end in p.n_xi_interval] for rank, p in enumerate(ordered, 1)]
    # Names alternate above and below the points, which doubles the room for each.
    ends = [p.n_xi_interval if intervals else (p.n_xi, p.n_xi) for p in ordered]
    labels = {
        "mode": "markers+text",
        "marker": {"size": 2 if intervals else 8, "opacity": 0},
        "x": ranks,
        "y": [float(end[rank % 2]) for rank, end in zip(ranks, ends, strict=True)],
        "text": [plain(p.ipa) for p in ordered],
        "textposition": ["top center" if rank % 2 else "bottom center" for rank in ranks],
        "textfont": {"size": 12, "color": [INK if p.chosen else MUTED for p in ordered]},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    layout = _layout(points, coil, coils)
    layout["yaxis"]["range"] = limits[1].tolist()
    xaxis = axis("Phones, most predictable first (rank)", showgrid=False, range=[0, len(ranks) + 1])
    traces = [_lines(bars if intervals else [], 0.6), labels, _markers(ordered, ranks, coils)]
    return figure(traces, xaxis=xaxis, **layout)
