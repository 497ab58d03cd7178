"""The paper's nf–nΞ plots: how predictable and how often multimodal each coil is in each phone."""

from collections.abc import Sequence

import numpy as np
from dash import html
from dash.development.base_component import Component

from analysis.store import CLUSTER_COUNTS, Clustering, Floats
from app import widgets as w
from app.figures import phones as plots
from app.glossary import HINTS
from app.page import Page, has_phones
from app.sides import side_control, side_name, side_title, sides
from app.table import Column, Table, number, table
from app.view import View, as_text, matches

_FEWEST_IN_THE_PLANE = 2
_MOST_ROWS = 70
_DEFAULT_CLUSTERS = 3
_BRIEF = ("phone", "frames", "multimodal", "nf", "n_xi")


def layout(view: View) -> Component:
    shown = sides(view)
    planes = [coil for coil in view.coils if any(_has_plane(side, coil) for side in shown)]
    in_plane = view.choice("plot", ("plane", "rank")) == "plane" and bool(planes)
    counts = sorted(CLUSTER_COUNTS, key=lambda count: count != _DEFAULT_CLUSTERS)
    controls = w.toolbar(
        w.switch(view, "Plot", "plot", {"plane": "nf and nΞ", "rank": "nΞ alone"})
        if planes
        else None,
        w.switch(view, "Show", "vowels", {"no": "consonants", "yes": "with vowels"}),
        w.switch(
            view, w.term("Clusters", "cluster"), "k", {str(k): str(k) for k in counts}, sort=True
        )
        if in_plane
        else None,
        w.switch(
            view, w.term("95% intervals", "interval"), "intervals", {"on": "on", "off": "off"}
        ),
        side_control(view),
        html.A("↓ CSV", href=view.download_link("phones"), download="", className="button"),
    )
    chosen = view.phones is not None and w.toolbar(
        html.Strong(f"{w.counted(len(view.listed_phones), 'phone')} chosen"),
        w.button("Their frames", view.frames_link(sort="-modes")),
        w.button("Clear", view.link(phones=None)),
        html.Span("Their values are in the table below the plots.", className="label"),
    )
    guide = w.note(
        [
            "High ", w.term("nf", "nf"), " is often multimodal; low ", w.term("nΞ", "n_xi"),
            " is predictable. Markers show each phone's ", w.term("important coil", "important"),
            ", and dashed lines part the clusters. Click a phone for its frames, or draw round "
            "several to choose them.",
        ]
    )  # fmt: skip
    panels = [
        panel for coil in dict.fromkeys([*planes, *view.coils]) for panel in _panels(shown, coil)
    ]
    cell = f"minmax({plots.plot_size(len(view.coils), len(shown))[0] + 2}px, 1fr)"
    columns = f"repeat({len(shown) if len(shown) > 1 else 'auto-fit'}, {cell})"
    if len(panels) == 1:
        panels, columns = [*panels, _values(view)], f"{cell} minmax(320px, 0.36fr)"
    return w.page(controls, chosen or guide, w.grid(*panels, columns=columns), _chosen(view))


def _with_vowels(view: View) -> bool:
    return view.choice("vowels", ("no", "yes")) == "yes"


def _intervals(view: View) -> bool:
    return view.choice("intervals", ("on", "off")) == "on"


def _clustering(view: View, coil: str) -> Clustering | None:
    count = view.choice("k", [str(k) for k in (_DEFAULT_CLUSTERS, *CLUSTER_COUNTS)])
    return view.phone_measures.clustering(coil, int(count), vowels=_with_vowels(view))


def _frames_link(view: View, phone: int, coil: str, modes: str | None = None) -> str:
    label = view.frames.phones[phone].label
    return view.frames_link(phones=[label], coils=[coil], modes=modes)


def _points(view: View, coil: str) -> list[plots.PhonePoint]:
    frames, measures = view.frames, view.phone_measures
    if coil not in frames.coils:
        return []
    column, clustering = frames.coils.index(coil), _clustering(view, coil)
    return [
        plots.PhonePoint(
            ipa=phone.ipa,
            title=w.phone_title(phone),
            href=view.frames_link(phones=[phone.label], coils=[coil], sort="-modes"),
            item=as_text([phone.label]),
            chosen=view.phones is None or index in view.phones,
            important=frames.coils[best]
            if (best := measures.importance.coil[index]) >= 0
            else None,
            nf=float(measures.nf[index, column]),
            nf_interval=measures.nf_interval[index, column],
            n_xi=float(measures.n_xi[index, column]),
            n_xi_interval=measures.n_xi_interval[index, column],
            frames=int(measures.frames[index]),
            multimodal=int(measures.multimodal[index, column]),
            cluster=int(clustering.labels[index]) if clustering else -1,
        )
        for index, phone in enumerate(frames.phones)
        if np.isfinite(measures.n_xi[index, column])
        and (_with_vowels(view) or not matches(phone, ["[vowel]"]))
    ]


def _has_plane(view: View, coil: str) -> bool:
    return sum(not np.isnan(point.nf) for point in _points(view, coil)) >= _FEWEST_IN_THE_PLANE


def _panels(views: Sequence[View], coil: str) -> list[Component]:
    """One coil for each side, on the same axes."""
    points = [_points(view, coil) for view in views]
    size = plots.plot_size(len(views[0].coils), len(views))
    limits = plots.ranges([point for side in points for point in side], _intervals(views[0]))
    return [
        _panel(view, coil, own, limits, size, beside=len(views) > 1)
        for view, own in zip(views, points, strict=True)
    ]


def _panel(
    view: View,
    coil: str,
    points: list[plots.PhonePoint],
    limits: Floats,
    size: tuple[int, int],
    *,
    beside: bool,
) -> Component:
    coils, intervals = view.frames.coils, _intervals(view)
    if coil not in coils:
        return w.panel(side_title(view), w.empty("No such coil", f"This speaker has no {coil}."))
    title = [w.coil_tag(coil, coils, named=True), side_title(view) if beside else None]
    if not points:
        return w.panel(title, w.empty("Nothing to plot", "No phone here has enough tokens."))
    placed = [point for point in points if np.isfinite(point.nf)]
    notes = []
    if view.text("plot") == "rank" or not _has_plane(view, coil):
        figure = plots.ranking(points, coil, coils, limits, intervals=intervals)
        if view.text("plot") != "rank":
            reason = view.phone_measures.nf_absent_coils[coils.index(coil)]
            notes.append(reason or "Too few of these phones have enough multimodal frames for nf.")
            notes.append("This is nΞ alone.")
    else:
        clustering = _clustering(view, coil)
        figure = plots.plane(placed, coil, coils, clustering, limits, size, intervals=intervals)
        if left_out := [point.ipa for point in points if np.isnan(point.nf)]:
            notes.append(f"Too few multimodal frames for nf: {', '.join(left_out)}.")
        if clustering is None:
            notes.append("Too few phones for that many clusters.")
    note = w.note(" ".join(notes)) if notes else None
    enlarge = html.A("Enlarge", href=view.link(coils=[coil]), className="tool")
    tools = [enlarge] if len(view.coils) > 1 else []
    return w.figure_panel(
        title,
        figure,
        side_name(view, "phones", coil),
        note,
        height=size[1],
        tools=tools,
        caption=w.figure_caption(view, w.coil_title(coil)),
    )


def _table(view: View) -> Table:
    frames, measures = view.frames, view.phone_measures
    phones = [p for p in view.listed_phones if measures.frames[p]]
    phone = np.repeat(np.array(phones, dtype=int), len(view.coils))
    coils = list(view.coils) * len(phones)
    cell = (phone, np.array([frames.coils.index(coil) for coil in coils], dtype=int))
    clusterings = [_clustering(view, coil) for coil in coils]
    labels = [c.labels[p] if c else -1 for c, p in zip(clusterings, phone, strict=True)]
    important = measures.importance.coil[phone] == cell[1]

    def with_interval(name: str, heading: str, values: Floats, ends: Floats) -> list[Column]:
        def span(row: int) -> str:
            low, high = (number(end, ".2f") for end in ends[row])
            return "" if np.isnan(values[row]) else f"{low} to {high}"

        return [
            Column(name, heading, values, ".2f", HINTS[name]),
            Column(f"{name}_low", "95% interval", ends[:, 0], hint=HINTS["interval"], shown=span),
            Column(f"{name}_high", None, ends[:, 1]),
        ]

    return [
        *w.phone_columns([frames.phones[p] for p in phone]),
        w.coil_column(coils, frames.coils),
        Column(
            "frames", "Frames", measures.frames[phone], ",", HINTS["frames"],
            link=lambda row: _frames_link(view, phone[row], coils[row]),
        ),
        Column(
            "multimodal", "Multimodal", measures.multimodal[cell], ",", HINTS["multimodal_frames"],
            link=lambda row: _frames_link(view, phone[row], coils[row], "several"),
        ),
        *with_interval("nf", "nf", measures.nf[cell], measures.nf_interval[cell]),
        *with_interval("n_xi", "nΞ", measures.n_xi[cell], measures.n_xi_interval[cell]),
        Column(
            "cluster", "Cluster", [label + 1 if label >= 0 else None for label in labels], ".0f",
            HINTS["cluster"],
        ),
        Column(
            "important", "Important", important, hint=HINTS["important"],
            shown=lambda row: "yes" if important[row] else "",
        ),
    ]  # fmt: skip


def _values(view: View) -> Component:
    """Beside a lone plot: its phones' numbers, and a way to their frames from the keyboard."""
    phones = view.frames.phones
    plotted = [p for p in phones if _with_vowels(view) or not matches(p, ["[vowel]"])]
    listed = view.with_params(phones=[phone.label for phone in plotted])
    brief = [column for column in _table(listed) if column.name in _BRIEF]
    tools = [w.download("CSV", listed.download_link("phones"))]
    return w.panel("Values", html.Div(table(brief), className="fill"), tools=tools)


def _chosen(view: View) -> Component | None:
    if view.phones is None:
        return None
    tools = [
        w.download("CSV", view.download_link("phones")),
    ]
    return w.panel("Chosen phones", table(_table(view), most=_MOST_ROWS), tools=tools)


PAGE = Page("phones", "Phones", layout, offered=has_phones, tables={"phones": _table})
