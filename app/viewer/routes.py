"""The viewer's data. Every answer depends on its address alone."""

from dataclasses import asdict, fields

import numpy as np
from flask import Flask, Response, abort, request

from analysis.store import FRAME_RATE
from app.downloads import attachment
from app.server import context
from app.view import View
from app.viewer.alignment import align
from app.viewer.listing import listing
from app.viewer.packing import pack
from app.viewer.payload import stored_payload
from app.viewer.similar import SimilarToken, similar_tokens
from app.viewer.state import utterance_index
from app.widgets import file_name

blueprint = context.data_blueprint("viewer")


def add_routes(server: Flask) -> None:
    server.register_blueprint(blueprint)


def _view(speaker: str) -> View:
    return View(context.results(), "utterance", (speaker,), request.args.to_dict(), True)


def _packed(body: bytes) -> Response:
    return Response(body, mimetype="application/octet-stream")


def _analysis_name(view: View) -> str:
    if view.analysis_name is None:
        abort(404, f"The coils of {view.speaker_name} were not analysed.")
    return view.analysis_name


@blueprint.get("/viewer/utterance/<speaker>/<name>")
def utterance_data(speaker: str, name: str) -> Response:
    view = _view(speaker)
    return _packed(stored_payload(view.speaker, view.analysis_name, utterance_index(view, name)))


@blueprint.get("/viewer/list/<speaker>")
def list_data(speaker: str) -> Response:
    view = _view(speaker)
    rows = listing(
        view.frames,
        view.analysis,
        coils=view.coils,
        phones=view.phones,
        text=view.text("q"),
        only_multimodal=view.text("only") == "1",
    )
    return _packed(pack(rows))


@blueprint.get("/viewer/alignment/<speaker>/<name>/<other_speaker>/<other_name>")
def alignment_data(speaker: str, name: str, other_speaker: str, other_name: str) -> Response:
    first, second = _view(speaker), _view(other_speaker)
    alignment = align(
        first.frames,
        utterance_index(first, name),
        second.frames,
        utterance_index(second, other_name),
    )
    return _packed(pack(vars(alignment)))


def _similar(view: View, name: str) -> list[SimilarToken]:
    analysis, frames, index = _analysis_name(view), view.frames, utterance_index(view, name)
    first, last = frames.row_starts[index : index + 2]
    own_frames = frames.speech_frames[first:last] - frames.starts[index]
    rows = first + np.flatnonzero(own_frames == view.number("frame"))
    if not len(rows):
        abort(404, f"That frame of {name} is not speech, so it has no modes.")
    return similar_tokens(view.speaker, analysis, view.choice("coil", frames.coils), int(rows[0]))


@blueprint.get("/viewer/similar/<speaker>/<name>")
def similar_data(speaker: str, name: str) -> Response:
    return _packed(pack({"tokens": [asdict(token) for token in _similar(_view(speaker), name)]}))


@blueprint.get("/viewer/tokens/<speaker>/<name>")
def similar_file(speaker: str, name: str) -> Response:
    from analysis.store.csv_text import csv_chunks

    view = _view(speaker)
    tokens = _similar(view, name)
    columns = {f.name: [getattr(token, f.name) for token in tokens] for f in fields(SimilarToken)}
    milliseconds = f"{(view.number('frame') or 0) * 1000 / FRAME_RATE:.0f}ms"
    stem = file_name(name, view.analysis_name, milliseconds, view.text("coil"), "similar")
    return attachment(csv_chunks([columns]), f"{stem}.csv")


@blueprint.get("/viewer/textgrid/<speaker>/<name>")
def textgrid_file(speaker: str, name: str) -> Response:
    from analysis.store.textgrid import textgrid_text

    view = _view(speaker)
    text = textgrid_text(view.speaker, _analysis_name(view), utterance_index(view, name))
    stem = file_name(name, view.analysis_name)
    return attachment([text.encode()], f"{stem}.TextGrid", "text/plain")


@blueprint.get("/viewer/<any(frames, modes):table>/<speaker>/<name>")
def table_file(table: str, speaker: str, name: str) -> Response:
    from analysis.store.csv_text import csv_chunks
    from analysis.store.tables import export_table

    view = _view(speaker)
    chunks = export_table(
        view.results,
        table,
        analysis=_analysis_name(view),
        speaker=view.speaker_name,
        utterance=utterance_index(view, name),
    )
    return attachment(csv_chunks(chunks), f"{file_name(name, view.analysis_name, table)}.csv")
