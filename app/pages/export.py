"""Whole tables as CSV, and a methods paragraph to go with them."""

from dash import html
from dash.development.base_component import Component
from flask import Flask, Response, abort, request

from analysis.store.csv_text import csv_chunks
from analysis.store.methods import methods_text
from analysis.store.tables import TABLE_NAMES, export_table, requirement, table_speakers
from app import widgets as w
from app.downloads import attachment
from app.page import Page
from app.server import context
from app.table import Column, table
from app.view import View, query_text

_ROWS = {
    "frames": "Speech frame and coil: measured and predicted position, mode count, entropy",
    "modes": "Mode of a frame and coil: weight, position, spread",
    "phones": "Phone and coil: nf and nΞ with their intervals, cluster, importance",
    "tokens": "Phone token and coil: position, neighbouring phones, variant",
    "reconstruction": "Latent model, direction and estimator: squared and maximum error",
}
_ELSEWHERE = (
    "Every figure has SVG and PNG at its top right. They are on white in either theme.",
    "Every table, search results included, has CSV at its top right.",
    "The Utterance page saves a TextGrid with mode and entropy tiers, for Praat.",
)


def layout(view: View) -> Component:
    elsewhere = w.panel("On the other pages", *map(html.P, _ELSEWHERE))
    left = w.grid(_tables(view), elsewhere, columns="minmax(0, 1fr)")
    described = [
        name for name in (view.analysis_name, "latent") if name and name in view.speaker.parts
    ]
    right = w.grid(*(_methods(view, name) for name in described), columns="minmax(0, 1fr)")
    return w.page(html.Div(w.grid(left, right, columns=w.HALVES), className="export"))


def _tables(view: View) -> Component:
    def links(row: int) -> Component:
        name = TABLE_NAMES[row]
        speakers = table_speakers(view.results, name, view.analysis_name)
        if view.speaker_name not in speakers:
            return html.Div(
                w.with_code(requirement(name, view.analysis_name)), className="note wrapped"
            )

        def link(text: str, speaker: str | None) -> Component:
            query = query_text({"speaker": speaker, "analysis": view.analysis_name})
            href = f"{context.data_url('export', name)}?{query}"
            return html.A(text, href=href, download="", className="button")

        own = link(f"↓ {view.speaker_name}", view.speaker_name)
        everyone = link("↓ All speakers", None) if len(speakers) > 1 else None
        return html.Span([own, everyone], className="actions")

    columns = [
        Column("table", "Table", TABLE_NAMES, shown=lambda row: html.Strong(TABLE_NAMES[row])),
        Column(
            "rows",
            "One row for each",
            TABLE_NAMES,
            shown=lambda row: html.Div(_ROWS[TABLE_NAMES[row]], className="wrapped"),
        ),
        Column("file", "CSV", TABLE_NAMES, shown=links),
    ]
    note = w.note(
        "These hold every coil and phone, whatever the filters. They open in R and in Excel with "
        "IPA intact."
    )
    return w.panel("Tables", html.Div(table(columns), id="tables"), note)


def _methods(view: View, analysis: str) -> Component:
    text = methods_text(view.results, view.speaker_name, analysis)
    query = query_text({"speaker": view.speaker_name})
    tools = [
        html.Button("Copy", className="tool", **w.attrs(data_action="copy", data_text=text)),
        w.download("Text file", f"{context.data_url('methods', analysis)}?{query}"),
    ]
    title = [f"Methods of “{analysis}”", w.aside("with the exact settings of these results")]
    return w.panel(title, html.P(text, className="methods"), tools=tools)


def routes(server: Flask) -> None:
    blueprint = context.data_blueprint("export")

    @blueprint.get("/export/<name>")
    def whole_table(name: str) -> Response:
        speaker, analysis = request.args.get("speaker"), request.args.get("analysis")
        pieces = export_table(context.results(), name, analysis, speaker)
        return attachment(csv_chunks(pieces), f"{w.file_name(speaker, analysis, name)}.csv")

    @blueprint.get("/methods/<analysis>")
    def methods(analysis: str) -> Response:
        view = View(context.results(), "export", (), request.args.to_dict())
        if analysis not in (*view.speaker.analyses, "latent"):
            abort(404)
        text = methods_text(view.results, view.speaker_name, analysis)
        name = w.file_name(view.speaker_name, analysis, "methods")
        return attachment([text.encode()], f"{name}.txt", "text/plain")

    server.register_blueprint(blueprint)


PAGE = Page("export", "Export", layout, filters=("speaker", "analysis"), routes=routes)
