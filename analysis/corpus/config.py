"""`corpus.toml`: what the files cannot say about themselves."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from analysis.corpus.formats.registry import FORMATS
from analysis.corpus.limits import MAX_SECONDS, MAX_TRACK_RATE
from analysis.corpus.phones import PhoneSet, ipa_class
from analysis.corpus.text import read_text, reading
from analysis.errors import CorpusError

CONFIG_NAME = "corpus.toml"
CONFIG_FORMAT = 1
MILLIMETRES = {"m": 1000.0, "cm": 10.0, "mm": 1.0, "um": 0.001, "µm": 0.001}
SECONDS = {"s": 1.0, "ms": 1e-3, "10ms": 1e-2, "us": 1e-6, "100ns": 1e-7}


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _millimetres(value: object) -> object:
    if isinstance(value, str) and value not in MILLIMETRES:
        raise ValueError('must be "m", "cm", "mm", "um", or a number of millimetres such as 0.01')
    return MILLIMETRES[value] if isinstance(value, str) else value


def _direction(value: str) -> str:
    if not re.fullmatch(r"[-+]?[xyz]", value.lower()):
        raise ValueError('must be a sign and an axis, such as "-x" or "+z"')
    return value.lower().rjust(2, "+")


def _pattern(value: str) -> str:
    try:
        groups = re.compile(value).groups
    except re.error as error:
        raise ValueError(f"is not a regular expression: {error}") from error
    if not groups:
        raise ValueError("needs parentheses around the part to take")
    return value


def _format_name(value: str) -> str:
    if value not in FORMATS:
        raise ValueError(f"must be one of {', '.join(FORMATS)}")
    return value


def _channel(value: object) -> object:
    if not (isinstance(value, str) or (type(value) is int and value >= 1)):
        raise ValueError("must be a channel's number, counted from 1, or its name in quotes")
    return value


def _columns(value: list[str]) -> list[str]:
    columns = [name.lower() for name in value]
    if sorted(columns.count(axis) for axis in "xyz") not in ([0, 1, 1], [1, 1, 1]):
        raise ValueError('must name two or three of "x", "y" and "z", once each')
    return columns


def _ipa(value: str) -> str:
    if ipa_class(value) == "unknown":
        raise ValueError("must be one phone in IPA")
    return value


Globs = Annotated[list[str], BeforeValidator(_listed)]
Unit = Annotated[float, BeforeValidator(_millimetres), Field(gt=0)]
Direction = Annotated[str, AfterValidator(_direction)]
Pattern = Annotated[str, AfterValidator(_pattern)]
FormatName = Annotated[str, AfterValidator(_format_name)]
ChannelId = Annotated[int | str, BeforeValidator(_channel)]
Columns = Annotated[list[str], AfterValidator(_columns)]
Rate = Annotated[float, Field(ge=10, le=MAX_TRACK_RATE)]
Offset = Annotated[float, Field(ge=-MAX_SECONDS, le=MAX_SECONDS)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class UtterancesConfig(Section):
    speaker: str | None = None
    speaker_from: Pattern | None = None
    session_from: Pattern | None = None
    name_from: Pattern | None = None
    text_from: Pattern | None = None
    texts: str | None = None
    sentences: str | None = None
    order: str = "name"
    exclude: Globs = []


class AudioConfig(Section):
    files: Globs = []  # none: the audio is inside the articulation files
    channel: int = Field(default=1, ge=1)


class ArticulationConfig(Section):
    files: Globs
    format: FormatName | None = None
    variable: str | None = None
    columns: Columns | None = None
    skip_columns: int = Field(default=0, ge=0)
    rate: Rate | None = None
    offset: Offset = 0.0
    missing: float | None = None
    unit: Unit
    back: Direction
    up: Direction
    check_geometry: bool = True
    check_timing: bool = True
    coils: dict[str, ChannelId] = {}
    references: dict[str, ChannelId] = {}

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if self.back[1] == self.up[1]:
            raise ValueError("needs different axes for back and up")
        owners: dict[str, str] = {}
        for coil, channel in [*self.coils.items(), *self.references.items()]:
            if (owner := owners.setdefault(str(channel).casefold(), coil)) != coil:
                raise ValueError(f"gives channel {channel} to both {owner} and {coil}")
        return self


class LabelsConfig(Section):
    files: Globs = []  # none: the labels are inside the articulation files
    format: FormatName | None = None
    tier: ChannelId | None = None
    words: ChannelId | None = None
    unit: Literal["s", "ms", "10ms", "us", "100ns", "samples"] | None = None
    phones: PhoneSet | None = None
    silence: Globs = []
    ipa: dict[str, Annotated[str, AfterValidator(_ipa)]] = {}


class EpgConfig(Section):
    files: Globs
    rate: Rate | None = None
    offset: Offset = 0.0
    flip: bool = False
    check_timing: bool = True


class PalateConfig(Section):
    file: str
    channel: ChannelId | None = None
    unit: Unit | None = None
    back: Direction | None = None
    up: Direction | None = None


class SpeakerConfig(Section):
    """The sections that one speaker may have differently from the rest."""

    audio: AudioConfig = AudioConfig()
    articulation: ArticulationConfig | None = None
    labels: LabelsConfig | None = None
    epg: EpgConfig | None = None
    palate: PalateConfig | None = None


class CorpusConfig(SpeakerConfig):
    format: Literal[1]
    name: str | None = None
    synthetic: bool = False
    folder: str = "."
    utterances: UtterancesConfig = UtterancesConfig()
    speakers: dict[str, SpeakerConfig] = {}

    def of_speaker(self, name: str) -> SpeakerConfig:
        if name in self.speakers:
            return self.speakers[name]
        return SpeakerConfig(**{key: getattr(self, key) for key in SpeakerConfig.model_fields})


def read_config(path: Path) -> CorpusConfig:
    with reading(path):
        return parse_config(read_text(path))


def parse_config(text: str) -> CorpusConfig:
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CorpusError(
            f"this is not valid TOML: {error}. Put text in straight quotes, and patterns or "
            "paths with a backslash in single ones."
        ) from error
    return validate_config(document)


def validate_config(settings: dict[str, Any]) -> CorpusConfig:
    document = dict(settings)
    version = document.get("format")
    if isinstance(version, int) and version > CONFIG_FORMAT:
        raise CorpusError(
            f"it has format {version}, and this release reads up to {CONFIG_FORMAT}. "
            "Upgrade Polytract."
        )
    speakers = document.pop("speakers", {})
    config = _validated(document)  # alone first, so that a shared mistake is told once
    if not speakers:
        return config
    if isinstance(speakers, dict):
        speakers = {name: _inherit(document, own) for name, own in speakers.items()}
    return _validated(document | {"speakers": speakers})


def _inherit(document: dict[str, Any], own: object) -> object:
    """A speaker's keys replace the corpus's, one by one; `false` drops a whole section."""
    if not isinstance(own, dict):
        return own
    merged = {key: document[key] for key in SpeakerConfig.model_fields if key in document}
    for key, section in own.items():
        if section is False and key in SpeakerConfig.model_fields:
            merged.pop(key, None)
        else:
            merged[key] = merged.get(key, {}) | section if isinstance(section, dict) else section
    return merged


def _validated(document: dict[str, Any]) -> CorpusConfig:
    try:
        return CorpusConfig.model_validate(document)
    except ValidationError as error:
        raise CorpusError(" ".join(map(_explain, error.errors()[:5]))) from error


def _explain(error: Mapping[str, Any]) -> str:
    location = [str(part) for part in error["loc"]]
    key = ".".join(location)
    if error["type"] == "extra_forbidden":
        known = _keys_at(location[:-1])
        close = difflib.get_close_matches(location[-1].lower(), known, n=1)
        remedy = f"Did you mean {close[0]}?" if close else f"Keys here: {', '.join(known)}."
        return f"{key} is not a setting. {remedy}"
    if error["type"] == "missing":
        return f"Add {key} = {CONFIG_FORMAT} at the top." if key == "format" else f"Set {key}."
    if error["type"] in ("model_type", "dict_type"):
        return f"{key} must be a section, headed [{key}]."
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    given = "" if isinstance(error["input"], dict) else f" (it is {error['input']!r})"
    return f"{key} {reason}{given}."


def _keys_at(location: list[str]) -> list[str]:
    section: type[BaseModel] = CorpusConfig
    if location[:1] == ["speakers"]:
        section, location = SpeakerConfig, location[2:]
    for key in location:
        annotation: Any = section.model_fields[key].annotation
        section = (get_args(annotation) or [annotation])[0]
    return list(section.model_fields)
