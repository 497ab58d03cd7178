"""What was wrong with the recordings, what was done about it, and the session's course."""

from collections import Counter

from dash import html
from dash.development.base_component import Component

from analysis.store import Problem
from app import widgets as w
from app.figures import checks as plots
from app.table import Column, Table, table
from app.view import View

_MOST_ROWS = 60


def _problems(view: View) -> list[Problem]:
    return [
        p
        for p in view.frames.cleaning.problems
        if p.coil in view.coils or p.coil not in view.frames.coils
    ]


def _kinds(view: View) -> dict[str, str]:
    counts = Counter(problem.kind for problem in _problems(view))
    chosen = (
        {view.text("kind"): 0}
        if any(p.kind == view.text("kind") for p in view.frames.cleaning.problems)
        else {}
    )
    return {"all": f"all ({counts.total()})"} | {
        kind: f"{kind} ({counts[kind]})" for kind in {**counts, **chosen}
    }


def _tracks_link(view: View, utterance: int, coil: str | None) -> str:
    """With the lanes in which a fault shows."""
    return view.utterance_link(utterance, coil, lanes=["x", "y"] if coil else None)


def problem_table(view: View) -> Table:
    frames, kind = view.frames, view.choice("kind", list(_kinds(view)))
    problems = [problem for problem in _problems(view) if kind in ("all", problem.kind)]
    # The rarest kinds come first, so that one step is not lost among a hundred spikes.
    counts = Counter(problem.kind for problem in problems)
    problems.sort(key=lambda problem: (counts[problem.kind], problem.kind))
    kept = {take.name: index for index, take in enumerate(frames.takes)}

    def link(row: int) -> str | None:
        problem = problems[row]
        if problem.utterance not in kept:
            return None
        coil = problem.coil if problem.coil in frames.coils else None
        return _tracks_link(view, kept[problem.utterance], coil)

    def coil(row: int) -> w.Children:
        name = problems[row].coil
        return w.coil_tag(name, frames.coils) if name in frames.coils else name

    return [
        Column("kind", "Kind", [problem.kind for problem in problems]),
        Column("utterance", "Utterance", [p.utterance or "" for p in problems], link=link),
        Column("coil", "Coil", [problem.coil or "" for problem in problems], shown=coil),
        Column(
            "message",
            "What was found, and what was done",
            [problem.message for problem in problems],
            shown=lambda row: html.Div(problems[row].message, className="wrapped"),
        ),
    ]


def session_table(view: View) -> Table:
    frames = view.frames
    columns = [frames.coils.index(coil) for coil in view.coils]
    raw = frames.cleaning.raw_means[:, columns].reshape(-1, 2)
    cleaned = raw + frames.cleaning.shifts[:, columns].reshape(-1, 2)
    return [
        Column("utterance", None, [take.name for take in frames.takes for _ in columns]),
        Column("coil", None, list(view.coils) * len(frames.takes)),
        *(Column(f"recorded_{name}", None, raw[:, i]) for i, name in enumerate("xy")),
        *(Column(f"cleaned_{name}", None, cleaned[:, i]) for i, name in enumerate("xy")),
    ]


def _session(view: View, coil: str) -> Component:
    frames = view.frames
    names, column = [take.name for take in frames.takes], frames.coils.index(coil)
    order = {name: index for index, name in enumerate(names)}
    faults = {
        order[problem.utterance]: problem.kind
        for problem in frames.cleaning.problems
        if problem.coil in (coil, None) and problem.utterance in order
    }
    figure = plots.session(
        coil,
        frames.coils,
        frames.cleaning.raw_means[:, column],
        frames.cleaning.shifts[:, column],
        faults,
        names,
        [_tracks_link(view, index, coil) for index in range(len(names))],
    )
    return w.figure_panel(
        [w.coil_tag(coil, frames.coils, named=True), w.aside("mean position in each utterance")],
        figure,
        f"{view.speaker_name}-session-{coil}",
        height="max(320px, 100vh - 480px)",
        tools=[w.download("CSV", view.download_link("session"))],
        caption=[
            f"Mean position in each utterance · {view.speaker_name}",
            *w.synthetic_words(view),
        ],
    )


def panels(view: View, *controls: Component) -> list[Component]:
    problems = _problems(view)
    if problems:
        found = w.panel(
            "Faults",
            w.toolbar(w.switch(view, "Kind", "kind", _kinds(view))),
            html.Div(table(problem_table(view), most=_MOST_ROWS), id="faults"),
            tools=[w.download("CSV", view.download_link("faults"))],
        )
    else:
        found = w.panel(
            "Faults", w.empty("None found", "Reading and cleaning met nothing suspect.")
        )
    if not view.coils:
        return [found]
    steps = [p.coil for p in problems if p.kind == "step" and p.coil in view.coils]
    coil = (
        view.text("coil")
        if view.text("coil") in view.coils
        else next(filter(None, steps), view.coils[0])
    )
    options = [
        w.option(w.coil_tag(name, view.frames.coils), view.link(coil=name), name == coil)
        for name in view.coils
    ]
    return [
        w.toolbar(*controls, w.control("Plot", w.segments(options))),
        _session(view, coil),
        found,
    ]
