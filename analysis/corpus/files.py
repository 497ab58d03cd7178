"""Finds a corpus's files, and pairs those of one utterance."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from analysis.corpus.config import CorpusConfig, SpeakerConfig
from analysis.corpus.limits import MAX_FILES
from analysis.errors import CorpusError

Item = TypeVar("Item")
Role = Literal["audio", "articulation", "labels", "epg"]
ROLES: tuple[Role, ...] = ("audio", "articulation", "labels", "epg")
Listing = dict[str, Path]  # by path within the corpus, with forward slashes

_LITTER = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini", re.I | re.S)
_GLOB_PARTS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@dataclass
class Bundle:
    """The files of one utterance."""

    name: str
    place: str  # the path of one of them within the corpus, without extension
    files: dict[Role, list[Path]] = field(default_factory=dict)

    def of(self, role: Role) -> list[Path]:
        return self.files.get(role, [])


def list_files(root: Path) -> Listing:
    listing: Listing = {}
    visited = set()
    for folder, folders, names in os.walk(root, followlinks=True):
        here = Path(folder)
        if here.resolve() in visited:
            folders.clear()
            continue
        visited.add(here.resolve())
        folders[:] = sorted(name for name in folders if not _LITTER.fullmatch(name))
        prefix = "".join(f"{part}/" for part in here.relative_to(root).parts)
        for name in names:
            if not _LITTER.fullmatch(name):
                readable = os.fsencode(prefix + name).decode(errors="backslashreplace")
                listing[unicodedata.normalize("NFC", readable)] = here / name
        if len(listing) > MAX_FILES:
            raise CorpusError(f"{root} has over {MAX_FILES} files. Name the corpus's own folder.")
    return dict(sorted(listing.items(), key=lambda entry: natural_key(entry[0])))


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Puts take 9 before take 10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` items, evenly spaced."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def matching(names: Iterable[str], globs: Sequence[str]) -> list[str]:
    """Case is ignored, and `**` crosses folders."""
    patterns = (
        "".join(
            _GLOB_PARTS.get(part, re.escape(part))
            for part in re.split(r"(\*\*/?|[*?])", glob.replace("\\", "/").removeprefix("./"))
        )
        for glob in globs
    )
    return list(filter(re.compile("|".join(patterns), re.I).fullmatch, names))


def without_suffix(name: str) -> str:
    return re.sub(r"(?:_annot)?\.[^./]*$", "", name)


def captured(pattern: str | None, place: str) -> str | None:
    match = re.search(pattern, place) if pattern else None
    return "_".join(filter(None, match.groups())) or None if match else None


def pair_files(
    listing: Listing, config: CorpusConfig, default_speaker: str
) -> tuple[dict[str, list[Bundle]], list[str]]:
    """Each speaker's utterances, and the files that `speaker_from` gives to nobody."""
    rules = config.utterances
    sections: list[SpeakerConfig] = [config, *config.speakers.values()]
    unwanted = set(matching(listing, [s.palate.file for s in sections if s.palate]))
    unwanted |= {rules.texts or "", rules.sentences or "", rules.order}
    speakers: dict[str, dict[str, Bundle]] = {}
    strays = []
    excluded = set(matching(listing, [*rules.exclude, *(f"**/{x}.*" for x in rules.exclude)]))
    for owner, section in [(None, config), *config.speakers.items()]:
        for role in ROLES:
            globs = getattr(getattr(section, role), "files", [])
            for file in matching(listing, globs):
                if file in unwanted or file in excluded:
                    continue
                place = without_suffix(file)
                speaker = rules.speaker or default_speaker
                if rules.speaker_from:
                    speaker = captured(rules.speaker_from, place) or ""
                speaker = _as_name(speaker)
                if not speaker:
                    strays.append(file)
                elif owner == (speaker if speaker in config.speakers else None):
                    name = captured(rules.name_from, place) or place.rpartition("/")[2]
                    if session := captured(rules.session_from, place):
                        name = f"{session}_{name}"
                    new = Bundle(_as_name(name), place)
                    bundle = speakers.setdefault(speaker, {}).setdefault(new.name.casefold(), new)
                    _add(bundle, role, listing[file])
    ordered = sorted(speakers, key=natural_key)
    return {name: list(speakers[name].values()) for name in ordered}, sorted(set(strays))


def _as_name(text: str) -> str:
    """Lists and the app's addresses part a speaker from an utterance by a slash."""
    return text.replace("/", "_")


def _add(bundle: Bundle, role: Role, path: Path) -> None:
    files = bundle.files.setdefault(role, [])
    for other in files:
        # An emuDB keeps each coil in a file of its own, side by side.
        if role != "articulation" or other.parent != path.parent:
            raise CorpusError(
                f"{other} and {path} would both be the {role} of {bundle.name}. In corpus.toml, "
                f"narrow {role}.files, or tell them apart with utterances.speaker_from or "
                "utterances.session_from."
            )
    files.append(path)
