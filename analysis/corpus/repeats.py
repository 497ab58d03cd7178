"""Repeated texts that only the files' names and their sound reveal."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from analysis.arrays import Floats
from analysis.corpus.files import Bundle, captured, spread
from analysis.corpus.formats.registry import read_file
from analysis.corpus.resemblance import resemblance, sketch
from analysis.errors import CorpusError

LAST_NUMBER = r"(\d+)[^/\d]*$"
_TEXT_PARTS = (
    r"(\d+)$",
    LAST_NUMBER,
    r"([^/]+)$",  # the same name in each session
    r"([^/]+?)[_ -]?\d+[^/\d]*$",  # all before a count of repetitions
    r"(?:^|/)([^/_ -]+)[^/]*$",  # the first field, and then each of the last four
    *(rf"([^/_ -]+)(?:[_ -]+[^/_ -]+){{{later}}}$" for later in range(4)),
)
_LEAST_TEXTS = 3
_HEARD_TEXTS, _HEARD_TAKES = 10, 3
# On real speech in seven emotions, takes of one text score over 0.9, and of one emotion under 0.75.
_ONE_TEXT = 0.85

Groups = list[list[Bundle]]


@dataclass(frozen=True)
class Repeats:
    """A part of the name that several utterances share."""

    pattern: str
    groups: Groups

    @property
    def example(self) -> str:
        first, second, *_ = max(self.groups, key=len)
        return f"{first.name} and {second.name}"


def shared_parts(bundles: Sequence[Bundle]) -> list[Repeats]:
    """Each way in which one speaker's names repeat. The first joins most, and is safest."""
    partitions: dict[tuple[tuple[str, ...], ...], Repeats] = {}
    for pattern in _TEXT_PARTS:
        groups = grouped(pattern, bundles)
        if _LEAST_TEXTS <= len(groups) < sum(map(len, groups)):
            names = tuple(tuple(bundle.name for bundle in group) for group in groups)
            partitions.setdefault(names, Repeats(pattern, groups))
    return sorted(partitions.values(), key=lambda repeats: len(repeats.groups))


def repeated_texts(bundles: Sequence[Bundle]) -> Repeats | None:
    return next((each for each in shared_parts(bundles) if sound_alike(each.groups)), None)


def grouped(pattern: str, bundles: Sequence[Bundle]) -> Groups:
    """Empty unless the pattern fits nearly every name."""
    groups = defaultdict(list)
    for bundle in bundles:
        groups[(captured(pattern, bundle.place) or "").casefold()].append(bundle)
    return [] if len(groups.pop("", [])) > len(bundles) / 10 else list(groups.values())


def sound_alike(groups: Groups) -> bool:
    repeated = spread([group for group in groups if len(group) > 1], _HEARD_TEXTS)
    single = spread([group for group in groups if len(group) == 1], _HEARD_TEXTS - len(repeated))
    heard = [
        (number, own)
        for number, group in enumerate([*repeated, *single])
        for bundle in spread(group, _HEARD_TAKES)
        for path in (bundle.of("audio") or bundle.of("articulation"))[:1]
        if (own := _sketch_of(path)) is not None
    ]
    return resemblance([own for _, own in heard], [number for number, _ in heard]) > _ONE_TEXT


def _sketch_of(path: Path) -> Floats | None:
    with suppress(CorpusError):
        if audio := read_file(path).audio:
            return sketch(audio)
    return None
