"""Files for the browser to save."""

from collections.abc import Iterable, Sequence
from urllib.parse import quote

from flask import Flask, Response, abort, request

from analysis.store.csv_text import csv_chunks
from app.page import Page
from app.server import context
from app.view import View
from app.widgets import file_name


def attachment(chunks: Iterable[bytes], name: str, mimetype: str = "text/csv") -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(chunks, mimetype=mimetype, headers={"Content-Disposition": disposition})


def add_table_route(server: Flask, pages: Sequence[Page]) -> None:
    tables = {(page.slug, name): build for page in pages for name, build in page.tables.items()}

    blueprint = context.data_blueprint("table")

    @blueprint.get("/table/<slug>/<name>")
    def table_file(slug: str, name: str) -> Response:
        if (slug, name) not in tables:
            abort(404)
        view = View(context.results(), slug, (), request.args.to_dict())
        columns = {column.name: column.values for column in tables[slug, name](view)}
        stem = file_name(view.speaker_name, view.analysis_name, name)
        return attachment(csv_chunks([columns]), f"{stem}.csv")

    server.register_blueprint(blueprint)
