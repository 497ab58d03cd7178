"""One utterance: its sound, its coils, and where the sound says that they could be."""

from dash.development.base_component import Component

from app.page import Page
from app.view import View
from app.viewer.keys import KEYS, LIST_KEYS
from app.viewer.listing import opening_utterance
from app.viewer.mount import mount, source
from app.viewer.routes import add_routes
from app.viewer.state import utterance_index, viewer_state


def shown_utterance(view: View) -> int:
    """The one that the address names, or else the first worth opening under its filters."""
    if len(view.parts) > 1:
        return utterance_index(view, view.parts[1])
    return opening_utterance(view.frames, view.analysis, view.coils, view.phones)


def layout(view: View) -> Component:
    utterance = shown_utterance(view)
    return mount(
        "utterance",
        source=source(view),
        name=view.frames.takes[utterance].name,
        state=viewer_state(view, utterance),
        list={"q": view.text("q"), "only": view.text("only") == "1"},
    )


PAGE = Page(
    "utterance",
    "Utterance",
    layout,
    speaker_in_path=True,
    keys=KEYS + LIST_KEYS,
    routes=add_routes,
)
