"""The 2012 paper's Tables 1 to 3 for this speaker, above the published values."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from dash import html
from dash.development.base_component import Component

from analysis.store import PHONE_CLASS_KINDS, PHONE_CLASS_NAMES, PUBLISHED_TABLES, Floats, Tables
from app import widgets as w
from app.table import Column, Table, table
from app.view import Value, View

_CAVEAT = (
    "The published values below are those of Ananthakrishnan, Engwall and Neiberg (2012) for "
    "MOCHA-TIMIT's two speakers. Polytract has not reproduced them, since it was built without "
    "the full MOCHA audio. Only the analysis “paper”, on the real recordings, is comparable."
)


@dataclass(frozen=True)
class _Row:
    source: str
    measure: str
    values: list[float]
    search: dict[str, Value] | None  # None for published values, which lead to no frames


def _sources(view: View) -> list[tuple[str, Tables, bool]]:
    own = (f"This corpus: {view.speaker_name}", view.analysed.checks.tables, True)
    return [own, *((f"Published: {name}", t, False) for name, t in PUBLISHED_TABLES.items())]


def _by_coil(view: View, tables: Tables, values: Floats) -> list[float]:
    known = dict(zip(tables.coils, values, strict=False))
    return [*(known.get(coil, math.nan) for coil in view.coils), values[-1]]


def _columns(
    view: View,
    rows: list[_Row],
    headings: list[tuple[str, w.Children, dict[str, Value]]],
    measure: str | None,
) -> Table:
    def column(index: int, name: str, heading: w.Children, filters: dict[str, Value]) -> Column:
        def link(row: int) -> str | None:
            search = rows[row].search
            return None if search is None else view.frames_link(**filters, **search)

        return Column(name, heading, [row.values[index] for row in rows], ".2f", link=link)

    return [
        Column("source", "Source", [row.source for row in rows]),
        Column("measure", measure, [row.measure for row in rows]),
        *(column(index, *heading) for index, heading in enumerate(headings)),
    ]


def _coil_headings(view: View) -> list[tuple[str, w.Children, dict[str, Value]]]:
    coils: list[tuple[str, w.Children, dict[str, Value]]] = [
        (coil, w.coil_tag(coil, view.frames.coils), {"coils": [coil], "phones": None})
        for coil in view.coils
    ]
    return [*coils, ("all_coils", "All coils", {"coils": None, "phones": None})]


def _multimodal(view: View) -> Table:
    rows = [
        _Row(
            source,
            "multimodal (%)",
            _by_coil(view, tables, 100 * tables.multimodal),
            {"modes": "several"} if own else None,
        )
        for source, tables, own in _sources(view)
    ]
    return _columns(view, rows, _coil_headings(view), None)


def _entropy(view: View) -> Table:
    kinds = (("one mode", "1"), ("several", "several"), ("all", None))
    rows = [
        _Row(source, kind, _by_coil(view, tables, values), {"modes": modes} if own else None)
        for source, tables, own in _sources(view)
        for (kind, modes), values in zip(kinds, tables.entropy, strict=True)
    ]
    return _columns(view, rows, _coil_headings(view), "Frames")


def _classes(view: View) -> Table:
    rows = [
        _Row(source, measure, list(values), {"modes": modes} if own else None)
        for source, tables, own in _sources(view)
        for measure, values, modes in (
            ("multimodal (%)", 100 * tables.class_multimodal, "several"),
            ("entropy (nats)", tables.class_entropy, None),
        )
    ]
    headings: list[tuple[str, w.Children, dict[str, Value]]] = [
        (
            name.lower().replace(" ", "_"),
            name,
            {"coils": None, "phones": [p.label for p in view.frames.phones if p.kind in kinds]},
        )
        for name, kinds in zip(PHONE_CLASS_NAMES, PHONE_CLASS_KINDS, strict=True)
    ]
    return _columns(view, rows, headings, "Measure")


TABLES: dict[str, Callable[[View], Table]] = {
    "table1": _multimodal,
    "table2": _entropy,
    "table3": _classes,
}


def panels(view: View) -> list[Component]:
    def panel(name: str, title: w.Children) -> Component:
        tools = [w.download("CSV", view.download_link(name))]
        return w.panel(title, html.Div(table(TABLES[name](view)), id=name), tools=tools)

    first = panel("table1", ["Table 1. ", w.term("Multimodal frames", "multimodal"), w.aside("%")])
    second = panel("table2", ["Table 2. Mean ", w.term("entropy", "entropy"), w.aside("nats")])
    third = panel("table3", "Table 3. By class of phone") if view.frames.phones else None
    left = w.grid(first, third, columns="minmax(0, 1fr)")
    return [w.note(_CAVEAT), w.grid(left, second, columns=w.HALVES)]
