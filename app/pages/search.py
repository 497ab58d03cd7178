"""Find frames and tokens by phone, context, text and what the model says of them."""

import math
from dataclasses import dataclass, replace

import numpy as np
from dash import dcc, html
from dash.development.base_component import Component

from analysis.store import Ints
from app import widgets as w
from app.filters import phone_picker
from app.glossary import HINTS
from app.page import Page, has_coils
from app.search.hits import Hits, find, sort_order, window
from app.search.query import read_query
from app.search.walk import PAGE_ROWS, result_link
from app.table import Column, Table, table
from app.view import View

_COUNT_TEXTS = {"any": "any", "1": "1", "2": "2", "several": "2 or more", "3up": "3 or more"}
_LINKED_CONDITIONS = {"variant": "Variant", "merged": "Merge count", "peaks": "Peaks"}
_COMMONEST = 12
_NUMBER = r" *[\-−]?([0-9]+[.,]?[0-9]*|[.,][0-9]+) *"


def layout(view: View) -> Component:
    hits = find(view)
    # Any change to the conditions starts again from the first page.
    conditions = view.with_params(page=None)
    if len(hits):
        body = w.grid(
            _results(view, hits), _counts(conditions, hits), columns="minmax(0, 1fr) 200px"
        )
    else:
        body = w.empty(
            "Nothing matches",
            f"Of {hits.candidates:,} searched, none meets the conditions on modes, entropy and "
            "position."
            if hits.candidates
            else "No speech has this combination of phone, neighbours and text.",
            w.button("Clear all conditions", view.to("search", coils=None, phones=None)),
        )
    return w.page(*_conditions(conditions), body)


def _conditions(view: View) -> list[Component]:
    def field(key: str, label: str, width: int, pattern: str | None = None) -> Component:
        box = dcc.Input(
            value=view.text(key), name=key, placeholder=label, pattern=pattern, autoComplete="off"
        )
        return html.Label(box, className="field", style={"width": width}, title=label)

    labelled = bool(view.frames.phones)
    speakers = {"one": view.speaker_name, "all": "all"}
    context = [
        w.switch(view, "Find", "unit", {"tokens": "tokens", "frames": "frames"})
        if labelled
        else None,
        phone_picker(view, "Preceded by", "before", pauses=True),
        phone_picker(view, "Followed by", "after", pauses=True),
        w.switch(view, "Speakers", "speakers", speakers)
        if len(view.results.speakers) > 1
        else None,
        w.switch(view, w.term("Modes", "modes"), "modes", _COUNT_TEXTS),
    ]
    positions = {"any": "anywhere", "inside": "inside 90% region", "outside": "outside"}
    linked = [
        w.button(
            f"{label} {_COUNT_TEXTS.get(view.text(key), view.text(key))} ✕",
            view.link(**{key: None}),
            hint="Remove this condition",
        )
        for key, label in _LINKED_CONDITIONS.items()
        if view.text(key)
    ]
    entropy = [field("min", "from", 64, _NUMBER), field("max", "to", 64, _NUMBER)]
    typed = html.Form(
        [
            w.control("Text", field("text", "words or file name", 190)),
            w.control(w.term("Entropy (nats)", "entropy"), html.Span(entropy, className="chips")),
            html.Button("Search", type="submit", className="button"),
        ],
        action=view.link(),
        className="toolbar",
    )
    position = w.switch(view, w.term("Measured position", "inside"), "position", positions)
    return [w.toolbar(*context), w.toolbar(typed, position, *linked)]


def _results(view: View, hits: Hits) -> Component:
    last = math.ceil(len(hits) / PAGE_ROWS)
    number = view.position("page", last)
    start = (number - 1) * PAGE_ROWS
    shown = window(view, hits, start, start + PAGE_ROWS)
    links = [result_link(view, shown, hit, start + hit) for hit in range(len(shown))]
    columns = [
        replace(column, link=links.__getitem__) if column.name == "utterance" else column
        for column in _columns(view, shown)
    ]

    def turn(text: str, to: int, key: str) -> Component:
        if not 1 <= to <= last:
            return html.Span(text, className="tool spent")
        return html.A(text, href=view.link(page=to), className="tool", **w.attrs(data_key=key))

    tools = [
        turn("‹ Previous", number - 1, "ArrowLeft"),
        html.Span(f"{start + 1:,}–{start + len(shown):,}", className="label"),
        turn("Next ›", number + 1, "ArrowRight"),
        w.download("CSV", view.download_link("results", page=None)),
    ]
    rows = html.Div(table(columns), id="results", className="row-links")
    return w.panel(_summary(view, hits), rows, tools=tools)


def _summary(view: View, hits: Hits) -> Component:
    by_token = read_query(view).by_token
    utterance = hits.of_frames(lambda frames: frames.row_utterance)
    moves_on = (np.diff(utterance) != 0) | (np.diff(hits.speaker) != 0)
    unit = "token" if by_token else "frame"
    if len(view.coils) > 1:
        unit += "–coil pair"
    details = [
        f"{len(hits) / hits.candidates:.1%} of the {hits.candidates:,} searched",
        w.counted(int(np.count_nonzero(moves_on)) + 1, "utterance"),
        *([w.counted(int(hits.frames.sum()), "matching frame")] if by_token else []),
    ]
    return html.Span(
        [html.Span(w.counted(len(hits), unit), id="count"), w.aside(" · ".join(details))]
    )


def _columns(view: View, hits: Hits) -> Table:
    by_token, labelled = read_query(view).by_token, len(hits.phones) > 1
    sorted_by, descending = sort_order(view)

    def heading(text: str, key: str, *, largest_first: bool = True) -> Component:
        down = not descending if key == sorted_by else largest_first
        arrow = (" ▼" if descending else " ▲") if key == sorted_by else ""
        return html.A(text + arrow, href=view.link(sort=("-" if down else "") + key, page=None))

    def texts(values: list[str], indices: Ints) -> np.ndarray:
        return np.array(values, dtype=object)[indices]

    def phone_columns(key: str, text: str) -> list[Column]:
        indices = hits.values(key)
        return [
            Column(
                key,
                heading(text, key, largest_first=False),
                texts([phone.label for phone in hits.phones], indices),
                shown=lambda hit: w.phone_tag(hits.phones[indices[hit]]),
            ),
            Column(f"{key}_ipa", None, texts([phone.ipa for phone in hits.phones], indices)),
        ]

    def measure(name: str, key: str, text: str, spec: str, hint: str) -> Column:
        return Column(name, heading(text, key), hits.values(key), spec, HINTS[hint])

    coils = texts(list(hits.coil_names), hits.coil)
    names = hits.of_frames(lambda f: texts([take.name for take in f.takes], f.row_utterance))
    said = hits.of_frames(lambda f: texts([take.text for take in f.takes], f.row_utterance))
    speakers = texts([other.speaker_name for other in hits.views], hits.speaker)
    steps = {"before": "Before", "phone": "Phone", "after": "After"} if labelled else {}
    return [
        Column("speaker", "Speaker" if len(hits.views) > 1 else None, speakers),
        Column("utterance", heading("Utterance", "time", largest_first=False), names),
        Column("time", "Time (s)", hits.of_frames(lambda frames: frames.row_time), ".2f"),
        *(column for key, text in steps.items() for column in phone_columns(key, text)),
        Column(
            "coil",
            heading("Coil", "coil", largest_first=False),
            coils,
            shown=lambda hit: w.coil_tag(coils[hit], hits.coil_names),
        ),
        *([measure("frames", "frames", "Frames", ".0f", "matching")] if by_token else []),
        replace(
            measure("n_modes", "modes", "Modes", ".0f", "modes"),
            values=hits.values("modes").astype(int),
        ),
        measure("second_weight", "weight", "2nd mode", ".0%", "second_weight"),
        measure("modes_apart_mm", "apart", "Apart (mm)", ".1f", "apart"),
        measure("entropy", "entropy", "Entropy (nats)", ".2f", "entropy"),
        measure("region", "region", "Region", ".0%", "region"),
        Column(
            "text",
            "Text" if any(take.text for take in view.frames.takes) else None,
            said,
            shown=lambda hit: html.Span(said[hit], className="clipped", title=said[hit]),
        ),
    ]


@dataclass(frozen=True)
class _Tally:
    key: str  # the parameter that narrows the search to one name
    name: str
    tag: Component
    count: int


def _tallies(hits: Hits) -> dict[str, list[_Tally]]:
    """By coil and by phone, the commonest first."""

    def tally(key: str, indices: Ints, tags: dict[str, Component]) -> list[_Tally]:
        counts = np.bincount(indices, minlength=len(tags)).tolist()
        rows = [_Tally(key, *item, count) for item, count in zip(tags.items(), counts, strict=True)]
        return sorted((row for row in rows if row.count and row.name), key=lambda row: -row.count)

    coils = {coil: w.coil_tag(coil, hits.coil_names) for coil in hits.coil_names}
    phones = {phone.label: w.phone_tag(phone) for phone in hits.phones}
    return {
        "coil": tally("coils", hits.coil, coils),
        "phone": tally("phones", hits.phone(), phones),
    }


def _counts(view: View, hits: Hits) -> Component:
    def listed(by: str, rows: list[_Tally]) -> Component:
        def narrowed(row: int) -> str:
            return view.link(**{rows[row].key: [rows[row].name]})

        return table(
            [
                Column(by, by.title(), rows, shown=lambda row: rows[row].tag),
                Column("results", "Results", [row.count for row in rows], ",", link=narrowed),
            ]
        )

    tables = [listed(by, rows[:_COMMONEST]) for by, rows in _tallies(hits).items() if rows]
    return w.panel("Counts", *tables, tools=[w.download("CSV", view.download_link("counts"))])


def _all_counts(view: View) -> Table:
    rows = [(by, row) for by, tally in _tallies(find(view)).items() for row in tally]
    return [
        Column("by", None, [by for by, _ in rows]),
        Column("name", None, [row.name for _, row in rows]),
        Column("results", None, [row.count for _, row in rows]),
    ]


def _all_results(view: View) -> Table:
    hits = find(view)
    return _columns(view, window(view, hits, 0, len(hits)))


PAGE = Page(
    "search",
    "Search",
    layout,
    offered=has_coils,
    keys=(("←  →", "Previous and next page of results"),),
    tables={"results": _all_results, "counts": _all_counts},
)
