"""What the Latent page asks of a model: which sample, and which of its variables are hidden.

A *sensor* is what can be hidden at once: a contact, named by row and column from 1 as in `35`, or
a coil with its x and y. `assets/latent/latent.mjs` writes the addresses that are read here.
"""

from dataclasses import dataclass

import numpy as np

from analysis.store import (
    ACOUSTIC_VARIABLES,
    CONTACT_NAMES,
    MODEL_NAMES,
    TONGUE_COILS,
    Bools,
    Frames,
    LatentAnalysis,
)
from app.view import AbsentError, LinkError, View
from app.viewer.state import utterance_index

MODELS = sorted(MODEL_NAMES, key=lambda model: model != "gtm")


@dataclass(frozen=True)
class Question:
    utterance: int
    sample: int  # from the utterance's start
    model: str
    unknown: list[str]  # sensors
    sound: bool  # whether the acoustics are known

    def known(self, frames: Frames) -> Bools:
        """(variables,)"""
        given = [sensor not in self.unknown for sensor in sensors(frames)]
        articulation = np.repeat(given, 1 if frames.palatograms else 2)
        return np.append(np.full(ACOUSTIC_VARIABLES, self.sound), articulation)


def latent_of(view: View) -> LatentAnalysis:
    if "latent" not in view.speaker.parts:
        raise AbsentError(
            "The latent models have not been fitted. Add them with "
            "`polytract build CORPUS --out DIR --analysis latent`."
        )
    return view.speaker.latent


def sensors(frames: Frames) -> list[str]:
    return list(frames.coils if frames.palatograms is None else CONTACT_NAMES)


def presets(frames: Frames) -> dict[str, list[str]]:
    """The first is the default."""
    names = sensors(frames)
    if frames.palatograms is None:
        parts = {
            "tongue": [name for name in names if name in TONGUE_COILS],
            "lips": [name for name in names if name in ("UL", "LL")],
        }
    else:
        parts = {
            "left": [name for name in names if name[1] <= "4"],
            "right": [name for name in names if name[1] > "4"],
            "front": [name for name in names if name[0] <= "4"],
            "back": [name for name in names if name[0] > "4"],
        }
    return {"all": names, **{key: part for key, part in parts.items() if part}, "none": []}


def usable_utterances(view: View) -> list[int]:
    return [int(index) for index in np.flatnonzero(np.diff(latent_of(view).samples.starts))]


def read_question(view: View) -> Question:
    utterance = _utterance(view)
    return Question(
        utterance,
        _sample(view, utterance),
        view.choice("model", MODELS),
        _unknown(view),
        view.choice("sound", ("1", "0")) == "1",
    )


def _utterance(view: View) -> int:
    usable = usable_utterances(view)
    utterance = utterance_index(view, view.parts[1]) if len(view.parts) > 1 else usable[0]
    if utterance not in usable:
        raise LinkError(f"{view.parts[1]} has no EPG.")
    return utterance


def _sample(view: View, utterance: int) -> int:
    """Without a time, the middle one of its speech samples."""
    samples, time = latent_of(view).samples, view.number("t")
    speech = samples.speech[slice(*samples.starts[utterance : utterance + 2])]
    if time is None:
        return int(np.searchsorted(speech.cumsum(), speech.sum() / 2))
    take = view.frames.takes[utterance]
    if not 0 <= time <= max(take.duration, len(speech) / samples.rate) + 0.01:
        raise LinkError(f"{take.name} lasts {take.duration:.2f} s, so it has no {time} s.", "t")
    return min(round(time * samples.rate), len(speech) - 1)


def _unknown(view: View) -> list[str]:
    named, items = presets(view.frames), view.items("unknown") or ("all",)
    for item in items:
        if item not in named and item not in named["all"]:
            raise LinkError(f"“{item}” is no contact or coil of this speaker.", "unknown")
    return [sensor for item in items for sensor in named.get(item, [item])]
