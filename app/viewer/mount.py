"""The element in which `assets/viewer/main.mjs` sets up a viewer, and what it is told."""

import json
from uuid import uuid4

from dash import html
from dash.development.base_component import Component

from app import widgets as w
from app.figures.style import coil_style
from app.glossary import HINTS
from app.server.context import data_url
from app.view import View, address
from app.viewer.listing import multimodal_rows
from app.viewer.state import viewer_state

_TRACED = "Click a coil's name, or press C, to see it alone."
_OWN_HINTS = {
    "measured": "Where the coil was recorded, after cleaning: x towards the back, y up.",
    "neighbours": "The phones of the recorded tokens nearest to this mode. If each mode has the "
    "frame's phone, they are ways to say one phone; if not, two phones sound alike.",
    "similar": "Tokens of other utterances, picked by their sound alone. One lies in a mode when "
    "the coil was measured inside that mode's 90% ellipse.",
    "entropy_lane": f"{HINTS['entropy']} A bar under the curve marks multimodal frames.",
    "position_lane": "The measured position as a line, the central 90% of the prediction as a "
    "band, the path dotted, and the modes of multimodal frames as dots. " + _TRACED,
    "speed_lane": "How fast the coil moves in the midsagittal plane. " + _TRACED,
    "epg_lane": "How much of each row of the palate is touched, the front row at the top.",
    "epg_path": "The contacts that the latent model (GTM) finds in the sound alone, chosen by "
    "continuity. The model was fitted to these recordings.",
    "trails": "Where each coil went in the last 150 ms, or throughout the selection (X).",
    "path": "One mode in each frame, chosen by continuity: dotted over the last 150 ms or the "
    "selection, and ringed where there was a choice.",
    "unimodal": "Every frame of this speaker has one mode, in the chosen coils and phones.",
    "strip": "Where this utterance's multimodal frames are, and how many, under the filters.",
}
_HINTS = {
    key: HINTS[key] for key in ("entropy", "modes", "weight", "in_sample", "synthetic")
} | _OWN_HINTS


def _has_modes(view: View) -> bool:
    if view.analysis is None:
        return False
    return bool(multimodal_rows(view.frames, view.analysis, view.coils, view.phones).any())


def source(view: View) -> dict[str, object]:
    """How to draw and where to fetch the utterances of one speaker, under the view's filters."""
    speaker, frames = view.speaker_name, view.frames
    styles = {coil: coil_style(coil, frames.coils) for coil in frames.coils}
    routes = ("utterance", "list", "similar", "tokens", "textgrid", "frames", "modes")
    has_contact_path = frames.palatograms is not None and "latent" in view.speaker.parts
    return {
        "speaker": speaker,
        "analysis": view.analysis_name,
        "coils": view.coils,
        "phones": None if view.phones is None else [frames.phones[i].label for i in view.phones],
        "synthetic": view.speaker.synthetic,
        "multimodal": _has_modes(view),
        "filters": {key: view.text(key) for key in ("analysis", "coils", "phones")},
        "marks": w.cautions(view),
        "look": {
            "coils": {coil: {"colour": s[0], "glyph": s[2]} for coil, s in styles.items()},
            "hints": _HINTS,
        },
        "routes": {route: data_url("viewer", route, speaker) for route in routes}
        | ({"contactPath": data_url("contact-path", speaker)} if has_contact_path else {})
        | {"compare": address("compare", [speaker], {})}
        | {"page": address("utterance", [speaker], {})},
    }


def mount(kind: str, **config: object) -> Component:
    # The script acts when this text changes, and Back can bring the same settings twice in a row.
    text = json.dumps({"kind": kind, "render": uuid4().hex, **config})
    return html.Div(className="pv-host", disable_n_clicks=True, **w.attrs(data_viewer=text))


def recording_mount(view: View) -> Component:
    """Empty until a script hands `Polytract.showRecording` the bytes of `recording_payload`."""
    unlabelled = source(view) | {"phones": None}
    return mount("recording", source=unlabelled, state=viewer_state(view, None))
