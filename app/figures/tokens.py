"""The tokens of one phone, as one coil's positions in the midsagittal plane."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.store import Floats, Ints
from app.figures.style import INK, MUTED, PAPER, STYLES, Figure, axis, figure, marker_size, plain

# In another order than the coils' styles, which a variant should not be taken for.
_GROUP_STYLES = [STYLES[index] for index in (2, 3, 1, 4, 6, 0, 5)]
MOST_GROUPS = len(_GROUP_STYLES)


@dataclass(frozen=True)
class Cloud:
    xy: Floats
    hovers: Sequence[str]
    links: Sequence[str]


def group_style(index: int) -> tuple[str, str, str]:
    return _GROUP_STYLES[index] if index < MOST_GROUPS else (MUTED, "circle-open", "○")


def _trace(cloud: Cloud, members: Ints, marker: dict[str, Any], **settings: Any) -> dict[str, Any]:
    xy = cloud.xy[members].astype(float).round(2)
    size = marker_size(marker["symbol"], 7.5 if len(cloud.xy) < 250 else 5.5)
    return {
        "mode": "markers",
        "x": xy[:, 0].tolist(),
        "y": xy[:, 1].tolist(),
        "marker": {"size": size, "opacity": 0.85, "line": {"color": PAPER, "width": 0.5}, **marker},
        "hovertext": [cloud.hovers[member] for member in members],
        "hoverinfo": "text",
        "customdata": [[cloud.links[member]] for member in members],
        **settings,
    }


def by_group(cloud: Cloud, groups: Mapping[str, Ints]) -> list[dict[str, Any]]:
    styles = map(group_style, range(len(groups)))
    return [
        _trace(
            cloud,
            members,
            {"color": colour, "symbol": symbol},
            name=f"{plain(name)} ({len(members)})",
        )
        for (name, members), (colour, symbol, _) in zip(groups.items(), styles, strict=True)
    ]


def by_order(cloud: Cloud, utterance: Ints, utterances: int) -> list[dict[str, Any]]:
    """Each quarter of the session has its own shape as well as its shade."""
    shades = {
        "#56b4e9": "triangle-left",
        "#1f7fc4": "square",
        "#e69f00": "diamond",
        "#d55e00": "triangle-right",
    }
    edges = np.linspace(0, utterances, len(shades) + 1).round().astype(int)
    return [
        _trace(
            cloud,
            np.flatnonzero((utterance >= first) & (utterance < last)),
            {"color": colour, "symbol": symbol},
            name=f"utterances {first + 1}–{last}",
        )
        for (colour, symbol), first, last in zip(shades.items(), edges, edges[1:], strict=False)
    ]


def token_cloud(
    traces: list[dict[str, Any]], phone: str, coil: str, limits: Floats, *, residuals: bool
) -> Figure:
    """The last trace is an empty ring, which playback moves to the token that is sounding."""
    ring = {
        "mode": "markers",
        "x": [],
        "y": [],
        "marker": {"symbol": "circle-open", "size": 18, "color": INK, "line": {"width": 2}},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    what = plain(f"{coil} in /{phone}/") + (" less prediction" if residuals else "")
    return figure(
        [*traces, ring],
        xaxis=axis(f"{what}, towards the back (mm)", range=limits[0].tolist(), zeroline=residuals),
        yaxis=axis(
            f"{what}, up (mm)", range=limits[1].tolist(), zeroline=residuals, scaleanchor="x"
        ),
        showlegend=True,
        legend={"font": {"size": 11}, "itemsizing": "constant"},
    )
