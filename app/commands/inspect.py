"""`polytract inspect`."""

import json
from pathlib import Path
from typing import Any

from analysis.corpus.inspection import inspect_file
from app.commands.terminal import say


def run(path: Path, *, as_json: bool = False) -> None:
    found = inspect_file(path)
    if as_json:
        print(json.dumps(found, indent=2))
        return
    say(f"{path}: {found['format']}")
    if audio := found["audio"]:
        say(
            f"\nAudio: {audio['samples']} samples at {audio['rate']} Hz "
            f"({audio['samples'] / audio['rate']:.2f} s), {audio['channels']} channel(s)"
        )
    if found["sentence"]:
        say(f"\nSentence: {found['sentence']}")
    for track in found["tracks"]:
        _show_track(track)
    if found["tiers"]:
        say("\nTiers:")
    for number, tier in enumerate(found["tiers"], 1):
        labels = " ".join(map(repr, tier["first_labels"]))
        more = " ..." if tier["count"] > len(tier["first_labels"]) else ""
        say(f"{number:4}  {tier['name']!r}, {tier['count']} labels: {labels}{more}")
    for note in found["notes"]:
        say(f"\nNote: {note}")


def _show_track(track: dict[str, Any]) -> None:
    rate, frames = track["rate"], track["frames"]
    timing = f"at {rate:g} Hz ({frames / rate:.2f} s)" if rate else "at a rate it does not state"
    if "contacts" in track:
        say(
            f"\nEPG: {frames} frames {timing}, {track['contacts']} contacts; "
            f"{track['dead_electrodes']} of 62 electrodes never fire"
        )
        return
    say(f"\nTrack: {frames} frames {timing}")
    width = max(len("channel"), *(len(channel["name"]) for channel in track["channels"]), 0)
    say(f"      {'channel':{width}}  missing  first position")
    for number, channel in enumerate(track["channels"], 1):
        values = zip(channel["axes"] or " ", channel["first"] or [], strict=False)
        first = "  ".join(f"{axis} {value:9.6g}" for axis, value in values) or "none"
        say(f"{number:4}  {channel['name']:{width}}  {channel['missing']:7}  {first}")
