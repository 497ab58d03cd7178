"""Which of a speaker's utterances are takes of one text."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from scipy.cluster.hierarchy import DisjointSet

from analysis.corpus.config import LabelsConfig
from analysis.corpus.contents import Contents
from analysis.corpus.labels import phones_in, sentence_in
from analysis.corpus.lists import list_key
from analysis.errors import CorpusError

_LEAST_PHONES = 3  # fewer are a labelled target, and say nothing of the words around it


@dataclass(frozen=True)
class Said:
    """All that tells which text an utterance is."""

    name: str
    given_id: str | None
    sentence: str
    phones: tuple[str, ...]
    guessed_id: str | None = None

    @property
    def id(self) -> str:
        return list_key(self.given_id or self.guessed_id or "")

    @property
    def words(self) -> str:
        """The sentence without case and punctuation."""
        return " ".join(re.sub(r"[.,;:!?¿¡…\"“”„«»]", " ", self.sentence.casefold()).split())


def said_in(
    name: str, given_id: str | None, listed: str, annotation: Contents, labels: LabelsConfig | None
) -> Said:
    """A damaged annotation is reported when the utterance is loaded."""
    sentence, phones = listed, []
    if labels:
        with suppress(CorpusError):
            sentence = listed or sentence_in(annotation, labels)
        with suppress(CorpusError):
            phones = phones_in(annotation, labels)
    return Said(name, given_id, sentence, tuple(phones))


def text_ids(takes: Sequence[Said]) -> list[str]:
    """Equal ids or sentences make one text; where no id is given, so do equal phones."""
    texts = DisjointSet(range(len(takes)))
    firsts: dict[Hashable, int] = {}
    carrier_only = len({take.words for take in takes}) == 1
    for index, take in enumerate(takes):
        transcribed = not take.given_id and len(take.phones) >= _LEAST_PHONES
        clues = {
            "id": take.id,
            "words": "" if carrier_only and take.given_id else take.words,
            "phones": take.phones if transcribed else (),
        }
        for kind, clue in clues.items():
            if clue:
                texts.merge(index, firsts.setdefault((kind, clue), index))
    ids, used = [""] * len(takes), set()
    for members in texts.subsets():
        own = [takes[index] for index in sorted(members)]
        names = [*(take.id for take in own), *(take.words for take in own)]
        name = next(filter(None, names), None) or list_key(own[0].name)
        if name in used:  # one take's name can be another's id
            name = f"{name} ({own[0].name})"
        used.add(name)
        for index in members:
            ids[index] = name
    return ids
