"""An address, read against the results. All of a page's state is here, and so are its links."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote, unquote, urlencode

from analysis.store import (
    CONSONANT_CLASSES,
    VOWEL_CLASSES,
    CoilAnalysis,
    Frames,
    Phone,
    PhoneMeasures,
    PolytractError,
    Results,
    SpeakerResults,
    TokenEvidence,
)
from app.server.context import data_url, url

FILTERS = ("speaker", "analysis", "coils", "phones")  # they hold from page to page
PHONE_CLASSES: dict[str, tuple[str, ...]] = {
    "[vowel]": VOWEL_CLASSES,
    "[consonant]": CONSONANT_CLASSES,
    **{f"[{kind}]": (kind,) for kind in CONSONANT_CLASSES},
    "[pause]": ("silence",),
}
_CLASS_ORDER = (*CONSONANT_CLASSES, *VOWEL_CLASSES, "unknown")
_FRONT_TO_BACK = "pbmɸβfvwθðtdnszlrɹɾʃʒʈɖɳʂʐɕʑcɟɲçjkgɡŋxɣqχʁʔhiyɪʏeøɛœæaɨəɜɚɝɐʌɑɒɔoɤʊɯu"
_NO_LABELS = "This page is about phones, and this speaker's recordings have no labels."

Value = str | int | float | Sequence[str] | None


class LinkError(PolytractError):
    """The address asks for something that is not there. `key` is the parameter at fault."""

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


class AbsentError(PolytractError):
    """A page needs something that this speaker's results lack. The message says why."""


def _none_such(key: str, value: str, options: Sequence[str]) -> str:
    return f"There is no {key} “{value}” here, only {', '.join(dict.fromkeys(options))}."


def toggled(chosen: Sequence[str], item: str) -> list[str]:
    return [other for other in chosen if other != item] if item in chosen else [*chosen, item]


def as_text(value: Value) -> str:
    if value is None:
        return ""
    if isinstance(value, str | int | float):
        return str(value)
    # A label may itself hold a comma.
    return ",".join(item.replace("%", "%25").replace(",", "%2C") for item in value)


def query_text(params: Mapping[str, Value]) -> str:
    texts = {key: as_text(value) for key, value in params.items()}
    return urlencode({key: text for key, text in texts.items() if text}, safe=",")


def address(slug: str, parts: Iterable[str], params: Mapping[str, Value]) -> str:
    path = "/".join(quote(part, safe="") for part in (slug, *parts))
    query = query_text(params)
    return url(f"/{path}") + (f"?{query}" if query else "")


def listing_order(phone: Phone) -> tuple[int, int, str]:
    """Class by class, and within a class from the front of the mouth to the back."""
    return _CLASS_ORDER.index(phone.kind), _FRONT_TO_BACK.find(phone.ipa[:1]), phone.ipa


def matches(phone: Phone, choices: Sequence[str]) -> bool:
    """Whether `choices`, which are labels and classes, take in this phone."""
    return any(c == phone.label or phone.kind in PHONE_CLASSES.get(c, ()) for c in choices)


@dataclass(frozen=True)
class View:
    results: Results
    slug: str
    parts: tuple[str, ...]  # the path after the slug, decoded
    params: Mapping[str, str]
    speaker_in_path: bool = False

    def text(self, key: str, default: str = "") -> str:
        return self.params.get(key) or default

    def items(self, key: str) -> tuple[str, ...]:
        return tuple(unquote(item) for item in self.text(key).split(",") if item)

    def choice(self, key: str, options: Sequence[str]) -> str:
        """The first option is the default."""
        value = self.text(key, options[0])
        if value not in options:
            raise LinkError(_none_such(key, value, options), key)
        return value

    def number(self, key: str) -> float | None:
        if not self.text(key):
            return None
        try:
            value = float(self.text(key).replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise LinkError(f"“{self.text(key)}” is not a number, which {key} must be.", key)
        return value

    def position(self, key: str, last: int) -> int:
        """A place in a list, from 1."""
        value = self.number(key)
        place = 1.0 if value is None else value
        if not (1 <= place <= last and place.is_integer()):
            raise LinkError(f"There is no {key} {place:g} here: the last is {last:,}.", key)
        return int(place)

    def phone_choices(self, key: str) -> tuple[str, ...]:
        """Labels and classes. A label that only another speaker uses is fine."""
        choices = self.items(key)
        for choice in choices:
            phones = (p for s in self.results.speakers.values() for p in s.frames.phones)
            if choice not in PHONE_CLASSES and all(p.label != choice for p in phones):
                raise LinkError(f"This corpus has no phone “{choice}”.", key)
        return choices

    @cached_property
    def speaker_name(self) -> str:
        names = list(self.results.speakers)
        if not (self.speaker_in_path and self.parts):
            return self.choice("speaker", names)
        if self.parts[0] not in names:
            raise LinkError(_none_such("speaker", self.parts[0], names))
        return self.parts[0]

    @property
    def speaker(self) -> SpeakerResults:
        return self.results.speakers[self.speaker_name]

    @cached_property
    def analysis_name(self) -> str | None:
        """None for a speaker whose coils were not analysed, as with EPG alone."""
        return self.choice("analysis", self.speaker.analyses) if self.speaker.analyses else None

    @property
    def analysis(self) -> CoilAnalysis | None:
        return self.speaker.analysis(self.analysis_name) if self.analysis_name else None

    @property
    def analysed(self) -> CoilAnalysis:
        """`analysis`, for pages that have nothing to show without one."""
        if self.analysis is None:
            raise AbsentError(
                "Its coils have not been analysed. Run `polytract build` to analyse them."
                if self.frames.coils
                else "This page is about coils, and this speaker was recorded without any."
            )
        return self.analysis

    @property
    def phone_measures(self) -> PhoneMeasures:
        if self.analysed.phones is None:
            raise AbsentError(_NO_LABELS)
        return self.analysed.phones

    @property
    def token_evidence(self) -> TokenEvidence:
        if self.analysed.tokens is None:
            untested = f"The analysis “{self.analysis_name}” did not test the tokens."
            raise AbsentError(untested if self.frames.phones else _NO_LABELS)
        return self.analysed.tokens

    @property
    def frames(self) -> Frames:
        return self.speaker.frames

    @cached_property
    def coils(self) -> tuple[str, ...]:
        """The chosen coils that this speaker has, or else all."""
        chosen = self.items("coils")
        for coil in chosen:
            if all(coil not in s.frames.coils for s in self.results.speakers.values()):
                raise LinkError(f"This corpus has no coil “{coil}”.", "coils")
        return tuple(coil for coil in self.frames.coils if coil in chosen) or self.frames.coils

    @cached_property
    def phones(self) -> tuple[int, ...] | None:
        """Indices into `frames.phones`, or None when no phone filter applies."""
        choices = self.phone_choices("phones")
        if not choices or not self.frames.phones:
            return None
        return tuple(i for i, phone in enumerate(self.frames.phones) if matches(phone, choices))

    @cached_property
    def listed_phones(self) -> list[int]:
        """The chosen phones but for pauses, class by class, as tables and axes list them."""
        phones = self.frames.phones
        chosen = range(len(phones)) if self.phones is None else self.phones
        listed = [index for index in chosen if phones[index].kind in _CLASS_ORDER]
        return sorted(listed, key=lambda index: listing_order(phones[index]))

    @property
    def filters(self) -> dict[str, Value]:
        held: dict[str, Value] = {key: self.text(key) for key in FILTERS}
        if self.speaker_in_path and self.parts:
            held["speaker"] = self.parts[0] if len(self.results.speakers) > 1 else None
        return held

    def with_params(self, **changes: Value) -> "View":
        """The same page in another state; a new speaker there drops the rest of the path."""
        parts = self.parts
        if self.speaker_in_path and (speaker := changes.pop("speaker", None)):
            parts = (str(speaker),)
        params = {**self.params, **{key: as_text(value) for key, value in changes.items()}}
        return View(self.results, self.slug, parts, params, self.speaker_in_path)

    def link(self, **changes: Value) -> str:
        """This page with some parameters changed. None removes one."""
        changed = self.with_params(**changes)
        return address(self.slug, changed.parts, changed.params)

    def to(self, slug: str, *parts: str, **params: Value) -> str:
        """Another page, under the same filters unless `params` says otherwise."""
        return address(slug, parts, {**self.filters, **params})

    def frame_link(self, utterance: int, time: float, coil: str | None, **params: Value) -> str:
        """The utterance page at one frame, with `coil` in focus."""
        name = self.frames.takes[utterance].name
        params = {"speaker": None, "t": f"{time:.2f}", "coil": coil, **params}
        return self.to("utterance", self.speaker_name, name, **params)

    def utterance_link(self, utterance: int, coil: str | None, **params: Value) -> str:
        """The utterance page, at a frame of its own choosing."""
        return self.frame_link(utterance, 0, coil, t=None, **params)

    def frames_link(self, **conditions: Value) -> str:
        """The frames that a number summarises, on the search page."""
        return self.to("search", unit="frames", **conditions)

    def download_link(self, name: str, **changes: Value) -> str:
        """One of this page's `tables` as CSV, from the very results that the page shows."""
        params = {**self.params, "speaker": self.speaker_name, **changes}
        return f"{data_url('table', self.slug, name)}?{query_text(params)}"
