"""From a file's tiers to phones in seconds, and to the words that were said."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from analysis.corpus.config import SECONDS, LabelsConfig
from analysis.corpus.contents import Audio, Contents, Tier
from analysis.corpus.phones import ipa_class, pause, phone_of
from analysis.corpus.types import Phone, Segment
from analysis.errors import CorpusError

_PHONE_TIERS = ("phonetic", "phones?", "mau", "segments?", "phonemes?", "phon.*", "seg.*")
_WORD_TIERS = ("sentences?", "words?", "ort.*", "text", "utterances?")
_OVERLAP_SECONDS = 0.002
_OVERHANG_SECONDS = 0.5
_USUAL_PHONE_SECONDS = (0.012, 1.5)


def _named(tiers: Sequence[Tier], patterns: Sequence[str]) -> Tier | None:
    """Forced aligners put the speaker before the name: `anna - phones`."""
    for pattern in patterns:
        found = [t for t in tiers if re.fullmatch(rf"(?:.* - )?{pattern}", t.name.strip(), re.I)]
        if found:
            return found[0] if len(found) == 1 else None
    return None


def _chosen(tiers: Sequence[Tier], wanted: int | str, setting: str) -> Tier:
    found = [
        tier
        for place, tier in enumerate(tiers, 1)
        if str(wanted).casefold() in (tier.name.strip().casefold(), str(place))
    ]
    if len(found) != 1:
        raise CorpusError(
            f"it has {len(found) or 'no'} tiers named {wanted!r}. "
            f"Set {setting} to the name or number of one of {_listed(tiers)}."
        )
    return found[0]


def _listed(tiers: Sequence[Tier]) -> str:
    return ", ".join(f"{place} {tier.name!r}" for place, tier in enumerate(tiers, 1))


def phone_tier(tiers: Sequence[Tier], wanted: int | str | None) -> Tier:
    if not tiers:
        raise CorpusError("it holds no labels. Check labels.files.")
    segmented = [tier for tier in tiers if tier.segmented]
    if wanted is not None:
        tier: Tier | None = _chosen(tiers, wanted, "labels.tier")
    else:
        tier = segmented[0] if len(segmented) == 1 else _named(segmented, _PHONE_TIERS)
    if tier is None or not tier.segmented:
        raise CorpusError(
            f"set labels.tier to the interval tier that holds the phones, of {_listed(tiers)}."
        )
    return tier


def sentence_in(contents: Contents, config: LabelsConfig) -> str:
    if config.words is not None:
        tier: Tier | None = _chosen(contents.tiers, config.words, "labels.words")
    elif contents.sentence:
        return contents.sentence
    else:
        tier = _named(contents.tiers, _WORD_TIERS)
    labels = [interval.label.strip() for interval in tier.intervals] if tier else []
    return " ".join(label for label in labels if _phone(label, config).kind != "silence")


def phones_in(contents: Contents, config: LabelsConfig) -> list[str]:
    """In order, without the pauses."""
    tier = phone_tier(contents.tiers, config.tier)
    phones = (_phone(interval.label.strip(), config) for interval in tier.intervals)
    return [phone.label for phone in phones if phone.kind != "silence"]


def segments_in(contents: Contents, config: LabelsConfig, audio: Audio) -> tuple[Segment, ...]:
    tier = phone_tier(contents.tiers, config.tier)
    units = SECONDS | {"samples": 1 / audio.rate}
    unit = units[config.unit] if config.unit else tier.unit
    if tier.sample_rate and config.unit != "samples":
        unit = tier.unit
        if tier.sample_rate != audio.rate and config.unit != "s":
            raise CorpusError(
                f"it counts samples at {tier.sample_rate:g} Hz, but the audio has {audio.rate} Hz. "
                'Set labels.unit = "samples" if the counts are this audio\'s, or "s" if the '
                "file's own rate is right."
            )
    for interval in tier.intervals:
        if not (math.isfinite(interval.end - interval.start) and interval.start <= interval.end):
            raise CorpusError(
                f"{interval.label!r} runs from {interval.start:g} to {interval.end:g}. "
                "Correct its times."
            )
    segments = [
        Segment(max(0, each.start * unit), each.end * unit, _phone(each.label.strip(), config))
        for each in sorted(tier.intervals, key=lambda interval: interval.start)
        if each.end > max(0, each.start)
    ]
    _require_fit(segments, audio, {name: size / unit for name, size in units.items()})
    for first, second in pairwise(segments):
        if first.end > second.start + _OVERLAP_SECONDS:
            raise CorpusError(
                f"{first.phone.label!r} and {second.phone.label!r} overlap at {second.start:g} s. "
                "Keep one phone at a time in the file."
            )
    return tuple(segments)


def _phone(label: str, config: LabelsConfig) -> Phone:
    if label in config.silence:
        return pause(label)
    if label in config.ipa:
        return Phone(label, config.ipa[label], ipa_class(config.ipa[label]))
    return phone_of(label, config.phones or "ipa")


def _require_fit(segments: Sequence[Segment], audio: Audio, factors: dict[str, float]) -> None:
    spoken = [segment for segment in segments if segment.phone.kind != "silence"]
    if not spoken:
        return
    end = spoken[-1].end
    usual = sorted(segment.end - segment.start for segment in spoken)[len(spoken) // 2]
    shortest, longest = _USUAL_PHONE_SECONDS
    latest = audio.duration + min(_OVERHANG_SECONDS, 0.1 * audio.duration)
    if end <= latest and usual >= shortest:
        return
    fitting = [
        name
        for name, factor in factors.items()
        if end * factor <= latest and shortest <= usual * factor <= longest
    ]
    remedy = "Check that both belong to the same recording."
    if fitting:
        best = max(fitting, key=lambda name: factors[name])
        remedy = f'The times seem to be in another unit: set labels.unit = "{best}".'
    raise CorpusError(
        f"its phones end at {end:.4g} s, but the audio lasts {audio.duration:.4g} s. {remedy}"
    )
