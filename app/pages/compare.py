"""Two speakers, two analyses or two takes of the same sentence, side by side."""

from dash.development.base_component import Component

from analysis.store import Frames
from app.page import Page
from app.pages.utterance import shown_utterance
from app.server.context import data_url, url
from app.view import LinkError, View
from app.viewer.keys import KEYS
from app.viewer.mount import mount, source
from app.viewer.state import utterance_index, viewer_state
from app.widgets import in_sample_text


def _takes_of(frames: Frames, text_id: str) -> list[int]:
    return [index for index, take in enumerate(frames.takes) if take.text_id == text_id]


def _other_speaker(left: View, text_id: str) -> str:
    """The one asked for, or else one who also said this, or else the same."""
    speakers = left.results.speakers
    if left.text("with"):
        return left.choice("with", list(speakers))
    others = (name for name in speakers if name != left.speaker_name)
    said_it = (name for name in others if _takes_of(speakers[name].frames, text_id))
    return next(said_it, left.speaker_name)


def _right_view(left: View, speaker: str) -> View:
    analyses = list(left.results.speakers[speaker].analyses)
    # Another speaker is best shown under the same analysis, and the same one under another.
    same_speaker = speaker == left.speaker_name
    analyses.sort(key=lambda name: (name == left.analysis_name) == same_speaker)
    analysis = left.choice("with_analysis", analyses) if analyses else None
    return left.with_params(speaker=speaker, analysis=analysis)


def _right_utterance(left: View, utterance: int, right: View) -> int:
    if left.text("with_utterance"):
        return utterance_index(right, left.text("with_utterance"), "with_utterance")
    take = left.frames.takes[utterance]
    takes = _takes_of(right.frames, take.text_id)
    if right.speaker_name != left.speaker_name:
        if not takes:
            raise LinkError(f"{right.speaker_name} did not record the text of {take.name}.", "with")
        # The second take of a text goes with the second.
        return takes[_takes_of(left.frames, take.text_id).index(utterance) % len(takes)]
    if right.analysis_name != left.analysis_name:
        return utterance
    following = (utterance + 1) % len(left.frames.takes)
    return next((other for other in takes if other != utterance), following)


def _side(view: View, utterance: int) -> dict[str, object]:
    return {
        "source": source(view),
        "name": view.frames.takes[utterance].name,
        "utterances": [(take.name, take.text) for take in view.frames.takes],
        "analyses": view.speaker.analyses,
        "caution": in_sample_text(view),
    }


def layout(left: View) -> Component:
    utterance = shown_utterance(left)
    take = left.frames.takes[utterance]
    right = _right_view(left, _other_speaker(left, take.text_id))
    sides = [(left, utterance), (right, _right_utterance(left, utterance, right))]
    lead = ("left", "right").index(left.choice("side", ("left", "right")))
    names = [part for view, i in sides for part in (view.speaker_name, view.frames.takes[i].name)]
    speakers = {name: speaker.frames for name, speaker in left.results.speakers.items()}
    return mount(
        "compare",
        sides=[_side(*side) for side in sides],
        lead=lead,
        state=viewer_state(*sides[lead]),
        alignment=data_url("viewer", "alignment", *names),
        path=url("compare"),
        # Each speaker, with their first take of this text if they have one.
        speakers=[
            (name, next((frames.takes[i].name for i in _takes_of(frames, take.text_id)), None))
            for name, frames in speakers.items()
        ],
    )


PAGE = Page(
    "compare",
    "Compare",
    layout,
    filters=("coils", "phones"),
    speaker_in_path=True,
    keys=(*KEYS, ("O", "Make the keys act on the other side")),
)
