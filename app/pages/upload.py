"""New audio under a speaker's model. The answer goes to the sender alone, and nothing is kept."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
from dash import html
from dash.development.base_component import Component
from flask import Flask, Response, abort, request

from app import widgets as w
from app.downloads import attachment
from app.latent.contacts import path_payload
from app.page import Page
from app.server import context
from app.view import View, address
from app.viewer.keys import KEYS
from app.viewer.mount import recording_mount
from app.viewer.packing import pack
from app.viewer.payload import recording_payload

if TYPE_CHECKING:
    from analysis.inference import Inversion

MAX_MEGABYTES = 50
MAX_SECONDS = 120
MAX_BYTES = MAX_MEGABYTES * 10**6
TOO_LARGE = f"it is larger than the limit of {MAX_MEGABYTES} MB. Cut it, or save it as FLAC."


def _hears_contacts(view: View) -> bool:
    """Contacts are predicted only for a speaker who has no model of the coils."""
    has_model = "latent" in view.speaker.parts and view.frames.palatograms is not None
    return has_model and view.analysis_name is None


def _analysis(view: View) -> str:
    return "latent" if _hears_contacts(view) else view.analysed.name


def layout(view: View) -> Component:
    model = {"speaker": view.speaker_name, "analysis": _analysis(view)}
    promise = (
        f"See the path that {view.speaker_name}'s model takes through the EPG contacts for it. "
        if _hears_contacts(view)
        else f"See where {view.speaker_name}'s model puts each coil: densities, modes and path. "
    )
    invitation = w.empty(
        "Drop a recording here",
        f"{promise}WAV, FLAC, Ogg, MP3 or AIFF, up to {MAX_SECONDS} s and {MAX_MEGABYTES} MB. The "
        "server keeps nothing: the result exists in this tab alone, until you reload or close it.",
    )
    bar = w.toolbar(
        html.Button("Choose a recording…", className="button", **w.attrs(data_action="upload")),
        html.P(id="upload-status", role="status"),
    )
    return html.Div(
        [bar, invitation, recording_mount(view)],
        id="upload",
        **w.attrs(
            data_view=address("inversion", ["view"], model),
            data_table=address("inversion", ["table"], model),
            data_max_bytes=str(MAX_BYTES),
            data_too_large=TOO_LARGE,
        ),
    )


def _invert_request(view: View) -> "Inversion":
    """The request's body is the audio file."""
    name = view.text("name", "recording")
    if request.content_length is None:
        abort(411, "Send the file with its length.")
    if request.content_length > MAX_BYTES:
        abort(413, f"{name}: {TOO_LARGE}")
    from analysis.inference import invert  # too slow to import when the server starts

    with TemporaryDirectory(prefix="polytract-") as private:
        path = Path(private, "upload")
        with path.open("wb") as file:
            shutil.copyfileobj(request.stream, file)
        return invert(view.speaker, _analysis(view), path, max_seconds=MAX_SECONDS, name=name)


def _answer(form: str) -> Response:
    view = View(context.results(), "upload", (), request.args.to_dict())
    inversion = _invert_request(view)
    if form == "table":
        from analysis.inference import inversion_table
        from analysis.store.csv_text import csv_chunks

        return attachment(csv_chunks(inversion_table(inversion)), "modes.csv")
    recording = recording_payload(
        inversion.name,
        inversion.hearing.audio,
        inversion.rate,
        speaker=view.frames,
        coils=inversion.coils,
        row_frames=inversion.hearing.speech,
        epg=path_payload(inversion.contacts) if inversion.contacts else None,
    )
    answer = {
        "recording": np.frombuffer(recording, np.uint8),
        "likeness": vars(inversion.likeness),
        "tableName": w.file_name(inversion.name, inversion.speaker, inversion.analysis) + ".csv",
    }
    return Response(pack(answer), mimetype="application/octet-stream")


def _add_routes(server: Flask) -> None:
    server.add_url_rule(
        "/inversion/<any(view, table):form>", "inversion", _answer, methods=["POST"]
    )


PAGE = Page(
    "upload",
    "New audio",
    layout,
    filters=("speaker", "analysis", "coils"),
    offered=lambda view: bool(view.speaker.analyses) or _hears_contacts(view),
    keys=KEYS,
    routes=_add_routes,
)
