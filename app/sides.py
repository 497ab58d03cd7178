"""Other speakers and analyses, shown beside the chosen one."""

from dash import html
from dash.development.base_component import Component

from app import widgets as w
from app.view import LinkError, View, toggled

_MOST_IN_A_ROW = 4


def _others(view: View) -> dict[str, View]:
    """By their name in the address."""
    analysis = view.analysed.name
    analyses = {
        f"analysis:{name}": view.with_params(analysis=name)
        for name in view.speaker.analyses
        if name != analysis
    }
    speakers = {
        f"speaker:{name}": view.with_params(speaker=name, analysis=analysis)
        for name, speaker in view.results.speakers.items()
        if name != view.speaker_name and analysis in speaker.analyses and speaker.frames.phones
    }
    return analyses | speakers


def sides(view: View) -> list[View]:
    """The view itself comes first."""
    others = _others(view)
    own = (f"analysis:{view.analysis_name}", f"speaker:{view.speaker_name}")
    chosen = [name for name in view.items("beside") if name not in own]
    for name in chosen:
        if name not in others:
            raise LinkError(f"There is no “{name}” to show beside this one.", "beside")
    return [view, *(others[name] for name in dict.fromkeys(chosen))]


def side_control(view: View) -> Component | None:
    others = _others(view)
    if not others:
        return None
    chosen = [name for name in view.items("beside") if name in others]
    options = [w.option("nothing", view.link(beside=None), not chosen)] + [
        w.option(name.partition(":")[2], view.link(beside=toggled(chosen, name)), name in chosen)
        for name in others
    ]
    if len(others) <= _MOST_IN_A_ROW:
        return w.control("Beside", w.segments(options))
    summary = ", ".join(name.partition(":")[2] for name in chosen) or "nothing"
    return w.control(
        "Beside", w.menu(summary, html.Div(options, className="chips"), stays_open=True)
    )


def side_title(view: View) -> Component:
    marks = [w.synthetic_mark(view), w.in_sample_mark(view, brief=True)]
    return html.Span([w.aside(f"{view.speaker_name} · {view.analysis_name}"), *marks])


def side_name(view: View, *parts: str) -> str:
    """For a download."""
    return "-".join([view.speaker_name, view.analysed.name, *parts])
