"""The parts that pages are made of. Controls are links, so their state is in the address."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from analysis.store import COIL_NAMES, Phone, Verdict
from app.figures.style import Figure, coil_style, plain
from app.glossary import HINTS
from app.table import Column, wrap
from app.view import View

Children = Any  # whatever Dash accepts: text, a component, None or a list of those

ALL_COILS = "all coils"
HALVES = "repeat(2, minmax(0, 1fr))"

_OUTCOMES = {
    "pass": "✓ Passes",
    "caution": "! Caution",
    "fail": "✕ Fails",
    "untested": "– Untested",
}
_GRAPH_CONFIG: Any = {
    "displayModeBar": False,
    "showSendToCloud": False,
    "responsive": True,
    "showTips": False,
    "showAxisDragHandles": False,
}


def attrs(**values: str | None) -> dict[str, Any]:
    """`data_hint="x"` as Dash wants it: `{"data-hint": "x"}`."""
    return {name.replace("_", "-"): value for name, value in values.items() if value is not None}


def file_name(*parts: str | None) -> str:
    """A download's name, without an extension, that is safe on every system."""
    return re.sub(r"[^\w@+-]+", "_", "-".join(part for part in parts if part))[:120]


def coil_title(coil: str) -> str:
    return f"{coil} {COIL_NAMES[coil]}" if coil in COIL_NAMES else coil


def phone_title(phone: Phone) -> str:
    return phone.ipa if phone.ipa == phone.label else f"{phone.ipa} ({phone.label})"


def term(text: Children, measure: str) -> Component:
    """Text that explains a measure of the glossary on hover or focus."""
    return html.Span(text, className="term", tabIndex=0, **attrs(data_hint=HINTS[measure]))


def coil_tag(coil: str, coils: Sequence[str], *, named: bool = False) -> Component:
    colour, _, glyph = coil_style(coil, coils)
    return html.Span(
        coil_title(coil) if named else coil,
        className="coil",
        style={"--coil": colour},
        **attrs(data_glyph=glyph, data_hint=None if named else COIL_NAMES.get(coil)),
    )


def phone_tag(phone: Phone) -> Component:
    """IPA, with the corpus's own symbol beside it where that differs."""
    label = phone.label if phone.label != phone.ipa else None
    return html.Span(phone.ipa, className="phone", **attrs(data_label=label))


def button(
    text: Children, href: str, *, key: str | None = None, hint: str | None = None
) -> Component:
    """`key` is a key of the keyboard that follows the link."""
    return html.A(text, href=href, className="button", **attrs(data_key=key, data_hint=hint))


def download(text: str, href: str) -> Component:
    return html.A(text, href=href, download="", className="tool")


def option(text: Children, href: str, chosen: bool, *, hint: str | None = None) -> Component:
    return wrap(
        html.A,
        text,
        href=href,
        className="option",
        **attrs(aria_current="true" if chosen else None, data_hint=hint),
    )


def control(label: Children, children: Children) -> Component:
    return html.Div([html.Span(label, className="label"), children], className="control")


def segments(options: Sequence[Component]) -> Component:
    return html.Span(options, className="segments")


def switch(
    view: View, label: Children, key: str, options: Mapping[str, str], *, sort: bool = False
) -> Component:
    """One of a few values of a parameter, each with its text. The first is the default."""
    chosen = view.choice(key, list(options))
    default = next(iter(options))
    links = [
        option(text, view.link(**{key: None if value == default else value}), value == chosen)
        for value, text in (sorted(options.items()) if sort else options.items())
    ]
    return control(label, segments(links))


def menu(summary: Children, children: Children, *, stays_open: bool = False) -> Component:
    return html.Details(
        [html.Summary(summary), html.Div(children, className="popover")],
        className="menu stays-open" if stays_open else "menu",
    )


def toolbar(*controls: Children) -> Component:
    return html.Div(list(controls), className="toolbar")


def note(text: Children) -> Component:
    return html.P(text, className="note")


def empty(title: str, reason: Children, *actions: Component) -> Component:
    """What stands in for content that is not there."""
    return html.Div(
        [html.H2(title), html.P(reason), html.Div(list(actions), className="actions")],
        className="empty",
    )


def outcome(verdict: Verdict, words: Mapping[str, str] = _OUTCOMES) -> Component:
    return html.Span(words[verdict.outcome], className=f"badge {verdict.outcome}")


def verdict_line(verdict: Verdict, words: Mapping[str, str] = _OUTCOMES) -> Component:
    reason = verdict.text.removeprefix("Not tested: ")  # the badge says that
    text = reason if reason == verdict.text else reason[0].upper() + reason[1:]
    return html.P([outcome(verdict, words), " ", text], className="verdict")


def panel(title: Children, *children: Children, tools: Sequence[Children] = ()) -> Component:
    heading = html.Header([html.H2(title), html.Span(list(tools), className="tools")])
    return html.Section([heading, *children], className="panel")


def figure_panel(
    title: Children,
    figure: Figure,
    name: str,
    *children: Children,
    height: int | str = 300,
    tools: Sequence[Children] = (),
    caption: Sequence[str] = (),
) -> Component:
    """A figure with its downloads. `name` is theirs, and must be unique in the page.

    The lines of `caption` stand above a saved figure, which has no page around it to explain it.
    """
    lines = "<br>".join(map(plain, caption)) or None
    saves = [
        html.Button(
            kind.upper(),
            className="tool",
            **attrs(data_save=kind, data_name=file_name(name), data_caption=lines),
            **attrs(aria_label=f"Save as {kind}"),
        )
        for kind in ("svg", "png")
    ]
    graph = dcc.Graph(
        id={"figure": name}, figure=figure, config=_GRAPH_CONFIG, style={"height": height}
    )
    return panel(title, graph, *children, tools=[*tools, *saves])


def grid(*panels: Children, columns: str) -> Component:
    """`columns` is a CSS grid template."""
    return html.Div(list(panels), className="grid", style={"gridTemplateColumns": columns})


def page(*children: Children) -> Component:
    """The scrolling body of a corpus-level page."""
    return html.Div(list(children), className="page")


def aside(text: Children) -> Component:
    """Quieter text beside a title."""
    return html.Span(text, className="aside")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def phone_columns(phones: Sequence[Phone]) -> list[Column]:
    labels = [phone.label for phone in phones]
    return [
        Column("phone", "Phone", labels, shown=lambda row: phone_tag(phones[row])),
        Column("ipa", None, [phone.ipa for phone in phones]),
    ]


def coil_column(names: Sequence[str], coils: Sequence[str], *, named: bool = False) -> Column:
    def shown(row: int) -> Children:
        return coil_tag(names[row], coils, named=named) if names[row] in coils else names[row]

    return Column("coil", "Coil", names, shown=shown)


def synthetic_mark(view: View) -> Component | None:
    if not view.speaker.synthetic:
        return None
    hint = attrs(data_hint=HINTS["synthetic"])
    return html.Span("Synthetic", className="badge caution", tabIndex=0, **hint)


def in_sample_text(view: View) -> str | None:
    """The words that mark an analysis as fitted in-sample, with its held-out score."""
    if view.analysis is None or not view.analysis.in_sample:
        return None
    scores = view.analysis.scores.held_out.values()
    inside = sum(score.inside_90 for score in scores) / len(scores)
    return f"In-sample · held out, its 90% region holds {inside:.0%}"


def in_sample_mark(view: View, *, brief: bool = False) -> Component | None:
    if not (text := in_sample_text(view)):
        return None
    return html.A(
        "In-sample" if brief else text,
        href=view.to("checks"),
        className="badge caution",
        **attrs(data_hint=f"{text}. {HINTS['in_sample']}" if brief else HINTS["in_sample"]),
    )


def synthetic_words(view: View) -> list[str]:
    return ["Synthetic speaker"] if view.speaker.synthetic else []


def cautions(view: View) -> list[str]:
    """The page's marks, as words for a saved figure."""
    return [*synthetic_words(view), *filter(None, [in_sample_text(view)])]


def figure_caption(view: View, subject: str) -> list[str]:
    return [f"{subject} · {view.speaker_name} · analysis {view.analysis_name}", *cautions(view)]


def with_code(text: str) -> list[Children]:
    """Our own text, with what stands between backquotes set as code."""
    return [html.Code(part) if index % 2 else part for index, part in enumerate(text.split("`"))]
