"""Colours, markers and layout that all figures share.

Figures are plain dicts in print colours, so a download is fit for paper whatever the theme.
On screen, base.css maps INK, MUTED, GRID and PAPER to the theme's own.
"""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Figure = dict[str, Any]

INK = "#1c2128"
MUTED = "#5b6470"
GRID = "#e3e6ea"
PAPER = "#ffffff"
FONT = "'Noto Sans', 'Segoe UI', 'Helvetica Neue', Arial, sans-serif"

# Okabe and Ito's palette, with an olive for its yellow and a violet for its black, so that every
# colour shows on both white and near-black. Each has a Plotly symbol and the same shape as text.
STYLES = (
    ("#d55e00", "circle", "●"),
    ("#009e73", "square", "■"),
    ("#1f7fc4", "diamond", "◆"),
    ("#e69f00", "triangle-up", "▲"),
    ("#cc79a7", "triangle-down", "▼"),
    ("#56b4e9", "cross", "✚"),
    ("#8c6fd9", "star", "★"),
    ("#999933", "x", "✖"),
    ("#8b949e", "pentagon", "⬟"),
    ("#b5714f", "hexagon", "⬢"),
    ("#44aa99", "triangle-left", "◀"),
    ("#aa4499", "triangle-right", "▶"),
)
_KNOWN_COILS = ("TT", "TB", "TD", "LL", "UL", "LJ", "V", "TR")


def coil_style(coil: str, coils: Sequence[str]) -> tuple[str, str, str]:
    """Colour, Plotly symbol and glyph. `coils` are all of the speaker's coils."""
    if coil in _KNOWN_COILS:
        return STYLES[_KNOWN_COILS.index(coil)]
    taken = {_KNOWN_COILS.index(other) for other in coils if other in _KNOWN_COILS}
    free = [style for index, style in enumerate(STYLES) if index not in taken]
    own_names = [other for other in coils if other not in _KNOWN_COILS]
    return free[own_names.index(coil) % len(free)]


def marker_size(symbol: str, size: float) -> float:
    """Plotly draws triangles and stars smaller than its other symbols."""
    return size * 1.25 if symbol.startswith(("triangle", "star")) else size


def plain(text: str) -> str:
    """Users' text for any Plotly label, which would otherwise read tags, `%{x}` and TeX in it."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def axis(title: str, **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "standoff": 6, "font": {"size": 12, "color": MUTED}},
        "tickfont": {"size": 11, "color": MUTED},
        "gridcolor": GRID,
        "linecolor": MUTED,
        "tickcolor": MUTED,
        "showline": True,
        "ticks": "outside",
        "ticklen": 3,
        "zeroline": False,
        "zerolinecolor": GRID,
        "zerolinewidth": 2,
        "automargin": True,
        **settings,
    }


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    """A point whose `customdata` is a list that starts with an address opens it on a click."""
    defaults: dict[str, Any] = {
        "font": {"family": FONT, "size": 12, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "margin": {"l": 48, "r": 12, "t": 10, "b": 40},
        "hovermode": "closest",
        "dragmode": False,
        "hoverlabel": {
            "bgcolor": "#22272e",
            "bordercolor": "#6e7781",
            "font": {"color": "#f0f3f6", "size": 12, "family": FONT},
            "align": "left",
        },
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 11}},
    }
    merged = {**defaults, **layout}
    # Like a zoom, a hidden trace would be a view that no address restores.
    merged["legend"] = {**merged["legend"], "itemclick": False, "itemdoubleclick": False}
    return {"data": traces, "layout": merged}


def padded(values: ArrayLike, share: float) -> list[float]:
    """An axis range that holds all finite values, with this share of their span on each side."""
    finite = np.asarray(values, dtype=float)
    finite = finite[np.isfinite(finite)]
    least, most = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    margin = share * (most - least) or 1.0
    return [least - margin, most + margin]
