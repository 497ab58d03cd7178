"""Reads a viewer's state from the address. `assets/viewer/modules/address.mjs` writes it."""

import math

from app.view import LinkError, View

LANES = ("entropy", "x", "y", "speed")
SPEEDS = ("1", "0.5", "0.25")


def utterance_index(view: View, name: str, key: str | None = None) -> int:
    """`key` is the parameter that gave the name, if one did."""
    for index, take in enumerate(view.frames.takes):
        if take.name == name:
            return index
    raise LinkError(f"{view.speaker_name} has no utterance “{name}”.", key)


def _span(view: View, key: str) -> list[float] | None:
    if not view.text(key):
        return None
    try:
        start, end = (float(item) for item in view.items(key))
    except ValueError:
        start = end = math.nan
    if not -math.inf < start < end < math.inf:
        raise LinkError(
            f"“{view.text(key)}” is not a start and a later end, as {key} must be.", key
        )
    return [start, end]


def _lanes(view: View) -> list[str]:
    lanes = [lane for lane in view.items("lanes") or LANES[:1] if lane != "none"]
    for lane in lanes:
        if lane not in LANES:
            raise LinkError(f"“{lane}” is no lane. There is: {', '.join(LANES)}.", "lanes")
    return lanes


def viewer_state(view: View, utterance: int | None) -> dict[str, object]:
    """A time of None lets the viewer open on a multimodal frame."""
    time, mode, overlay = view.number("t"), view.number("mode"), view.text("overlay")
    if time is not None and utterance is not None:
        take = view.frames.takes[utterance]
        if not 0 <= time <= take.duration + 0.01:
            raise LinkError(f"{take.name} lasts {take.duration:.2f} s, so it has no {time} s.", "t")
    if overlay:
        utterance_index(view, overlay, "overlay")
    return {
        "time": time,
        "coil": view.text("coil") or None,
        "mode": int(mode) if mode and mode >= 1 else None,
        "zoom": _span(view, "zoom"),
        "selection": _span(view, "sel"),
        "loop": view.text("loop") == "1",
        "speed": float(view.choice("speed", SPEEDS)),
        "lanes": _lanes(view),
        "trails": view.text("trails") == "1",
        "path": view.text("path") != "0",
        "contactPath": view.text("epgpath") == "1",
        "closeUp": view.text("closeup") == "1",
        "overlay": {"name": overlay, "shift": view.number("shift") or 0} if overlay else None,
    }
