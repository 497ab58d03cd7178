"""The figures of the Checks page."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis.store import Floats
from app.figures.style import (
    INK,
    MUTED,
    Figure,
    axis,
    coil_style,
    figure,
    marker_size,
    padded,
    plain,
)

_TOP_MARGIN = {"l": 50, "r": 12, "t": 28, "b": 42}


def _coil_line(coil: str, coils: Sequence[str], x: Any, y: Floats, hover: str) -> dict[str, Any]:
    colour, symbol, _ = coil_style(coil, coils)
    return {
        "mode": "lines+markers",
        "name": plain(coil),
        "x": np.asarray(x).tolist(),
        "y": y.tolist(),
        "line": {"color": colour, "width": 1.3},
        "marker": {"symbol": symbol, "size": marker_size(symbol, 6)},
        "hovertemplate": f"<b>{plain(coil)}</b><br>{hover}<extra></extra>",
    }


def calibration(
    nominal: Floats, observed: dict[str, Floats], coils: Sequence[str], links: dict[str, str]
) -> Figure:
    honest = {
        "mode": "lines",
        "name": "honest",
        "x": [0, 100],
        "y": [0, 100],
        "line": {"color": MUTED, "width": 1, "dash": "5px,4px"},
        "hoverinfo": "skip",
    }
    hover = "The %{x:.0f}% region holds %{y:.1f}%"
    lines = [
        _coil_line(c, coils, 100 * nominal, 100 * share, hover)
        | {"customdata": [[links[c]]] * len(share)}
        for c, share in observed.items()
    ]
    return figure(
        [*lines, honest],
        xaxis=axis("Mass of the predicted region (%)", range=[0, 101]),
        yaxis=axis("Positions inside it (%)", range=[0, 101]),
        legend={"font": {"size": 11}},
    )


def surrogate(names: Sequence[str], real: Floats, unimodal: Floats, links: Sequence[str]) -> Figure:
    def bars(name: str, shares: Floats, marker: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "bar",
            "name": name,
            "y": (100 * shares).tolist(),
            "marker": marker,
            "texttemplate": "%{y:.2f}",
            "textposition": "outside",
            "textfont": {"size": 10, "color": INK},
            "constraintext": "none",
            "cliponaxis": False,
            "hovertemplate": f"{name}: %{{y:.2f}}% multimodal<extra></extra>",
        }

    recorded = bars("recorded coils", real, {"color": "#1f7fc4"})
    hatched = {"color": "#e69f00", "pattern": {"shape": "/", "size": 5, "solidity": 0.5}}
    highest = np.nanmax([0.01, *real, *unimodal])
    return figure(
        [
            recorded | {"customdata": [[href] for href in links]},
            bars("one-mode surrogate", unimodal, hatched),
        ],
        xaxis=axis(
            "Coil",
            tickvals=list(range(len(names))),
            ticktext=[plain(n) for n in names],
            showgrid=False,
        ),
        yaxis=axis("Multimodal frames (%)", range=[0, 112 * highest]),
        margin=_TOP_MARGIN,
    )


def sweep(
    values: Sequence[int], shares: dict[str, Floats], coils: Sequence[str], title: str
) -> Figure:
    hover = "%{y:.2f}% multimodal at %{x}"
    return figure(
        [_coil_line(coil, coils, values, 100 * share, hover) for coil, share in shares.items()],
        xaxis=axis(title, type="category"),
        yaxis=axis("Multimodal frames (%)", rangemode="tozero"),
        legend={"font": {"size": 11}},
    )


def session(
    coil: str,
    coils: Sequence[str],
    raw: Floats,
    shifts: Floats,
    faults: dict[int, str],
    names: Sequence[str],
    links: Sequence[str],
) -> Figure:
    """One coil's mean position in each utterance, before and after cleaning: x above, y below."""
    colour, symbol, _ = coil_style(coil, coils)
    order = list(range(len(raw)))
    size = 7 if len(raw) < 200 else 5
    traces = []
    cleaned = raw + shifts
    measured = np.isfinite(cleaned).all(axis=1)
    level = (cleaned[measured].mean(axis=0) if measured.any() else np.nan) - shifts
    for index, yaxis in enumerate(("y", "y2")):
        traces.append(
            {
                "mode": "lines",
                "name": "the level that cleaning evened out",
                "legendgroup": "level",
                "showlegend": index == 0,
                "x0": 1,
                "y": level[:, index].astype(float).round(2).tolist(),
                "yaxis": yaxis,
                "line": {"color": MUTED, "width": 1.5, "shape": "hvh"},
                "hoverinfo": "skip",
            }
        )
        for name, at, values, marker in (
            (
                "as recorded",
                order,
                raw,
                {"color": MUTED, "symbol": "circle-open", "size": size, "opacity": 0.7},
            ),
            (
                "cleaned",
                order,
                cleaned,
                {"color": colour, "symbol": symbol, "size": marker_size(symbol, size)},
            ),
            (
                "fault",
                list(faults),
                raw,
                {"color": INK, "symbol": "circle-open", "size": 15, "line": {"width": 1.5}},
            ),
        ):
            notes = [f"<br>{plain(faults[u])}" if u in faults else "" for u in at]
            traces.append(
                {
                    "mode": "markers",
                    "name": name,
                    "legendgroup": name,
                    "showlegend": index == 0,
                    "x": [u + 1 for u in at],
                    "y": values[at, index].astype(float).round(2).tolist(),
                    "yaxis": yaxis,
                    "marker": marker,
                    "hovertext": [
                        plain(names[u]) + note for u, note in zip(at, notes, strict=True)
                    ],
                    "hoverinfo": "text+y",
                    "customdata": [[links[u]] for u in at],
                }
            )
    return figure(
        traces,
        xaxis=axis("Utterance (recording order)", anchor="y2", range=padded([1, len(raw)], 0.015)),
        yaxis=axis(f"{plain(coil)} x, back (mm)", domain=[0.53, 1]),
        yaxis2=axis(f"{plain(coil)} y, up (mm)", domain=[0, 0.47]),
        margin=_TOP_MARGIN,
    )
