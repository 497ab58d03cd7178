"""MOCHA-TIMIT as published, which needs no `corpus.toml` of its own."""

import re
from pathlib import Path
from typing import Any

from analysis.corpus.config import CONFIG_FORMAT
from analysis.corpus.files import Listing, matching, spread
from analysis.corpus.formats.registry import read_file
from analysis.errors import CorpusError

COILS = {"LJ": "li", "UL": "ul", "LL": "ll", "TT": "tt", "TB": "tb", "TD": "td", "V": "v"}
REFERENCES = {"UI": "ui", "BN": "bn"}

_SPEAKER = r"([^/]+)_\d+$"
_WITHOUT_VELUM = ("maps0",)  # its files have the channel, but no coil was on it


def mocha_settings(listing: Listing) -> dict[str, Any] | None:
    """The `corpus.toml` that these files would have, if they are laid out like MOCHA."""
    tracks = [name for name in matching(listing, ["**/*.ema"]) if re.search(_SPEAKER, name[:-4])]
    if not _has_mocha_coils([listing[name] for name in spread(tracks, 8)]):
        return None
    utterances = {"speaker_from": _SPEAKER, "text_from": r"_(\d+)$", "exclude": ["*_palate"]}
    if "texts.csv" in listing:
        utterances["texts"] = "texts.csv"
    for name in matching(listing, ["**/mocha-timit.txt"])[:1]:
        utterances["sentences"] = name
    settings: dict[str, Any] = {
        "format": CONFIG_FORMAT,
        "utterances": utterances,
        "audio": {"files": "**/*.wav"},
        "articulation": {
            "files": "**/*.ema",
            "unit": 0.01,
            "back": "+x",
            "up": "+y",
            "coils": COILS,
            "references": REFERENCES,
        },
    }
    if matching(listing, ["**/*.lab"]):
        settings["labels"] = {"files": "**/*.lab", "phones": "mocha"}
    if matching(listing, ["**/*.epg"]):
        settings["epg"] = {"files": "**/*.epg", "rate": 200}
    names = sorted({name.rpartition("/")[2].rpartition("_")[0] for name in tracks})
    if speakers := {name: own for name in names if (own := _own_settings(name, listing))}:
        settings["speakers"] = speakers
    return settings


def _own_settings(speaker: str, listing: Listing) -> dict[str, Any]:
    own: dict[str, Any] = {}
    for name in matching(listing, [f"**/{speaker}_palate.ema"]):
        own["palate"] = {"file": name}
    for name in matching(listing, [f"**/{speaker}_pal.dat"]):
        own["palate"] = {"file": name, "unit": "mm"}
    if speaker in _WITHOUT_VELUM:
        own["articulation"] = {"coils": {coil: COILS[coil] for coil in COILS if coil != "V"}}
    return own


def _has_mocha_coils(paths: list[Path]) -> bool:
    failures = []
    for path in paths:
        try:
            tracks = read_file(path).tracks
        except CorpusError as error:
            failures.append(error)
            continue
        channels = [channel for track in tracks for channel in track.channels]
        planar = {c.name for c in channels if list(c.columns) == ["x", "y"]}
        return len(planar & {*COILS.values()}) >= 2
    if failures:
        raise failures[0]
    return False
