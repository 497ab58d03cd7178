"""A `corpus.toml` in the making, and its text."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import tomlkit

from analysis.corpus.config import CONFIG_FORMAT

_INTRODUCTION = (
    "Written by `polytract init`. TODO marks what only you know, and CHECK a guess.\n"
    "Next: `polytract check`, then `polytract build`."
)
# For each section, its keys in order: what each means, and an example for when it is not set.
_KEYS: dict[str, dict[str, tuple[str, object]]] = {
    "utterances": {
        "speaker_from": (
            "Patterns are regular expressions on a file's path without extension. "
            "This one takes the speaker; without it, all files are one speaker's.",
            "^([^/]+)/",
        ),
        "text_from": ("Takes of one text are held out together. This takes its id.", r"(\d+)$"),
        "sentences": ("What was said: a text id or file name, then the sentence.", "sentences.txt"),
        "order": ('Recording order: "name", "modified", or a file of names.', "name"),
        "exclude": ("Files or utterances to leave out.", ["*_practice"]),
    },
    "audio": {
        "files": ("Files pair up by their name without extension.", None),
        "channel": ("The microphone's channel, counted from 1.", 1),
    },
    "articulation": {
        "files": ("", None),
        "columns": ("The columns that repeat for each sensor.", None),
        "rate": ("Frames per second.", None),
        "unit": ('"m", "cm", "mm", "um", or the millimetres in one step.', None),
        "back": ("The file's axes that point to the back of the mouth, and up.", None),
        "up": ("", None),
        "offset": ("Seconds to add to its times, if it starts after the audio.", 0.0),
    },
    "labels": {
        "files": ("", None),
        "tier": ("The tier that holds the phones.", None),
        "phones": ('"mocha", "arpabet", "sampa" or "ipa".', None),
        "silence": ("Labels for pauses, beyond the usual ones.", ["cough"]),
    },
    "epg": {
        "files": ("", None),
        "rate": ("Frames per second.", None),
        "flip": ("Mirror left and right.", False),
    },
}
_SECTIONS = ("utterances", "audio", "articulation", "labels", "epg", "palate")


@dataclass
class Draft:
    settings: dict[str, Any] = field(default_factory=lambda: {"format": CONFIG_FORMAT})
    notes: dict[str, str] = field(default_factory=dict)  # by dotted key

    def set(self, key: str, value: object, note: str = "") -> None:
        """A value of None leaves the key unset."""
        section, name = key.split(".")
        keys = self.settings.setdefault(section, {})
        if value is not None:
            keys[name] = value
        if note:
            self.notes[key] = note

    def marked(self, mark: str) -> dict[str, str]:
        """The first line of each note that opens with TODO or CHECK."""
        firsts = {key: note.split("\n")[0] for key, note in self.notes.items()}
        return {key: note[len(mark) + 2 :] for key, note in firsts.items() if note.startswith(mark)}

    def text(self) -> str:
        lines = [*_comment(_INTRODUCTION), ""]
        lines += [_line(k, v) for k, v in self.settings.items() if not isinstance(v, dict)]
        for name in _SECTIONS:
            if name in self.settings:
                lines += self._section(name, self.settings[name])
        for speaker, sections in self.settings.get("speakers", {}).items():
            for name, keys in sections.items():
                lines += self._section(f"speakers.{_key(speaker)}.{name}", keys)
        return "\n".join(lines) + "\n"

    def _section(self, name: str, keys: dict[str, Any]) -> Iterator[str]:
        yield f"\n[{name}]"
        yield from _comment(self.notes.get(name, ""))
        known = _KEYS.get(name, {})
        noted = [key.rpartition(".")[2] for key in self.notes if key.rpartition(".")[0] == name]
        tables = {key: value for key, value in keys.items() if isinstance(value, dict)}
        for key in dict.fromkeys([*known, *keys, *noted]):
            meaning, example = known.get(key, ("", None))
            note = self.notes.get(f"{name}.{key}", "")
            if key in tables or not (key in keys or note or example is not None):
                continue
            yield from _comment(f"{meaning}\n{note}")
            if key in keys:
                yield _line(key, keys[key])
            else:
                yield f"# {key} =" if example is None else f"# {_line(key, example)}"
        for key, table in tables.items():
            yield from self._section(f"{name}.{key}", table)


def _comment(text: str) -> list[str]:
    lines = [re.sub(r"[\x00-\x1f\x7f]", " ", line) for line in text.split("\n")]
    return [f"# {part}" for line in lines for part in textwrap.wrap(line, 90)]


def _key(key: str) -> str:
    return tomlkit.key(key).as_string()


def _line(key: str, value: Any) -> str:
    literal = isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable()
    item = tomlkit.string(value, literal=True) if literal else tomlkit.item(value)
    return f"{_key(key)} = {item.as_string()}"
