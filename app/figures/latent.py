"""The GTM's map: a tile for each node, and one utterance's way across it."""

import colorsys
from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis.store import Floats, LatentAnalysis, Phone
from app.figures.style import INK, PAPER, Figure, axis, figure, plain

# Hues in degrees. The phones of a class differ in lightness and a little in hue.
CLASS_HUES = {
    "vowel": 40, "diphthong": 40, "stop": 210, "affricate": 265, "fricative": 330,
    "nasal": 150, "approximant": 95,
}  # fmt: skip
TILE_OPACITY = 0.55  # lets either theme's text show on a tile
UNLABELLED = "#a9b1bb"
EMPTY_NODE = 0.05  # of an even share of the samples
CURSOR = "cursor"  # the trace that assets/latent/latent.mjs moves


def _colour(kind: str, place: float) -> str:
    """`place` is from -0.5 to 0.5 within the class."""
    hue, saturation = CLASS_HUES.get(kind, 0), 0.75 if kind in CLASS_HUES else 0
    rgb = colorsys.hls_to_rgb((hue + 30 * place) / 360, 0.55 + 0.35 * place, saturation)
    return "#" + bytes(round(255 * value) for value in rgb).hex()


def _phone_colours(phones: Sequence[Phone]) -> list[str]:
    def place(phone: Phone) -> float:
        kin = [
            other for other in phones if CLASS_HUES.get(other.kind) == CLASS_HUES.get(phone.kind)
        ]
        return (kin.index(phone) + 0.5) / len(kin) - 0.5

    return [_colour(phone.kind, place(phone)) for phone in phones]


def _tiles(latent: LatentAnalysis, phones: Sequence[Phone]) -> list[dict[str, Any]]:
    x, y = latent.gtm.nodes.T.round(4).tolist()
    shares = latent.node_share
    tiles = {"type": "heatmap", "x": x, "y": y, "opacity": TILE_OPACITY, "hoverongaps": False}
    tiles |= {"xgap": 1, "ygap": 1, "hovertemplate": "%{text}<extra></extra>"}
    texts = [f"{share:.2%} of the speech" for share in shares]
    if (latent.node_phone < 0).all():
        bar = {
            "title": {"text": "% of speech", "side": "right"},
            "thickness": 10,
            "outlinewidth": 0,
        }
        shade = {"colorscale": [[0, "rgba(31,127,196,0.1)"], [1, "#1f7fc4"]], "colorbar": bar}
        return [tiles | shade | {"z": (100 * shares).round(3).tolist(), "text": texts, "zmin": 0}]

    busy = shares > EMPTY_NODE / len(shares)
    used = busy & (latent.node_phone >= 0)
    unlabelled = tiles | {"colorscale": [[0, UNLABELLED], [1, UNLABELLED]], "showscale": False}
    unlabelled |= {"z": [1 if on else None for on in busy & ~used], "text": texts}
    symbols = [
        plain(phones[p].ipa) if on else "" for p, on in zip(latent.node_phone, used, strict=True)
    ]
    steps = [
        [(index + edge) / len(phones), colour]
        for index, colour in enumerate(_phone_colours(phones))
        for edge in (0, 1)
    ]
    tiles |= {
        "z": [int(p) if on else None for p, on in zip(latent.node_phone, used, strict=True)],
        "text": [
            f"{text}; {purity:.0%} of its labelled frames are {symbol}"
            for text, purity, symbol in zip(texts, latent.node_purity, symbols, strict=True)
        ],
    }
    tiles |= {"zmin": -0.5, "zmax": len(phones) - 0.5, "colorscale": steps, "showscale": False}
    names = {"mode": "text", "x": x, "y": y, "text": symbols, "textfont": {"size": 10}}
    kinds = {phones[p].kind for p in latent.node_phone[used]}
    kinds = {"vowel" if kind == "diphthong" else kind for kind in kinds}
    colours = {kind: _colour(kind, 0) for kind in CLASS_HUES if kind in kinds}
    traces = [tiles, names | {"hoverinfo": "skip", "showlegend": False}]
    if (busy & ~used).any():
        traces, colours = [unlabelled, *traces], colours | {"no label": UNLABELLED}
    return traces + [
        {"mode": "markers", "x": [None], "y": [None], "name": name, "opacity": TILE_OPACITY}
        | {"marker": {"symbol": "square", "size": 11, "color": colour}}
        for name, colour in colours.items()
    ]


def latent_map(latent: LatentAnalysis, phones: Sequence[Phone], track: Floats) -> Figure:
    """`track` is (samples, 2), with NaN in its gaps."""
    x, y = np.where(np.isnan(track), None, track.astype(float).round(3)).T.tolist()  # type: ignore[call-overload]
    way = {
        "mode": "lines+markers",
        "name": "this utterance",
        "x": x,
        "y": y,
        "line": {"color": INK, "width": 0.8},
        "marker": {"color": INK, "size": 3},
        "opacity": 0.4,
        "hoverinfo": "skip",
    }
    cursor = {
        "mode": "lines+markers",
        "name": "this frame",
        "meta": CURSOR,
        "x": [None],
        "y": [None],
        "line": {"color": INK, "width": 2},
        "marker": {"color": INK, "size": 9, "line": {"color": PAPER, "width": 1.5}, "opacity": 1},
        "hoverinfo": "skip",
    }
    edge = 1 + 1 / (np.sqrt(len(latent.gtm.nodes)) - 1)
    scale = {"range": [-edge, edge], "showgrid": False, "dtick": 0.5}
    return figure(
        [*_tiles(latent, phones), way, cursor],
        xaxis=axis("First latent coordinate (no unit)", **scale),
        yaxis=axis("Second latent coordinate (no unit)", **scale),
        legend={"font": {"size": 11}, "x": 1.2 if not phones else 1.02, "itemsizing": "constant"},
    )
