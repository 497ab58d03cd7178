"""The controls for speaker, analysis, coils and phones, and the marks that qualify a page."""

from collections.abc import Callable, Sequence

from dash import html
from dash.development.base_component import Component

from analysis.store import Phone
from app import widgets as w
from app.glossary import HINTS
from app.page import Filter
from app.search.walk import walk_bar
from app.view import PHONE_CLASSES, View, listing_order, matches, toggled

_MOST_SPEAKERS_IN_A_ROW = 3
_POSITION = {"page": None, "hit": None, "search": None}  # lost when the set of results changes


def _speaker(view: View) -> Component:
    names = list(view.results.speakers)
    if len(names) == 1:
        return w.control("Speaker", html.Strong(names[0]))
    # A place within an utterance means nothing for another speaker.
    stale = {key: None for key in view.params if key not in view.filters}
    dropped = stale if view.speaker_in_path else _POSITION

    def link(name: str) -> str:
        shared = view.text("analysis") in view.results.speakers[name].analyses
        return view.link(
            **dropped, speaker=name, analysis=view.text("analysis") if shared else None
        )

    options = [w.option(name, link(name), name == view.speaker_name) for name in names]
    if len(names) <= _MOST_SPEAKERS_IN_A_ROW:
        return w.control("Speaker", w.segments(options))
    return w.control("Speaker", w.menu(view.speaker_name, html.Div(options, className="chips")))


def _analysis(view: View) -> Component | None:
    if view.analysis_name is None:
        return None
    if len(view.speaker.analyses) == 1:
        return w.control("Analysis", html.Strong(w.term(view.analysis_name, view.analysis_name)))
    options = [
        w.option(
            name,
            view.link(analysis=name, **_POSITION),
            name == view.analysis_name,
            hint=HINTS[name],
        )
        for name in view.speaker.analyses
    ]
    return w.control("Analysis", w.segments(options))


def _coils(view: View) -> Component | None:
    coils = view.frames.coils
    if len(coils) < 2:
        return None
    chosen = () if view.coils == coils else view.coils
    options = [w.option("all", view.link(coils=None, **_POSITION), not chosen)]
    for coil in coils:
        href = view.link(coils=toggled(chosen, coil), **_POSITION)
        options.append(w.option(w.coil_tag(coil, coils), href, coil in chosen))
    return w.control("Coils", w.segments(options))


def phone_picker(view: View, label: str, key: str, *, pauses: bool = False) -> Component | None:
    """Any number of phones and classes, held in the parameter `key`."""
    phones = view.frames.phones
    if not phones:
        return None
    chosen = view.phone_choices(key)

    def chip(text: w.Children, choice: str) -> Component:
        href = view.link(**{key: toggled(chosen, choice), **_POSITION})
        return w.option(text, href, choice in chosen)

    def row(heading: w.Children, members: Sequence[Phone]) -> list[Component]:
        chips = [
            chip(w.phone_tag(phone), phone.label) for phone in sorted(members, key=listing_order)
        ]
        return [html.Div(heading), html.Div(chips, className="chips")] if chips else []

    broad = ["[consonant]", "[pause]"] if pauses else ["[consonant]"]
    first = [chip(name.strip("[]"), name) for name in broad]
    rows: list[Component] = [
        html.Div(w.option("any", view.link(**{key: None, **_POSITION}), not chosen)),
        html.Div(first, className="chips"),
    ]
    for name in PHONE_CLASSES:
        if name not in ("[consonant]", "[pause]"):
            rows += row(chip(name.strip("[]"), name), [p for p in phones if matches(p, [name])])
    rows += row("other", [phone for phone in phones if phone.kind == "unknown"])
    ipa = {phone.label: phone.ipa for phone in phones}
    summary = " ".join(ipa.get(choice, choice.strip("[]")) for choice in chosen) or "any"
    picker = w.menu(summary, html.Div(rows, className="picker"), stays_open=True)
    return w.control(label, picker)


def filter_bar(view: View, filters: Sequence[Filter]) -> Component:
    controls: dict[Filter, Callable[[], Component | None]] = {
        "speaker": lambda: _speaker(view),
        "analysis": lambda: _analysis(view),
        "coils": lambda: _coils(view),
        "phones": lambda: phone_picker(view, "Phones", "phones"),
    }
    walk = walk_bar(view)
    mark = w.in_sample_mark(view, brief=walk is not None) if "analysis" in filters else None
    return html.Div([*(controls[name]() for name in filters), mark, walk], id="filters")
