"""A table, described once for both the page and its CSV file."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dash import html
from dash.development.base_component import Component
from numpy.typing import NDArray

MISSING = "–"


@dataclass(frozen=True)
class Column:
    name: str  # in the CSV file
    heading: str | Component | None  # None keeps the column to the CSV file
    values: Sequence[Any] | NDArray[Any]
    spec: str | None = None  # a format, such as ".2f"; it marks the column as numbers
    hint: str | None = None  # shown on hover
    link: Callable[[int], str | None] | None = None  # from the row's index
    shown: Callable[[int], Any] | None = None  # what a cell shows in place of its value


Table = Sequence[Column]


def number(value: float | None, spec: str) -> str:
    if value is None or math.isnan(value):
        return MISSING
    unsigned_zero = "z" if spec.startswith(".") else ""
    return format(value, unsigned_zero + spec).replace("-", "−")


def wrap(kind: Callable[..., Component], content: Any, **props: Any) -> Component:
    """`kind(content, **props)`, which takes the place of a `content` that is a span of text.

    Dash's time to draw a page follows its number of components, and this saves a third of them.
    """
    props = {name: value for name, value in props.items() if value is not None}
    if isinstance(content, html.Span):
        inner = content.to_plotly_json()["props"]
        if isinstance(inner["children"], str):
            classes = f"{props.get('className', '')} {inner.get('className', '')}".strip()
            return kind(**{**inner, **props, "className": classes}, disable_n_clicks=True)
    return kind(content, **props, disable_n_clicks=True)


def _cell(column: Column, row: int) -> Component:
    value = column.values[row]
    if column.shown:
        content = column.shown(row)
    else:
        content = number(value, column.spec) if column.spec else str(value)
    if column.link and content != MISSING and (href := column.link(row)):
        content = html.A(content, href=href, disable_n_clicks=True)
    return wrap(html.Td, content, className="number" if column.spec else None)


def _heading(column: Column) -> Component:
    hint: dict[str, Any] = {"data-hint": column.hint, "tabIndex": 0} if column.hint else {}
    return html.Th(column.heading, scope="col", className="number" if column.spec else None, **hint)


def table(columns: Table, *, current: int | None = None, most: int | None = None) -> Component:
    """`current` marks one row as the chosen one. Rows beyond `most` are left to the CSV file."""
    count = len(columns[0].values)
    shown = [column for column in columns if column.heading is not None]
    rows = [
        html.Tr(
            [_cell(column, row) for column in shown],
            className="current" if row == current else None,
            disable_n_clicks=True,
        )
        for row in range(min(count, most or count))
    ]
    head = html.Thead(html.Tr([_heading(column) for column in shown]))
    rest = f"The first {len(rows)} of {count:,} rows. The CSV file has them all."
    note = html.P(rest, className="note") if len(rows) < count else None
    return html.Div([html.Table([head, html.Tbody(rows)]), note], className="table")
