"""How far the analysis can be believed, and what was wrong with the recordings."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from analysis.store import Sweep, Verdict
from app import widgets as w
from app.figures import checks as plots
from app.page import Page
from app.pages import check_tables, faults
from app.sides import side_name
from app.table import Column, Table, table
from app.view import View

_SWEEPS = {"components": "Mixture components (count)", "context": "Acoustic context (ms)"}
_SWEEP_COMMAND = "polytract sweep DIR"
_FIGURE_HEIGHT = 250
_ROW = "repeat(auto-fit, minmax(380px, 1fr))"
_LEVEL_RMSE, _LEVEL_NATS = 0.02, 0.05  # smaller differences between two models are a tie


def layout(view: View) -> Component:
    if view.analysis is None:
        return w.page(*faults.panels(view))
    found = len(view.frames.cleaning.problems)
    sections = {"model": "the model", "recordings": f"the recordings ({w.counted(found, 'fault')})"}
    control = w.switch(view, "Check", "section", sections)
    if view.text("section") == "recordings":
        return w.page(*faults.panels(view, control))
    return w.page(w.toolbar(control), *_model(view))


def _csv(view: View, name: str) -> list[Component]:
    return [w.download("CSV", view.download_link(name))]


def _check(view: View, name: str, title: w.Children, verdict: Verdict) -> Component:
    # An untested check has nothing but blanks to show.
    numbers = None if verdict.outcome == "untested" else table(check_tables.TABLES[name](view))
    return w.panel(
        title,
        w.verdict_line(verdict),
        html.Div(numbers, id=name),
        tools=_csv(view, name) if numbers else (),
    )


def _model(view: View) -> list[Component]:
    checks = view.analysed.checks

    def titled(question: str, name: str) -> list[w.Children]:
        return [question, w.aside(name)]

    others = [
        (
            "time_spread",
            "Are the modes in use all session?",
            "time spread",
            checks.time_spread.verdict,
        ),
        (
            "shared_phone",
            "Are the modes one phone?",
            "neighbours' phones",
            checks.shared_phone.verdict,
        ),
        ("unique_error", "Do modes explain the error?", "RMSE", checks.unique_error.verdict),
        (
            "count_agreement",
            "Do merging and peaks agree?",
            "mode counts",
            checks.count_agreement.verdict,
        ),
        (
            "phone_accuracy",
            "Does the sound tell phones apart?",
            "k-NN",
            checks.phone_accuracy.verdict,
        ),
    ]
    panels = [
        _check(view, name, titled(question, aside), verdict)
        for name, question, aside, verdict in others
    ]
    return [
        w.grid(_calibration(view), _surrogate(view), columns=w.HALVES),
        _check(
            view,
            "scores",
            titled("Does it beat linear regression?", "on utterances that neither had seen"),
            _against_linear(view),
        ),
        w.grid(*panels[:3], columns=_ROW),
        w.grid(*panels[3:], _sweep_offer(view), columns=_ROW),
        *_sweeps(view),
    ]


def _against_linear(view: View) -> Verdict:
    scores = view.analysed.scores
    pairs = [(scores.held_out[coil], scores.linear[coil]) for coil in view.coils]
    error, linear = np.nanmean([(own.rmse, other.rmse) for own, other in pairs], axis=0)
    gain = np.nanmean([own.log_density - other.log_density for own, other in pairs])
    text = (
        f"Held out, and averaged over these coils, its RMSE is {error:.2f} mm against "
        f"{linear:.2f} mm, and its log density is {abs(gain):.2f} nats "
        f"{'higher' if gain > 0 else 'lower'}."
    )
    leads = ((1 - error / linear) / _LEVEL_RMSE, gain / _LEVEL_NATS)
    ahead, behind = max(leads) > 1, min(leads) < -1
    if ahead and behind:
        return Verdict("caution", f"{text} It is ahead on one, and behind on the other.")
    if behind:
        return Verdict("fail", f"{text} A model without modes describes the coils better.")
    return Verdict("pass", text) if ahead else Verdict("caution", f"{text} The two are level.")


def _calibration(view: View) -> Component:
    check, coils = view.analysed.checks.calibration, view.frames.coils
    observed = {coil: check.observed[coils.index(coil)] for coil in view.coils}
    links = {
        coil: view.frames_link(coils=[coil], phones=None, sort="-region") for coil in view.coils
    }
    return w.figure_panel(
        ["Are the regions honest?", w.aside(w.term("calibration", "inside"))],
        plots.calibration(check.nominal, observed, coils, links),
        side_name(view, "calibration"),
        w.verdict_line(check.verdict),
        height=_FIGURE_HEIGHT,
        tools=_csv(view, "calibration"),
        caption=w.figure_caption(view, "Calibration"),
    )


def _surrogate(view: View) -> Component:
    rows = check_tables.surrogate(view)
    names, real, unimodal = (column.values for column in rows)
    rates = check_tables.ByCoil(view, total=True).links(modes="several")
    links = [rates(row) for row in range(len(names))]
    return w.figure_panel(
        ["Would it find modes where there are none?", w.aside(w.term("surrogate", "surrogate"))],
        plots.surrogate(list(names), np.asarray(real), np.asarray(unimodal), links),
        side_name(view, "surrogate"),
        w.verdict_line(view.analysed.checks.surrogate.verdict),
        height=_FIGURE_HEIGHT,
        tools=_csv(view, "surrogate"),
        caption=w.figure_caption(view, "Multimodal frames, recorded and surrogate"),
    )


def _sweep_offer(view: View) -> Component | None:
    if view.speaker.sweeps:
        return None
    reason = Verdict(
        "untested",
        "Sweeps rerun the analysis “paper” with 8 to 128 components and 45 to 125 ms of context. "
        "That takes a while, so they are made on request:",
    )
    title = ["Do the settings matter?", w.aside("sweeps")]
    return w.panel(title, w.verdict_line(reason), html.P(html.Code(_SWEEP_COMMAND)))


def _steps(view: View) -> dict[str, Sweep]:
    sweeps = view.speaker.sweeps
    return {name: getattr(sweeps, name) for name in _SWEEPS} if sweeps else {}


def _sweeps(view: View) -> list[Component]:
    def panel(name: str, sweep: Sweep) -> Component:
        shares = {
            coil: np.array([t.multimodal[t.coils.index(coil)] for t in sweep.tables])
            for coil in view.coils
        }
        return w.figure_panel(
            ["Do the settings matter?", w.aside(f"{name} of the analysis “paper”")],
            plots.sweep(sweep.values.tolist(), shares, view.frames.coils, _SWEEPS[name]),
            f"{view.speaker_name}-sweep-{name}",
            w.verdict_line(sweep.verdict),
            height=_FIGURE_HEIGHT,
            tools=_csv(view, "sweeps"),
            caption=[
                f"Sweep · {view.speaker_name} · analysis paper, in-sample",
                *w.synthetic_words(view),
            ],
        )

    panels = [panel(name, sweep) for name, sweep in _steps(view).items()]
    return [w.grid(*panels, columns=w.HALVES)] if panels else []


def _sweep_table(view: View) -> Table:
    rows = [
        (name, value, coil, tables.multimodal[index], tables.entropy[-1, index], rmse)
        for name, sweep in _steps(view).items()
        for value, tables, rmse in zip(sweep.values, sweep.tables, sweep.rmse, strict=True)
        for index, coil in enumerate((*tables.coils, w.ALL_COILS))
    ]
    names = ("setting", "value", "coil", "multimodal_share", "entropy", "rmse_all_coils")
    return [Column(name, None, [row[index] for row in rows]) for index, name in enumerate(names)]


PAGE = Page(
    "checks",
    "Checks",
    layout,
    filters=("speaker", "analysis", "coils"),
    tables={
        **check_tables.TABLES,
        "sweeps": _sweep_table,
        "faults": faults.problem_table,
        "session": faults.session_table,
    },
)
