"""Sorts a folder's files into kinds, such as `*/pos/*.pos`, and picks those to read."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from analysis.corpus.contents import Contents
from analysis.corpus.files import Listing, Role, captured, natural_key, spread, without_suffix
from analysis.corpus.formats.registry import format_of, read_file
from analysis.errors import CorpusError

_TRIED_FILES = 6
_LEAST_MATRIX_COLUMNS = 4
_SECOND_CHOICE = re.compile(r"raw|glott|egg|laryn|\.lar$|backup|\bold\b", re.I)


@dataclass
class Kind:
    """Files that share an extension and a folder, or folders that differ only by speaker."""

    glob: str
    names: list[str]
    role: Role
    format: str
    example: Contents


def stem_of(name: str, pattern: str | None = None) -> str:
    place = without_suffix(name)
    return (captured(pattern, place) or place.rpartition("/")[2]).casefold()


def _folders(name: str) -> list[str]:
    """A folder named after its utterance, as in an emuDB, counts as any folder."""
    own = (stem_of(name), f"{stem_of(name)}_bndl")
    return ["*" if part.casefold() in own else part for part in name.split("/")[:-1]]


def _glob(name: str, free: set[str]) -> str:
    folders = ["*" if part in free else part for part in _folders(name)]
    return "/".join([*folders, "*" + name[len(without_suffix(name)) :].lower()])


def find_kinds(listing: Listing, failures: list[CorpusError]) -> list[Kind]:
    groups = defaultdict(list)
    for name in listing:
        if PurePosixPath(name).suffix:
            groups[_glob(name, set())].append(name)
    kinds = []
    for glob, names in groups.items():
        for name in spread(names, _TRIED_FILES):
            with suppress(CorpusError):
                format_name = format_of(listing[name]).name
                try:
                    example = read_file(listing[name], format_name)
                except CorpusError as error:
                    failures.append(error)
                    continue
                if role := _role(example, format_name):
                    kinds.append(Kind(glob, names, role, format_name, example))
                    break
    return kinds


def _role(contents: Contents, format_name: str) -> Role | None:
    for track in contents.tracks:
        # An emuDB also keeps formants and spectra, which are bare matrices.
        bare = track.values.shape[1] >= _LEAST_MATRIX_COLUMNS and format_name != "ssff"
        if track.channels or bare:
            return "articulation"
    if contents.epg:
        return "epg"
    if contents.tiers:
        return "labels"
    return "audio" if contents.audio else None


def varying_folders(moving: Sequence[Kind], audio: Sequence[Kind]) -> list[list[str]]:
    """Level by level, the folders that hold both sound and movement: speakers, then sessions."""
    heard = {part for kind in audio for part in _folders(kind.names[0])}
    levels = defaultdict(set)
    for kind in moving:
        for depth, part in enumerate(_folders(kind.names[0])):
            if part != "*" and (part in heard or kind.example.audio):
                levels[depth].add(part)
    varying = [parts for _, parts in sorted(levels.items()) if len(parts) > 1]
    return [sorted(parts, key=natural_key) for parts in varying]


def merged(kinds: Sequence[Kind], free: set[str]) -> list[Kind]:
    by_glob: dict[tuple[str, Role], Kind] = {}
    for kind in kinds:
        glob = _glob(kind.names[0], free)
        empty = Kind(glob, [], kind.role, kind.format, kind.example)
        by_glob.setdefault((glob, kind.role), empty).names += kind.names
    return list(by_glob.values())


def choose(
    kinds: Sequence[Kind], partners: set[str], pattern: str | None, free: set[str]
) -> Iterator[Kind]:
    """The best of these kinds of one role, and any that adds utterances or coils to it."""

    def keys(kind: Kind) -> set[tuple[str, ...]]:
        paired = (name for name in kind.names if stem_of(name, pattern) in partners)
        return {(*filter(free.__contains__, _folders(n)), stem_of(n, pattern)) for n in paired}

    def rank(kind: Kind) -> tuple[bool, bool, int]:
        copied = kind.format in ("table", "lab")  # usually exported from a fuller format
        return _SECOND_CHOICE.search(kind.glob) is not None, copied, -len(keys(kind))

    taken: set[tuple[str, ...]] = set()
    for kind in sorted(kinds, key=rank):
        one_coil = kind.format == "ssff" and kind.role == "articulation"
        if keys(kind) and (one_coil or not keys(kind) & taken):
            taken |= keys(kind)
            yield kind
