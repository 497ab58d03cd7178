"""A folder to a `Corpus`: finds and pairs the files, and leaves the reading for later."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from analysis.arrays import Floats
from analysis.corpus.config import (
    CONFIG_NAME,
    ArticulationConfig,
    CorpusConfig,
    LabelsConfig,
    SpeakerConfig,
    read_config,
    validate_config,
)
from analysis.corpus.contents import Contents
from analysis.corpus.files import (
    ROLES,
    Bundle,
    Listing,
    Role,
    captured,
    list_files,
    matching,
    natural_key,
    pair_files,
    spread,
)
from analysis.corpus.formats.registry import read_file
from analysis.corpus.labels import phone_tier
from analysis.corpus.lists import entry_of, read_order, read_pairs
from analysis.corpus.loading import load_utterance, sensors_of
from analysis.corpus.mocha import mocha_settings
from analysis.corpus.palate import read_palate
from analysis.corpus.phones import likeliest_set
from analysis.corpus.plausibility import vetted
from analysis.corpus.repeats import repeated_texts
from analysis.corpus.sensors import find_sensor
from analysis.corpus.text import naming
from analysis.corpus.texts import said_in, text_ids
from analysis.corpus.types import Corpus, Problem, Recording, Speaker
from analysis.errors import CorpusError

_PROBED_UTTERANCES = 24


@dataclass(frozen=True)
class _Source:
    root: Path
    listing: Listing
    config: CorpusConfig
    config_path: Path | None  # None for MOCHA as published

    def file(self, name: str) -> Path:
        found = matching(self.listing, [name])
        if len(found) > 1:
            raise self.mistake(f"{name} matches both {found[0]} and {found[1]}. Name one file.")
        return self.listing[found[0]] if found else self.root / name

    def mistake(self, message: str) -> CorpusError:
        return CorpusError(f"{self.config_path or self.root}: {message}")


def open_corpus(path: Path) -> Corpus:
    """`path` is a folder with a `corpus.toml`, that file itself, or a folder of MOCHA-TIMIT."""
    source = _locate(path)
    config = source.config
    for role in ROLES:
        globs = getattr(getattr(config, role), "files", [])
        if globs and source.config_path and not matching(source.listing, globs):
            raise source.mistake(
                f"{role}.files ({', '.join(globs)}) matches nothing in {source.root}. "
                "Correct it; **/ looks in every folder."
            )
    folder_name = source.root.resolve().name or "corpus"
    paired, strays = pair_files(source.listing, config, folder_name)
    paired = {
        name: bundles
        for name, bundles in paired.items()
        if any(bundle.of("articulation") or bundle.of("epg") for bundle in bundles)
    }
    if not paired:
        raise source.mistake(
            "no articulation or EPG file belongs to a speaker. "
            "Check articulation.files, epg.files and utterances.speaker_from."
        )
    if unknown := config.speakers.keys() - paired.keys():
        raise source.mistake(
            f"[speakers.{min(unknown)}] matches no files. The speakers are {', '.join(paired)}."
        )
    shared = []
    if strays:
        message = f"utterances.speaker_from finds no speaker for {len(strays)} files"
        shared.append(Problem("unpaired", f"{message}, such as {strays[0]}. They are left out."))
    speakers = [_open_speaker(name, bundles, source, shared) for name, bundles in paired.items()]
    return Corpus(config.name or folder_name, config.synthetic, tuple(speakers))


def _locate(path: Path) -> _Source:
    if not path.exists():
        raise CorpusError(f"{path} does not exist. Name the folder that holds the recordings.")
    if path.is_file() and path.suffix.lower() != ".toml":
        raise CorpusError(f"{path} is one file. Name the corpus's folder, or its {CONFIG_NAME}.")
    config_path = path if path.is_file() else path / CONFIG_NAME
    if config_path.exists():
        config = read_config(config_path)
        root = config_path.parent / Path(config.folder).expanduser()
        return _Source(root, list_files(root), config, config_path)
    listing = list_files(path)
    if not listing:
        raise CorpusError(f"{path} is empty. Name the folder that holds the recordings.")
    settings = mocha_settings(listing)
    if settings is None:
        raise CorpusError(
            f"{path} has no {CONFIG_NAME} and is not MOCHA-TIMIT. "
            "Run `polytract init` on it to write one."
        )
    return _Source(path, listing, validate_config(settings), None)


def _open_speaker(
    name: str, bundles: list[Bundle], source: _Source, shared: list[Problem]
) -> Speaker:
    problems = list(shared)
    config = source.config.of_speaker(name)
    if config.articulation and not any(bundle.of("articulation") for bundle in bundles):
        config = config.model_copy(update={"articulation": None})
    bundles = _ordered(name, _complete(bundles, config, source, problems), source, problems)
    layout, palate = config.articulation, None
    if layout:
        layout = _live_coils(name, bundles, layout, source, problems)
        palate = _palate(config, layout, source, problems)
    labels = config.labels
    annotations = [_annotation(bundle, config) for bundle in bundles]
    if labels and labels.phones is None:
        labels = labels.model_copy(update={"phones": likeliest_set(_labels(annotations, labels))})
    config = config.model_copy(update={"articulation": layout, "labels": labels})
    texts = _texts(name, bundles, annotations, labels, source, problems)
    recordings = tuple(
        Recording(
            bundle.name,
            text_id,
            text,
            tuple(path for role in ROLES for path in bundle.of(role)),
            partial(load_utterance, bundle, config),
        )
        for bundle, (text_id, text) in zip(bundles, texts, strict=True)
    )
    coils = tuple(layout.coils) if layout else ()
    streams = {"articulation": layout, "epg": config.epg}
    speaker = Speaker(
        name,
        coils,
        palate,
        recordings,
        reading=config.model_dump_json(),
        problems=tuple(problems),
        unchecked_timing=tuple(key for key, own in streams.items() if own and not own.check_timing),
    )
    return vetted(speaker, bundles, config)


def _complete(
    bundles: list[Bundle], config: SpeakerConfig, source: _Source, problems: list[Problem]
) -> list[Bundle]:
    needed: list[Role] = ["articulation" if config.articulation else "epg"]
    if config.audio.files or not config.articulation:
        needed.append("audio")
    present = Counter(role for bundle in bundles for role in bundle.files)
    complete = []
    for bundle in bundles:
        lacking = [role for role in ROLES if role not in bundle.files]
        if absent := [role for role in needed if role in lacking]:
            example = next(iter(bundle.files.values()))[0]
            message = f"{example} has no {' or '.join(absent)} file of the same name. Skipped."
            problems.append(Problem("unpaired", message, bundle.name))
            continue
        complete.append(bundle)
        for role in lacking:
            if present[role]:
                message = f"{bundle.name} has no {role} file, and is used without."
                problems.append(Problem(f"no-{role}", message, bundle.name))
    if not complete:
        raise source.mistake(
            f"no utterance has both {' and '.join(needed)}, {bundles[0].place} for one. Files pair "
            "by their name without extension: check audio.files, or set utterances.name_from."
        )
    return complete


def _ordered(
    speaker: str, bundles: list[Bundle], source: _Source, problems: list[Problem]
) -> list[Bundle]:
    order = source.config.utterances.order
    bundles = sorted(bundles, key=lambda bundle: natural_key(bundle.name))
    if order == "name":
        return bundles
    if order == "modified":
        return sorted(
            bundles, key=lambda b: (b.of("articulation") or b.of("epg"))[0].stat().st_mtime
        )
    listed = read_order(source.file(order))
    places = {}
    for bundle in bundles:
        place = entry_of(listed, speaker, bundle.name)
        places[bundle.name] = np.inf if place is None else place
        if place is None:
            message = f"{bundle.name} is not in {order}, so it is put last."
            problems.append(Problem("order", message, bundle.name))
    return sorted(bundles, key=lambda bundle: places[bundle.name])


def _live_coils(
    speaker: str,
    bundles: list[Bundle],
    layout: ArticulationConfig,
    source: _Source,
    problems: list[Problem],
) -> ArticulationConfig:
    """The settings without the coils that this speaker never wore."""
    channels: dict[str, None] = {}
    named, live = set(), set()
    failures = []
    for bundle in [*spread(bundles, _PROBED_UTTERANCES), *bundles]:
        paths = bundle.of("articulation")
        try:
            files = [read_file(path, layout.format) for path in paths]
            with naming(paths[0]):
                sensors = sensors_of(files, layout)
        except CorpusError as error:
            failures.append(error)
            if len(failures) > _PROBED_UTTERANCES and not channels:
                break
            continue
        channels |= dict.fromkeys(sensor.channel.name for sensor in sensors)
        for channel in [*layout.coils.values(), *layout.references.values()]:
            if sensor := find_sensor(sensors, channel):
                named.add(channel)
                if not np.isnan(sensor.track.positions(sensor.channel)).all():
                    live.add(channel)
        if live.issuperset(layout.coils.values()):
            break
    if not channels:
        raise failures[0]
    offer = f"The channels of {speaker} are {', '.join(channels)}."
    if not live.intersection(layout.coils.values()):
        raise source.mistake(
            "under [articulation.coils], say which channel was on which articulator, "
            f"such as TT = 3. {offer}"
        )
    for coil, channel in [*layout.coils.items(), *layout.references.items()]:
        if channel not in named and source.config_path:
            raise source.mistake(f"{coil} is given channel {channel!r}, which no file has. {offer}")
        if channel not in live and coil in layout.coils:
            message = f"Channel {channel} has no position in any file, so {coil} is left out."
            problems.append(Problem("no-coil", message, coil=coil))
    coils = {coil: channel for coil, channel in layout.coils.items() if channel in live}
    return layout.model_copy(update={"coils": coils})


def _palate(
    config: SpeakerConfig, layout: ArticulationConfig, source: _Source, problems: list[Problem]
) -> Floats | None:
    if config.palate is None:
        return None
    path = source.file(config.palate.file)
    try:
        return read_palate(path, config.palate, layout)
    except CorpusError as error:
        problems.append(Problem("palate", f"{error} The palate trace is left out."))
        return None


def _annotation(bundle: Bundle, config: SpeakerConfig) -> Contents:
    """An utterance's labels alone. A damaged file is reported when the utterance is loaded."""
    section = config.labels if config.labels and config.labels.files else config.articulation
    paths = bundle.of("labels" if section is config.labels else "articulation")
    if config.labels and section and paths:
        with suppress(CorpusError):
            contents = read_file(paths[0], section.format)
            return Contents(tiers=contents.tiers, sentence=contents.sentence)
    return Contents()


def _labels(annotations: list[Contents], config: LabelsConfig) -> set[str]:
    labels = set()
    for annotation in annotations:
        with suppress(CorpusError):
            labels |= {i.label.strip() for i in phone_tier(annotation.tiers, config.tier).intervals}
    return labels


def _texts(
    speaker: str,
    bundles: list[Bundle],
    annotations: list[Contents],
    labels: LabelsConfig | None,
    source: _Source,
    problems: list[Problem],
) -> list[tuple[str, str]]:
    """Each utterance's text id and sentence."""
    rules = source.config.utterances
    ids = read_pairs(source.file(rules.texts)) if rules.texts else {}
    sentences = read_pairs(source.file(rules.sentences)) if rules.sentences else {}
    settings = [
        f"utterances.{key}" for key in ("texts", "text_from", "sentences") if getattr(rules, key)
    ]
    takes = []
    for bundle, annotation in zip(bundles, annotations, strict=True):
        given = entry_of(ids, speaker, bundle.name) or captured(rules.text_from, bundle.place)
        listed = entry_of(sentences, speaker, bundle.name) or entry_of(
            sentences, speaker, given or ""
        )
        takes.append(said_in(bundle.name, given, listed or "", annotation, labels))
        if settings and not (given or takes[-1].sentence):
            message = (
                f"{bundle.name} gets no text from {' or '.join(settings)}, so it may not be held "
                "out with other takes of its text. Add it there."
            )
            problems.append(Problem("text", message, bundle.name))
    unknown = not settings and not all(take.sentence for take in takes)
    if unknown and (repeats := repeated_texts(bundles)):
        guesses = (captured(repeats.pattern, bundle.place) for bundle in bundles)
        takes = [replace(t, guessed_id=guess) for t, guess in zip(takes, guesses, strict=True)]
        message = (
            f"{repeats.example} sound like takes of one text, so their names were used to find "
            f"{len(repeats.groups)} texts. To confirm it, set utterances.text_from = "
            f"'{repeats.pattern}'."
        )
        problems.append(Problem("text", message))
    return list(zip(text_ids(takes), (take.sentence for take in takes), strict=True))
