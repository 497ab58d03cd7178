"""What one file holds, as plain data."""

from pathlib import Path
from typing import Any

import numpy as np

from analysis.arrays import Floats
from analysis.corpus.columns import evident_columns, with_columns
from analysis.corpus.contents import Palatography, Tier, Track
from analysis.corpus.formats.registry import format_of, read_file

_SHOWN_LABELS = 12


def inspect_file(path: Path) -> dict[str, Any]:
    name = format_of(path).name
    contents = read_file(path, name)
    tracks = [_track(track) for track in contents.tracks]
    if contents.epg:
        tracks.append(_palatography(contents.epg))
    audio = contents.audio and {
        "rate": contents.audio.rate,
        "samples": len(contents.audio.samples),
        "channels": contents.audio.samples.shape[1],
    }
    return {
        "format": name,
        "tracks": tracks,
        "tiers": [_tier(tier) for tier in contents.tiers],
        "audio": audio,
        "sentence": contents.sentence,
        "notes": list(contents.notes),
    }


def _track(track: Track) -> dict[str, Any]:
    if not track.channels and (columns := evident_columns(track.values)):
        track = with_columns(track, columns)
    channels = [_channel(c.name, "".join(c.columns), track.positions(c)) for c in track.channels]
    channels = channels or [
        _channel(f"column {number}", "", column[:, None])
        for number, column in enumerate(track.values.T, 1)
    ]
    return {"rate": track.rate, "frames": len(track.values), "channels": channels}


def _channel(name: str, axes: str, positions: Floats) -> dict[str, Any]:
    valid = positions[np.isfinite(positions).all(axis=1)]
    return {
        "name": name,
        "axes": axes,
        "first": [float(f"{value:.9g}") for value in valid[0]] if len(valid) else None,
        "missing": len(positions) - len(valid),
    }


def _palatography(epg: Palatography) -> dict[str, Any]:
    back_row_first = np.packbits(epg.on[0, ::-1], axis=1, bitorder="little")[:, 0]
    channel = {"name": "epg", "axes": "", "first": back_row_first.tolist(), "missing": 0}
    return {
        "rate": epg.rate,
        "frames": len(epg.on),
        "channels": [channel],
        "contacts": int(epg.on.sum()),
        "dead_electrodes": 62 - int(epg.on.any(axis=0).sum()),
    }


def _tier(tier: Tier) -> dict[str, Any]:
    labels = [interval.label for interval in tier.intervals[:_SHOWN_LABELS]]
    return {"name": tier.name, "count": len(tier.intervals), "first_labels": labels}
