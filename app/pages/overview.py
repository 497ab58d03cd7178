"""Which articulators matter for which sounds, and whether the paper's main finding holds here."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from analysis.store import FRAME_RATE, Contrast, Floats, Ints
from app import widgets as w
from app.figures import grids
from app.figures.style import plain
from app.glossary import HINTS
from app.page import Page, has_coils
from app.pages import paper_tables
from app.sides import side_name
from app.table import Column, Table, number, table
from app.view import View

_MAPS = {
    "entropy": ("Entropy", "nats", grids.BLUE),
    "multimodal": ("Multimodal frames", "% of frames", grids.ORANGE),
    "importance": ("Importance", "% of weight", grids.GREEN),
}
_FINDING_WORDS = {
    "pass": "✓ Yes",
    "caution": "! Unclear",
    "fail": "✕ No",
    "untested": "– Untested",
}


def layout(view: View) -> Component:
    if view.analysed.phones is None:
        reason = (
            "This speaker has no labels, so nothing can be said by phone: no importance "
            "rankings, no Table 3 and no test of the paper's main finding."
        )
        return w.page(
            _totals(view), w.note(reason), *_by_utterance(view), *paper_tables.panels(view)
        )
    return w.page(
        _totals(view),
        w.grid(_finding(view), _important(view), columns="minmax(0, 3fr) minmax(0, 2fr)"),
        *_by_phone(view),
        *paper_tables.panels(view),
    )


def _totals(view: View) -> Component:
    frames, analysis = view.frames, view.analysed
    rows, tables = len(frames.speech_frames), analysis.checks.tables
    everything = {"coils": None, "phones": None}

    def total(value: str, label: w.Children, href: str) -> Component:
        return html.Div([html.A(value, href=href), html.Span(label, className="label")])

    totals = [
        total(f"{len(frames.takes):,}", "utterances", view.to("utterance")),
        total(
            f"{rows:,}",
            w.term(f"speech frames, {rows / FRAME_RATE / 60:.1f} min", "frames"),
            view.frames_link(**everything),
        ),
        total(
            number(tables.multimodal[-1], ".2%"),
            w.term("multimodal, over all coils", "multimodal"),
            view.frames_link(modes="several", **everything),
        ),
        total(
            number(tables.entropy[-1, -1], ".2f"),
            w.term("nats mean entropy", "entropy"),
            view.frames_link(sort="-entropy", **everything),
        ),
    ]
    if analysis.tokens:
        discrete = sum(pair.verdict == "discrete" for pair in analysis.tokens.pairs)
        label = w.term("pairs of phone and coil with distinct variants", "verdict")
        totals.append(total(str(discrete), label, view.to("variants", **everything)))
    return html.Div(totals, className="totals")


def _finding_table(view: View) -> Table:
    measures = view.phone_measures
    halves = (measures.lower_n_xi, measures.higher_nf)
    fields = ("phones", "agreeing", "important", "others", "p_value")
    return [
        Column("claim", None, ["lower n_xi", "higher nf"]),
        *(Column(name, None, [getattr(half, name) for half in halves]) for name in fields),
        Column("verdict", None, [half.verdict.text for half in halves]),
    ]


def _finding(view: View) -> Component:
    def half(question: list[w.Children], contrast: Contrast) -> list[Component]:
        verdict = w.verdict_line(contrast.verdict, _FINDING_WORDS)
        return [html.P(question, className="question"), verdict]

    measures = view.phone_measures
    tools = [
        html.A("Plots", href=view.to("phones"), className="tool"),
        w.download("CSV", view.download_link("finding")),
    ]
    return w.panel(
        "The 2012 paper's main finding, tested on this speaker",
        *half(
            [
                "Is a consonant's important coil more predictable: lower in ",
                w.term("nΞ", "n_xi"),
                "?",
            ],
            measures.lower_n_xi,
        ),
        *half(
            ["Is it more often multimodal: higher in ", w.term("nf", "nf"), "?"], measures.higher_nf
        ),
        tools=tools,
    )


def _coil_ranks(view: View) -> Ints:
    """(phones, coils) from 1, by the weight of each coil's heavier channel; 0 if unranked."""
    importance = view.phone_measures.importance
    ranks = (-importance.weights.max(axis=2)).argsort(axis=1, kind="stable").argsort(axis=1) + 1
    return np.where(importance.coil[:, None] >= 0, ranks, 0)


def _important(view: View) -> Component:
    frames, best = view.frames, view.phone_measures.importance.coil

    def phones(row: int) -> Component:
        coil = view.coils[row]
        links = [
            html.A(
                frames.phones[phone].ipa,
                href=view.frames_link(phones=[frames.phones[phone].label], coils=[coil]),
                title=frames.phones[phone].label,
            )
            for phone in view.listed_phones
            if best[phone] == frames.coils.index(coil)
        ]
        return html.Div(links or "none", className="phone-list")

    columns = [
        w.coil_column(view.coils, frames.coils, named=True),
        Column("phones", "Most important for", view.coils, hint=HINTS["important"], shown=phones),
    ]
    return w.panel(
        "Important articulators",
        table(columns),
        tools=[w.download("CSV", view.download_link("grid"))],
    )


def _grid_table(view: View) -> Table:
    frames, measures = view.frames, view.phone_measures
    pairs = [(p, frames.coils.index(coil)) for p in view.listed_phones for coil in view.coils]
    phone, coil = np.array(pairs, dtype=int).reshape(-1, 2).T
    return [
        *w.phone_columns([frames.phones[p] for p in phone]),
        Column("coil", None, [frames.coils[c] for c in coil]),
        Column("frames", None, measures.frames[phone]),
        Column("entropy", None, measures.entropy[phone, coil]),
        Column("multimodal_share", None, measures.multimodal_share[phone, coil]),
        Column("importance_rank", None, [rank or None for rank in _coil_ranks(view)[phone, coil]]),
        Column("importance_weight", None, measures.importance.weights.max(axis=2)[phone, coil]),
    ]


def _percent(value: float) -> str:
    if not value:
        return ""
    return plain("<1") if value < 0.95 else number(value, ".0f")


def _map_panel(view: View, name: str, aside: str, cells: grids.Cells, csv: str) -> Component:
    title, unit, hue = _MAPS[name]
    heading = [w.term(title, name), w.aside(aside)]
    if name == "multimodal" and not np.nansum(cells.values):
        return w.panel(heading, w.note("None: every frame has one mode, in each of these coils."))
    return w.figure_panel(
        heading,
        grids.heat_map(cells, unit, hue, from_zero=name != "entropy"),
        side_name(view, name),
        height=grids.grid_height(len(view.coils)),
        tools=[w.download("CSV", view.download_link(csv))],
        caption=w.figure_caption(view, f"{title} ({aside})"),
    )


def _by_phone(view: View) -> list[Component]:
    frames, measures = view.frames, view.phone_measures
    listed = [phone for phone in view.listed_phones if measures.frames[phone]]
    if not listed:
        return [w.empty("No phones to show", "This speaker has no speech in the chosen phones.")]
    phones = [frames.phones[phone] for phone in listed]
    at = np.ix_(listed, [frames.coils.index(coil) for coil in view.coils])
    entropy, share = measures.entropy[at].T, 100 * measures.multimodal_share[at].T
    ranks, weights = _coil_ranks(view)[at].T, 100 * measures.importance.weights.max(axis=2)[at].T
    hovers = [
        [
            f"<b>{plain(w.phone_title(phone))} · {plain(coil)}</b>"
            f"<br>{measures.frames[listed[p]]:,} frames, {share[c, p]:.1f}% multimodal"
            f"<br>Mean entropy {number(entropy[c, p], '.2f')} nats"
            + (f"<br>Importance rank {ranks[c, p]}" if ranks[c, p] else "")
            for p, phone in enumerate(phones)
        ]
        for c, coil in enumerate(view.coils)
    ]

    def panel(
        name: str, aside: str, values: Floats, texts: list[list[str]], **search: str
    ) -> Component:
        links = [
            [view.frames_link(phones=[phone.label], coils=[coil], **search) for phone in phones]
            for coil in view.coils
        ]
        cells = grids.Cells(values, hovers, links, view.coils, [p.ipa for p in phones], texts)
        return _map_panel(view, name, aside, cells, "grid")

    means = [[number(value, ".1f") for value in row] for row in entropy]
    percents = [list(map(_percent, row)) for row in share]
    places = [[str(rank or "") for rank in row] for row in ranks]
    ranked = "rank of each coil" + ("" if ranks.all() else "; blank with too few tokens")
    return [
        panel("entropy", "mean, in nats", entropy, means, sort="-entropy"),
        panel("multimodal", "%; blank for none", share, percents, modes="several"),
        panel("importance", ranked, weights, places),
    ]


def _utterance_means(view: View) -> tuple[Floats, Floats]:
    """Entropy and multimodal share, each (coils, utterances)."""
    frames, coils = view.frames, [view.analysed.coils[coil] for coil in view.coils]
    rows = np.diff(frames.row_starts)

    def means(values: Floats) -> Floats:
        totals = np.bincount(frames.row_utterance, values, len(rows))
        return totals / np.where(rows, rows, np.nan)

    entropy = np.array([means(coil.entropy) for coil in coils])
    return entropy, np.array([means((coil.n_modes > 1).astype(float)) for coil in coils])


def _utterance_table(view: View) -> Table:
    entropy, share = _utterance_means(view)
    names = [take.name for take in view.frames.takes]
    return [
        Column("utterance", None, names * len(view.coils)),
        Column("coil", None, [coil for coil in view.coils for _ in names]),
        Column("entropy", None, entropy.ravel()),
        Column("multimodal_share", None, share.ravel()),
    ]


def _by_utterance(view: View) -> list[Component]:
    entropy, share = _utterance_means(view)
    takes = view.frames.takes
    hovers = [
        [
            f"<b>{plain(take.name)} · {plain(coil)}</b><br>{number(share[c, u], '.1%')} multimodal"
            f"<br>Mean entropy {number(entropy[c, u], '.2f')} nats"
            for u, take in enumerate(takes)
        ]
        for c, coil in enumerate(view.coils)
    ]
    links = [[view.utterance_link(u, coil) for u in range(len(takes))] for coil in view.coils]
    return [
        _map_panel(
            view, name, "by utterance", grids.Cells(values, hovers, links, view.coils), "utterances"
        )
        for name, values in (("entropy", entropy), ("multimodal", 100 * share))
    ]


PAGE = Page(
    "overview",
    "Overview",
    layout,
    offered=has_coils,
    tables={
        "finding": _finding_table,
        "grid": _grid_table,
        "utterances": _utterance_table,
        **paper_tables.TABLES,
    },
)
