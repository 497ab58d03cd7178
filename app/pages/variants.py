"""What the recorded tokens say: do they fall into distinct variants, once the sound is known?"""

import numpy as np
from dash import html
from dash.development.base_component import Component

from analysis.store import PairEvidence
from app import widgets as w
from app.figures import grids
from app.figures.style import padded, plain
from app.glossary import HINTS
from app.page import Page
from app.pages.variant_panels import (
    COLOURINGS,
    SPACES,
    Pair,
    cloud_figure,
    context_table,
    details,
    q_text,
    token_table,
)
from app.sides import side_control, side_name, side_title, sides
from app.table import Column, Table, table
from app.view import LinkError, View

_VERDICTS = list(grids.VERDICT_MARKERS)
_MOST_LISTED = 40
_CLOUD_HEIGHT = "max(290px, 100vh - 404px)"


def layout(view: View) -> Component:
    pairs = _ranked(view)
    if not pairs:
        clear = w.button("Show all phones", view.link(phones=None))
        return w.empty("No tokens", "This speaker has no tokens of the chosen phones.", clear)
    chosen = _chosen(view)
    controls = w.toolbar(
        *_pair_menus(view, chosen),
        w.switch(view, "Colour by", "colour", COLOURINGS),
        w.switch(view, w.term("Position", "residual"), "space", SPACES),
        side_control(view),
    )
    return w.page(_map(view, pairs, chosen), controls, _evidence(view, pairs, chosen))


def _ranked(view: View) -> list[PairEvidence]:
    """The pairs that pass the filters, the clearest non-uniqueness first."""
    phones = set(view.listed_phones)
    pairs = [p for p in view.token_evidence.pairs if p.phone in phones and p.coil in view.coils]
    return sorted(
        pairs,
        key=lambda p: (
            _VERDICTS.index(p.verdict),
            p.q_value if p.verdict == "discrete" else 0,
            -(p.spread or 0),
        ),
    )


def _find(view: View, label: str, coil: str) -> Pair | None:
    pairs = view.analysed.tokens.pairs if view.analysed.tokens else ()
    phones = view.frames.phones
    return next(
        (Pair(view, p) for p in pairs if (phones[p.phone].label, p.coil) == (label, coil)), None
    )


def _chosen(view: View) -> Pair:
    """The address's pair, or the best that the filters leave."""
    label, coil, phones = view.text("phone"), view.text("coil"), view.frames.phones
    speakers = [speaker.frames for speaker in view.results.speakers.values()]
    if label and all(phone.label != label for frames in speakers for phone in frames.phones):
        raise LinkError(f"This corpus has no phone “{label}”.", "phone")
    if coil and all(coil not in frames.coils for frames in speakers):
        raise LinkError(f"This corpus has no coil “{coil}”.", "coil")
    pairs = _ranked(view)
    if not pairs:
        raise LinkError("This speaker has no tokens of the chosen phones.", "phones")
    return Pair(view, min(pairs, key=lambda p: (phones[p.phone].label != label, p.coil != coil)))


def _pair_link(view: View, pair: PairEvidence) -> str:
    return view.link(phone=view.frames.phones[pair.phone].label, coil=pair.coil)


def _pair_menus(view: View, chosen: Pair) -> list[Component]:
    frames, coil = view.frames, chosen.evidence.coil
    phones = [
        w.option(w.phone_tag(phone), view.link(phone=phone.label, coil=coil), phone == chosen.phone)
        for phone in (frames.phones[index] for index in view.listed_phones)
    ]
    coils = [
        w.option(
            w.coil_tag(name, frames.coils),
            view.link(phone=chosen.phone.label, coil=name),
            name == coil,
        )
        for name in view.coils
    ]
    return [
        w.control("Phone", w.menu(w.phone_tag(chosen.phone), html.Div(phones, className="chips"))),
        w.control(
            "Coil", w.menu(w.coil_tag(coil, frames.coils), html.Div(coils, className="chips"))
        ),
    ]


def _map(view: View, pairs: list[PairEvidence], chosen: Pair) -> Component:
    phones, listed = view.frames.phones, view.listed_phones

    def place(pair: PairEvidence) -> tuple[int, int]:
        return listed.index(pair.phone), view.coils.index(pair.coil)

    def hover(pair: PairEvidence) -> str:
        name = plain(f"{w.phone_title(phones[pair.phone])} · {pair.coil}")
        return f"<b>{name}</b><br>{pair.verdict}, {w.counted(pair.tokens, 'token')}"

    figure = grids.verdict_map(
        [(*place(pair), pair.verdict, hover(pair), _pair_link(view, pair)) for pair in pairs],
        columns=[phones[phone].ipa for phone in listed],
        rows=view.coils,
        current=place(chosen.evidence),
    )
    return w.figure_panel(
        [w.term("Non-uniqueness", "verdict"), w.aside("click a pair to see its tokens")],
        figure,
        side_name(view, "verdicts"),
        height=grids.grid_height(len(view.coils)),
        tools=[w.download("CSV", view.download_link("verdicts"))],
        caption=w.figure_caption(view, "Non-uniqueness of each phone and coil"),
    )


def _verdict_table(view: View) -> Table:
    pairs = _ranked(view)
    return [
        *w.phone_columns([view.frames.phones[pair.phone] for pair in pairs]),
        w.coil_column([pair.coil for pair in pairs], view.frames.coils),
        Column(
            "verdict",
            "Verdict",
            [pair.verdict for pair in pairs],
            hint=HINTS["verdict"],
            link=lambda row: _pair_link(view, pairs[row]),
        ),
        Column("tokens", None, [pair.tokens for pair in pairs]),
        Column(
            "q_value",
            "q",
            [pair.q_value for pair in pairs],
            ".3f",
            HINTS["q"],
            shown=lambda row: q_text(pairs[row].q_value),
        ),
        Column("spread", "Spread", [pair.spread for pair in pairs], ".1f", HINTS["spread"]),
        Column("variants", None, [len(pair.shares) for pair in pairs]),
        Column("separation_mm", None, [pair.separation_mm for pair in pairs]),
    ]


def _list(view: View, pairs: list[PairEvidence], chosen: Pair) -> Component:
    at = pairs.index(chosen.evidence)
    steps = [
        html.A(text, href=_pair_link(view, pairs[to]), className="tool", **w.attrs(data_key=key))
        for text, to, key in (("‹ Previous", at - 1, "ArrowLeft"), ("Next ›", at + 1, "ArrowRight"))
        if 0 <= to < len(pairs)
    ]
    rows = table(_verdict_table(view), current=at, most=_MOST_LISTED)
    return w.panel("Clearest first", html.Div(rows, className="fill row-links"), tools=steps)


def _evidence(view: View, pairs: list[PairEvidence], chosen: Pair) -> Component:
    label, coil = chosen.phone.label, chosen.evidence.coil
    views = sides(view)
    found = [_find(side, label, coil) for side in views]
    # The sides share their axes, so that they can be compared by eye.
    xy = np.concatenate([pair.xy for pair in found if pair])
    limits = np.array([padded(values, 0.06) for values in xy.T])

    def cloud(side: View, pair: Pair | None, *children: w.Children) -> Component:
        title = [
            w.phone_tag(chosen.phone),
            " · ",
            w.coil_tag(coil, view.frames.coils, named=True),
            side_title(side) if len(views) > 1 else None,
        ]
        if pair is None or not len(pair.tokens):
            return w.panel(title, w.empty("No tokens", "This coil was not measured in this phone."))
        return w.figure_panel(
            title,
            cloud_figure(pair, limits),
            side_name(side, "tokens", label, coil),
            *children,
            height=_CLOUD_HEIGHT,
            tools=[w.download("CSV", side.download_link("tokens", phone=label, coil=coil))],
            caption=w.figure_caption(side, f"Tokens of /{chosen.phone.ipa}/"),
        )

    if len(views) > 1:
        panels = [
            cloud(side, pair, *(details(pair) if pair else ()))
            for side, pair in zip(views, found, strict=True)
        ]
        return w.grid(*panels, columns=f"repeat({len(views)}, minmax(380px, 1fr))")
    return w.grid(
        _list(view, pairs, chosen),
        cloud(view, chosen),
        w.panel("Evidence", html.Div(details(chosen), className="fill")),
        columns="340px minmax(0, 1fr) 340px",
    )


PAGE = Page(
    "variants",
    "Variants",
    layout,
    offered=lambda view: view.analysis is not None and view.analysis.tokens is not None,
    keys=(("←  →", "Previous and next pair, clearest first"),),
    tables={
        "verdicts": _verdict_table,
        "tokens": lambda view: token_table(_chosen(view)),
        "contexts": lambda view: context_table(_chosen(view)),
    },
)
