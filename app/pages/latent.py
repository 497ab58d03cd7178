"""The latent-variable models: a frame completed from a part of it, the GTM's map, the errors."""

import json
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component
from flask import Flask, Response, request

from analysis.store import (
    ACOUSTIC_VARIABLES,
    ESTIMATORS,
    MODEL_NAMES,
    SPLITS,
    LatentAnalysis,
)
from analysis.store.tables import export_table
from app import widgets as w
from app.figures.latent import CURSOR, latent_map
from app.figures.style import coil_style
from app.latent.contacts import path_payload
from app.latent.question import (
    MODELS,
    Question,
    latent_of,
    presets,
    read_question,
    sensors,
    usable_utterances,
)
from app.page import Page
from app.server import context
from app.table import Column, Table, table
from app.view import LinkError, View, address
from app.viewer.packing import pack
from app.viewer.state import utterance_index

_KEYS = (
    ("← →", "Step one frame; with Shift, ten"),
    ("↑ ↓", "Previous or next utterance"),
    ("s", "Switch the acoustics on or off"),
)
_NORMS = {
    "squared": "The mean over held-out frames of the sum of squared errors",
    "max": "The mean over held-out frames of the largest error of any one variable",
}

blueprint = context.data_blueprint("latent")


def layout(view: View) -> Component:
    latent, question = latent_of(view), read_question(view)
    name = view.frames.takes[question.utterance].name
    own = slice(*latent.samples.starts[question.utterance : question.utterance + 2])
    saves = [
        html.Button(
            kind.upper(),
            className="tool",
            **w.attrs(data_action="saveCompletion", data_format=kind, aria_label=f"Save as {kind}"),
        )
        for kind in ("svg", "png")
    ]
    completion = w.panel(
        ["Complete a frame from a part of it", w.aside("in-sample: fitted to all utterances")],
        html.Div(id="completion", **w.attrs(data_settings=json.dumps(_settings(view, question)))),
        tools=saves,
    )
    shading = "each node's commonest phone" if view.frames.phones else "no labels, so shaded by use"
    track = np.where(latent.samples.speech[own, None], latent.places[own], np.nan)
    chart = w.figure_panel(
        ["The GTM's map", w.aside(shading)],
        latent_map(latent, view.frames.phones, track),
        w.file_name(view.speaker_name, name, "map"),
        height=300,
        caption=[f"The GTM's map · {view.speaker_name} · {name}", *w.synthetic_words(view)],
    )
    return w.page(completion, w.grid(chart, _errors(view, latent), columns=w.HALVES))


def _settings(view: View, question: Question) -> dict[str, object]:
    """What `assets/latent/latent.mjs` is told."""
    frames, speaker, samples = view.frames, view.speaker_name, latent_of(view).samples
    name = frames.takes[question.utterance].name
    takes = [frames.takes[index] for index in usable_utterances(view)]
    return {
        "question": vars(question),
        "speaker": speaker,
        "name": name,
        "synthetic": view.speaker.synthetic,
        "articulation": samples.articulation,
        "rate": samples.rate,
        "samples": int(np.diff(samples.starts)[question.utterance]),
        "sensors": sensors(frames),
        "presets": presets(frames),
        "models": [[model, MODEL_NAMES[model]] for model in MODELS],
        "colours": {coil: coil_style(coil, frames.coils)[0] for coil in frames.coils},
        "utterances": [[take.name, f"{take.name}  {take.text}"] for take in takes],
        "cursor": CURSOR,
        "routes": {
            "page": address("latent", [speaker], {}),
            "viewer": view.to("utterance", speaker, name, speaker=None),
            "utterance": context.data_url("viewer", "utterance", speaker, name),
            "contactPath": context.data_url("contact-path", speaker, name),
            "completion": context.data_url("completion", speaker, name),
        },
    }


def _errors(view: View, latent: LatentAnalysis) -> Component:
    errors = {(row.model, row.estimator, row.direction): row for row in latent.reconstruction}
    # A Gaussian has one mode, at its mean, so the other estimators would repeat that row.
    rows = list(dict.fromkeys(key[:2] for key in errors if key[0] == "gtm" or key[1] == "mean"))
    kind = latent.samples.articulation
    unit = "contacts count 0 or 1" if kind == "epg" else "positions are in mm"

    def estimator(row: int) -> Component:
        hint = w.attrs(data_hint=ESTIMATORS[rows[row][1]])
        return html.Span(rows[row][1], className="term", tabIndex=0, **hint)

    columns = [
        Column("model", "Model", [MODEL_NAMES[model] for model, _ in rows]),
        Column("estimator", "Estimator", rows, shown=estimator),
    ]
    for direction, title, units in (
        (f"acoustics-to-{kind}", f"Sound → {kind.upper()}", unit),
        (f"{kind}-to-acoustics", f"{kind.upper()} → sound", "of PLP cepstra and log energy"),
    ):
        for norm, meaning in _NORMS.items():
            heading = html.Span([title, html.Br(), norm])
            values = [getattr(errors[(*row, direction)], norm) for row in rows]
            columns.append(Column(norm, heading, values, ".3f", f"{meaning}; {units}."))
    return w.panel(
        ["Reconstruction error", w.aside(f"on {latent.tested:,} held-out frames; lower is better")],
        table(columns),
        w.note(SPLITS[latent.split]),
        w.note(_sizes(latent)),
        tools=[w.download("CSV", view.download_link("reconstruction"))],
    )


def _sizes(latent: LatentAnalysis) -> str:
    chosen = ", chosen by cross-validation" if latent.choices else ""
    return (
        f"The GTM has {len(latent.gtm.nodes)} nodes. Factor analysis has "
        f"{w.counted(latent.fa.loadings.shape[1], 'factor')} and PCA "
        f"{latent.pca.loadings.shape[1]}{chosen}; these two have one mode, at the mean."
    )


def _reconstruction_table(view: View) -> Table:
    [rows] = export_table(view.results, "reconstruction", speaker=view.speaker_name)
    return [Column(name, None, values) for name, values in rows.items()]


@blueprint.get("/completion/<speaker>/<name>")
def completion_data(speaker: str, name: str) -> Response:
    from analysis.inference import complete_sample  # too slow to import when the server starts

    view = View(context.results(), "latent", (speaker, name), request.args.to_dict(), True)
    samples, question = latent_of(view).samples, read_question(view)
    sample = int(samples.starts[question.utterance]) + question.sample
    known = question.known(view.frames)
    truth, found = complete_sample(view.speaker, question.model, sample, known)
    part = slice(ACOUSTIC_VARIABLES, None)
    answer: dict[str, Any] = {
        "truth": truth[part],
        "known": (known & np.isfinite(truth))[part],
        "mean": found.mean[part],
        "modes": [
            {"values": values[part], "bars": bars[part], "probability": float(probability)}
            for values, bars, probability in zip(
                found.modes, found.error_bars, found.probabilities, strict=True
            )
        ],
        "speech": bool(samples.speech[sample]),
    }
    return Response(pack(answer), mimetype="application/octet-stream")


@blueprint.get("/contact-path/<speaker>/<name>")
def contact_path_data(speaker: str, name: str) -> Response:
    view = View(context.results(), "latent", (speaker, name), {}, True)
    if latent_of(view).samples.articulation != "epg":
        raise LinkError(f"{speaker} has no EPG.")
    utterance = utterance_index(view, name)

    def compute() -> bytes:
        from analysis.inference import stored_contacts

        return pack(path_payload(stored_contacts(view.speaker, utterance)))

    body = context.cached(("contact-path", speaker, utterance), compute)
    return Response(body, mimetype="application/octet-stream")


def _add_routes(server: Flask) -> None:
    server.register_blueprint(blueprint)


PAGE = Page(
    "latent",
    "Latent",
    layout,
    filters=("speaker",),
    speaker_in_path=True,
    offered=lambda view: any("latent" in each.parts for each in view.results.speakers.values()),
    keys=_KEYS,
    tables={"reconstruction": _reconstruction_table},
    routes=_add_routes,
)
