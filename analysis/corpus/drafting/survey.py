"""Looks at a folder, and drafts the settings that its files reveal."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

from analysis.corpus.config import LabelsConfig, validate_config
from analysis.corpus.contents import Audio, Contents, Tier
from analysis.corpus.drafting.coils import Sample, describe_coils, describe_rate
from analysis.corpus.drafting.draft import Draft
from analysis.corpus.drafting.kinds import (
    Kind,
    choose,
    find_kinds,
    merged,
    stem_of,
    varying_folders,
)
from analysis.corpus.drafting.speakers import speaker_pattern
from analysis.corpus.files import (
    ROLES,
    Bundle,
    Listing,
    Role,
    captured,
    list_files,
    pair_files,
    spread,
)
from analysis.corpus.formats.registry import read_file
from analysis.corpus.labels import phone_tier, segments_in, sentence_in
from analysis.corpus.lists import entry_of, read_pairs
from analysis.corpus.mocha import mocha_settings
from analysis.corpus.phones import likeliest_set, phone_of
from analysis.corpus.repeats import LAST_NUMBER, repeated_texts, shared_parts
from analysis.errors import CorpusError

_SAMPLED_UTTERANCES = 48
_PALATE = re.compile(r"(?:^|[\W_])(?:palate|pal)(?:[\W_\d]|trace|$)", re.I)
_TRIED_LISTS = 10
_SENTENCE_LIST = re.compile(r"(?:sentence|prompt|stimul)[^/]*\.(?:txt|csv|tsv)$", re.I)
_NOT_SPEECH = re.compile(r"bite[\W_]?(?:plate|plane)|occlusal|swallow|calibrat", re.I)


def survey(root: Path) -> Draft:
    if not root.is_dir():
        raise CorpusError(f"{root} is not a folder. Name the folder that holds the recordings.")
    listing = list_files(root)
    if settings := mocha_settings(listing):
        return Draft(settings)
    draft = Draft()
    palates = [name for name in listing if _PALATE.search(name.rpartition("/")[2])]
    listing = {name: path for name, path in listing.items() if name not in palates}
    chosen = _describe_files(root, listing, draft)
    _exclude(palates, draft)
    speakers = _speakers(listing, draft)
    if _describe_set_up_recordings(speakers, draft):
        speakers = _speakers(listing, draft)
    bundles = _sample(speakers)
    audio = [_first(bundle, "audio") or _first(bundle, "articulation") for _, bundle in bundles]
    sounds = [contents.audio if contents else None for contents in audio]
    if any(sound and sound.samples.shape[1] > 1 for sound in sounds):
        draft.set("audio.channel", 1, "CHECK: the audio has several channels.")
    seconds = [sound.duration if sound else None for sound in sounds]
    if chosen["articulation"]:
        samples = _articulation_samples(bundles, seconds)
        if len(speakers) == 1 and (pattern := speaker_pattern(samples, *speakers.values())):
            draft.set("utterances.speaker_from", pattern)
            speakers = _speakers(listing, draft)
            note = f"CHECK: the speakers seem to be {', '.join(speakers)}."
            draft.set("utterances.speaker_from", pattern, note)
            samples = [replace(s, speaker=captured(pattern, s.place) or "") for s in samples]
            samples = [sample for sample in samples if sample.speaker]
        describe_coils(samples, chosen["articulation"][0].format, draft)
        _describe_palates(root, palates, set(speakers), draft)
    if chosen["epg"] and (epg := chosen["epg"][0].example.epg) and epg.rate is None:
        files = zip((_first(bundle, "epg") for _, bundle in bundles), seconds, strict=True)
        describe_rate("epg", [(len(f.epg.on), s) for f, s in files if f and f.epg], draft)
    role: Role = "labels" if chosen["labels"] else "articulation"
    labelled = zip((_first(bundle, role) for _, bundle in bundles), sounds, strict=True)
    annotations = [(file, sound) for file, sound in labelled if file and file.tiers and sound]
    _describe_labels(annotations, draft)
    worded = sum(bool(sentence_in(file, LabelsConfig())) for file, _ in annotations)
    if worded < len(bundles) and not _describe_sentences(listing, speakers, draft):
        _describe_texts(max(speakers.values(), key=len), draft)
    return draft


def _describe_files(root: Path, listing: Listing, draft: Draft) -> dict[Role, list[Kind]]:
    failures: list[CorpusError] = []
    kinds = find_kinds(listing, failures)
    moving = [kind for kind in kinds if kind.role in ("articulation", "epg")]
    audio = [kind for kind in kinds if kind.role == "audio"]
    sounding = audio + [kind for kind in moving if kind.example.audio]
    if not moving or not sounding:
        lacking = "audio" if moving else "articulation or EPG"
        hint = failures[0] if failures else "Name the folder that holds both sound and movement."
        raise CorpusError(f"{root} has no {lacking} files that can be read. {hint}")

    def shared_stems(pattern: str | None) -> set[str]:
        heard = {stem_of(name, pattern) for kind in sounding for name in kind.names}
        return heard & {stem_of(name, pattern) for kind in moving for name in kind.names}

    draft.settings["utterances"] = {}
    pattern = None if shared_stems(None) else LAST_NUMBER
    if not (partners := shared_stems(pattern)):
        raise CorpusError(
            f"{root}: no audio file is named like an articulation file ({sounding[0].names[0]} "
            f"and {moving[0].names[0]}, for one). Give the files of an utterance the same name."
        )
    if pattern:
        draft.set("utterances.name_from", pattern, "CHECK: files are paired by their last number.")

    def paired(kinds: list[Kind]) -> list[Kind]:
        return [kind for kind in kinds if partners & {stem_of(n, pattern) for n in kind.names}]

    levels = varying_folders(paired(moving), paired(audio))
    for key, folders in zip(("speaker", "session"), levels, strict=False):
        folder = f"(?:^|/)({'|'.join(map(re.escape, folders))})/"
        note = f"CHECK: each of these folders is taken as a {key}."
        draft.set(f"utterances.{key}_from", folder, note)
    free = {folder for folders in levels for folder in folders}
    kinds = merged(kinds, free)
    chosen = {}
    for role in ROLES:
        offered = [kind for kind in kinds if kind.role == role]
        chosen[role] = list(choose(offered, partners, pattern, free))
        if globs := [kind.glob for kind in chosen[role]]:
            rivals = [k.glob for k in offered if k.glob not in globs and len(k.names) > 1]
            note = f"CHECK: there are also {', '.join(rivals[:5])}." if rivals else ""
            draft.set(f"{role}.files", globs[0] if len(globs) == 1 else globs, note)
    # Notes and lists may share the recordings' extension.
    lonely = [n for k in chosen["articulation"] if k.format == "table" for n in k.names]
    lonely = [name for name in lonely if stem_of(name, pattern) not in partners]
    _exclude([name for name in lonely if _read(listing[name]) is None], draft)
    return chosen


def _exclude(names: Sequence[str], draft: Draft, note: str = "") -> None:
    if names:
        excluded = draft.settings["utterances"].get("exclude", [])
        draft.set("utterances.exclude", [*excluded, *names], note)


def _describe_set_up_recordings(speakers: dict[str, list[Bundle]], draft: Draft) -> bool:
    """Whether any were left out. In them the coils sit on a plate, or nothing is said."""
    bundles = [bundle for own in speakers.values() for bundle in own]
    names = [b.place for b in bundles if _NOT_SPEECH.search(b.place.rpartition("/")[2])]
    if not 0 < len(names) < len(bundles) / 2:
        return False
    stems = list(dict.fromkeys(name.rpartition("/")[2] for name in names))
    _exclude(stems, draft, f"CHECK: by its name, {stems[0]} is not speech.")
    return True


def _read(path: Path) -> Contents | None:
    with suppress(CorpusError):
        return read_file(path)
    return None


def _first(bundle: Bundle, role: Role) -> Contents | None:
    return _read(bundle.of(role)[0]) if bundle.of(role) else None


def _speakers(listing: Listing, draft: Draft) -> dict[str, list[Bundle]]:
    settings = dict(draft.settings)
    if "articulation" in settings:
        settings["articulation"] = settings["articulation"] | {"unit": 1, "back": "x", "up": "y"}
    return pair_files(listing, validate_config(settings), "speaker")[0]


def _sample(speakers: dict[str, list[Bundle]]) -> list[tuple[str, Bundle]]:
    each = max(3, _SAMPLED_UTTERANCES // len(speakers))
    fullest = {name: max(len(b.files) for b in bundles) for name, bundles in speakers.items()}
    return [
        (name, bundle)
        for name, bundles in speakers.items()
        for bundle in spread([b for b in bundles if len(b.files) == fullest[name]], each)
    ]


def _articulation_samples(
    bundles: Sequence[tuple[str, Bundle]], seconds: Sequence[float | None]
) -> list[Sample]:
    samples, failures = [], []
    for (speaker, bundle), duration in zip(bundles, seconds, strict=True):
        try:
            files = tuple(read_file(path) for path in bundle.of("articulation"))
        except CorpusError as error:
            failures.append(error)
            continue
        if any(file.tracks for file in files):
            samples.append(Sample(speaker, bundle.place, files, duration))
    if not samples:
        raise failures[0] if failures else CorpusError("No utterance has both sound and coils.")
    return samples


def _describe_sentences(listing: Listing, speakers: dict[str, list[Bundle]], draft: Draft) -> bool:
    """Whether some list gives most utterances a sentence."""
    takes = [(speaker, bundle.name) for speaker, own in speakers.items() for bundle in own]
    lists = [name for name in listing if _SENTENCE_LIST.search(name)]
    # A list in one speaker's folder may be in another order for the next.
    for name in [name for name in lists if len(speakers) == 1 or "/" not in name][:_TRIED_LISTS]:
        with suppress(CorpusError):
            entries = read_pairs(listing[name])
            if sum(bool(entry_of(entries, *take)) for take in takes) > len(takes) / 2:
                draft.set("utterances.sentences", name, f"CHECK: {name} seems to list them.")
                return True
    return False


def _describe_texts(bundles: Sequence[Bundle], draft: Draft) -> None:
    if repeats := repeated_texts(bundles):
        note = f"CHECK: there seem to be {len(repeats.groups)} texts; {repeats.example} are one."
        draft.set("utterances.text_from", repeats.pattern, note)
    elif shared := shared_parts(bundles):
        note = (
            f"CHECK: {shared[0].example} share part of their name but do not sound alike. "
            "If any text was recorded twice, set this."
        )
        draft.set("utterances.text_from", None, note)


def _describe_palates(root: Path, names: list[str], speakers: set[str], draft: Draft) -> None:
    traces = [name for name in names if (file := _read(root / name)) and file.tracks]
    if len(speakers) == 1 and traces:
        draft.set("palate.file", traces[0], "A palate trace. If it is none, remove this section.")
        return
    for speaker in sorted(speakers):
        own = (name for name in traces if re.search(rf"(?:^|/){re.escape(speaker)}[\W_]", name))
        if trace := next(own, None):
            sections = draft.settings.setdefault("speakers", {}).setdefault(speaker, {})
            sections["palate"] = {"file": trace}


def _describe_labels(files: Sequence[tuple[Contents, Audio]], draft: Draft) -> None:
    if not files:
        return
    tiers = files[0][0].tiers
    note = ""
    try:
        tier = phone_tier(tiers, None)
    except CorpusError:
        tier = max(tiers, key=_phone_count)
        note = f"CHECK: the tiers are {', '.join(each.name for each in tiers)}."
    name: str | int = tier.name
    if not tier.name.strip() or sum(each.name == tier.name for each in tiers) > 1:
        name = tiers.index(tier) + 1
    wanted = name if note or len({len(file.tiers) for file, _ in files}) == 1 < len(tiers) else None
    draft.set("labels.tier", wanted, note)
    labels = set()
    for file, _ in files:
        with suppress(CorpusError):
            labels |= {i.label.strip() for i in phone_tier(file.tiers, wanted).intervals}
    phones = likeliest_set(labels)
    unknown = sorted(label for label in labels if phone_of(label, phones).kind == "unknown")
    note = f"CHECK: it does not know {' '.join(unknown[:12])}." if unknown else ""
    draft.set("labels.phones", phones, note)

    def misfits(config: LabelsConfig) -> int:
        count = len(files)
        for file, sound in files:
            with suppress(CorpusError):
                segments_in(file, config, sound)
                count -= 1
        return count

    own = LabelsConfig(tier=wanted, phones=phones)
    if misfits(own) > len(files) / 2:
        units = get_args(get_args(LabelsConfig.model_fields["unit"].annotation)[0])
        fitting = (u for u in units if misfits(own.model_copy(update={"unit": u})) < len(files) / 2)
        if unit := next(fitting, None):
            draft.set("labels.unit", unit, "CHECK: in this unit the times fit the audio.")


def _phone_count(tier: Tier) -> int:
    labels = [interval.label.strip() for interval in tier.intervals if tier.segmented]
    phones = likeliest_set(labels)
    return sum(phone_of(label, phones).kind not in ("unknown", "silence") for label in labels)
