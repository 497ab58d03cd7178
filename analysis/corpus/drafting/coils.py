"""What the files reveal about the coils: their columns, names, unit, axes and rate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats
from analysis.corpus.columns import evident_columns, with_columns
from analysis.corpus.contents import Contents, Track
from analysis.corpus.drafting.draft import Draft
from analysis.corpus.geometry import likeliest_axes, places_and_movement, unit_error, unit_setting
from analysis.corpus.plausibility import usual_rate
from analysis.corpus.types import COIL_NAMES

_ALIASES = {
    "LJ": ("lj", "jaw", "jw", "li", "lowerincisor", "lowerteeth", "mni", "ja"),
    "UL": ("ul", "upperlip", "ulip"),
    "LL": ("ll", "lowerlip", "llip"),
    "TT": ("tt", "tonguetip", "ttip", "t1"),
    "TB": ("tb", "tonguebody", "tongueblade", "tonguemid", "tmid", "t2"),
    "TD": ("td", "tonguedorsum", "tongueback", "tback", "t3"),
    "TR": ("tr", "tongueroot", "tonguerear", "t4"),
    "V": ("v", "velum", "vel"),
}
# Where a lab has a middle coil, its "tb" is the tongue's back.
_WITH_MIDDLE = _ALIASES | {"TB": ("tm",), "TD": (*_ALIASES["TD"], "tb")}


@dataclass(frozen=True)
class Sample:
    """One utterance, read to see what the corpus is like."""

    speaker: str
    place: str
    files: tuple[Contents, ...]
    seconds: float | None  # of its audio


def coil_map(names: Sequence[str]) -> dict[str, str]:
    plain = {re.sub(r"[\W_]", "", name).casefold(): name for name in names}
    aliases = _WITH_MIDDLE if "tm" in plain else _ALIASES
    found = {coil: [plain[a] for a in own if a in plain] for coil, own in aliases.items()}
    return {coil: channels[0] for coil, channels in found.items() if channels}


def tracks_of(sample: Sample) -> list[Track]:
    tracks = [track for file in sample.files for track in file.tracks]
    return [t for t in tracks if t.channels] or [max(tracks, key=lambda t: t.values.size)]


def describe_coils(samples: Sequence[Sample], format_name: str, draft: Draft) -> None:
    first = tracks_of(samples[0])[0]
    columns = None
    if not first.channels:
        if len(samples[0].files[0].tracks) > 1:
            draft.set(
                "articulation.variable", first.name, "CHECK: the largest of several matrices."
            )
        columns = evident_columns(first.values)
        unknown = (
            f"TODO: the files have {first.values.shape[1]} unnamed columns. Name one sensor's, "
            'such as ["x", "y", "z"]; skip_columns = 1 passes over a leading one.'
        )
        draft.set("articulation.columns", columns and list(columns), "" if columns else unknown)
    if first.rate is None:
        lengths = [(len(tracks_of(sample)[0].values), sample.seconds) for sample in samples]
        describe_rate("articulation", lengths, draft)

    speakers: dict[str, list[dict[str, Floats]]] = {}
    axes = "xyz"
    for sample in samples:
        tracks = tracks_of(sample)
        if columns and tracks[0].values.shape[1] % len(columns) == 0:
            tracks = [with_columns(tracks[0], columns)]
        sensors = [(track, channel) for track in tracks for channel in track.channels]
        if sensors and not speakers:
            axes = max(("".join(channel.columns) for _, channel in sensors), key=len)
        positions = {c.name: t.positions(c) for t, c in sensors if "".join(c.columns) == axes}
        speakers.setdefault(sample.speaker, []).append(positions)
    measured = {name: _measure(utterances) for name, utterances in speakers.items()}
    maps = {name: coil_map(list(channels)) for name, channels in measured.items()}
    leader = max(maps, key=lambda name: len(maps[name]))
    channels, coils = measured[leader], maps[leader]

    used = [channels[name] for name in coils.values()] or list(channels.values())
    unit = unit_error(*map(np.array, zip(*used, strict=True))) if used else 1.0
    guessed = "" if used and (coils or unit == 1) else "CHECK: a guess."
    draft.set("articulation.unit", unit_setting(unit), guessed)
    found = likeliest_axes({coil: channels[name][0] * unit for coil, name in coils.items()}, axes)
    back, up = found or _usual_axes(format_name, axes, len(first.channels))
    doubt = "CHECK: the axes depend on the set-up. `polytract check` tests them on the coils."
    draft.set("articulation.back", back, "" if found else doubt)
    draft.set("articulation.up", up)
    draft.set("articulation.coils", coils, _coil_note(channels, coils, axes))
    for name, own in maps.items():
        if own and own != coils:
            draft.settings.setdefault("speakers", {})[name] = {"articulation": {"coils": own}}


def describe_rate(section: str, lengths: Sequence[tuple[int, float | None]], draft: Draft) -> None:
    implied = float(np.median([frames / seconds for frames, seconds in lengths if seconds] or [0]))
    rate = usual_rate(implied)
    note = "The files do not state it; this fits the length of the audio."
    if rate is None:
        note = f"TODO: the files do not state it. The audio's length suggests {implied:.1f}."
    draft.set(f"{section}.rate", rate, note)


def _measure(utterances: list[dict[str, Floats]]) -> dict[str, tuple[Floats, float]]:
    """The usual place and the movement of each channel that has any position."""
    measured = {}
    for name in dict.fromkeys(name for positions in utterances for name in positions):
        tracks = [positions[name][:, None] for positions in utterances if name in positions]
        places, movement = places_and_movement(tracks)
        if not np.isnan(movement[0]):
            measured[name] = (places[0], float(movement[0]))
    return measured


def _usual_axes(format_name: str, axes: str, channels: int) -> tuple[str, str]:
    if len(axes) == 2:
        return f"+{axes[0]}", f"+{axes[1]}"
    ag500 = format_name == "carstens" and channels == 12
    return ("+y", "+z") if ag500 else ("-x", "+z")


def _coil_note(channels: dict[str, tuple[Floats, float]], coils: dict[str, str], axes: str) -> str:
    names = ", ".join(f"{coil} ({name})" for coil, name in COIL_NAMES.items())
    lines = [
        "Coil = channel, by number or name."
        if coils
        else 'TODO: say which channel was on which articulator, such as TT = 3 or TT = "Ch3".',
        f"Any name will do; these have a known place: {names}.",
    ]
    if spare := [name for name in channels if name not in coils.values()]:
        lines.append(f"Channels not used, with their usual {', '.join(axes)} and their movement:")
    for name in spare:
        place, movement = channels[name]
        numbers = "".join(f"{value:10.1f}" for value in (*place, movement))
        lines.append(f"  {name:<18}{numbers}")
    return "\n".join(lines)
