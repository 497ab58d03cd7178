"""Reads the files of one utterance."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from analysis.arrays import Floats
from analysis.corpus.config import ArticulationConfig, EpgConfig, SpeakerConfig
from analysis.corpus.contents import Audio, Contents
from analysis.corpus.files import Bundle
from analysis.corpus.formats.registry import read_file
from analysis.corpus.labels import segments_in
from analysis.corpus.limits import MAX_TRACK_RATE, require_duration
from analysis.corpus.sensors import Sensor, coil_tracks, sensors_in
from analysis.corpus.text import naming
from analysis.corpus.types import CoilTracks, Contacts, Problem, Segment, Utterance
from analysis.errors import CorpusError

# MOCHA's audio outlasts its tracks by up to 0.55 s, with nothing wrong.
_SPARE_SECONDS = 0.6
_SPARE_SHARE = 0.1


def load_utterance(bundle: Bundle, config: SpeakerConfig) -> Utterance:
    read = cache(read_file)  # an MVIEW file is audio, tracks and labels in one
    layout = config.articulation
    paths = bundle.of("articulation") if layout else []
    track_format = layout.format if layout else None
    inside = [(paths[0], track_format)] if paths else []

    audio_path, audio_format = [*((path, None) for path in bundle.of("audio")), *inside][0]
    audio = read(audio_path, audio_format).audio
    with naming(audio_path):
        if audio is None:
            raise CorpusError("it holds no sound. Set audio.files.")
        samples = _channel_of(audio, config.audio.channel)

    coils = references = None
    problems = []
    if layout:
        files = [read(path, track_format) for path in paths]
        with naming(paths[0]):
            coils, references = _read_coils(files, layout, audio)
        problems += [Problem("format", note, bundle.name) for f in files for note in f.notes]

    segments: tuple[Segment, ...] = ()
    if labels := config.labels:
        sources = (
            [(path, labels.format) for path in bundle.of("labels")] if labels.files else inside
        )
        for path, label_format in sources:
            contents = read(path, label_format)
            if labels.files or contents.tiers:
                with naming(path):
                    segments = segments_in(contents, labels, audio)

    contacts = None
    if config.epg and bundle.of("epg"):
        try:
            contacts = _read_contacts(bundle.of("epg")[0], config.epg, audio)
        except CorpusError as error:
            if coils is None:
                raise
            problems.append(Problem("epg", f"{error} The EPG is left out.", bundle.name))
    return Utterance(samples, audio.rate, coils, references, contacts, segments, tuple(problems))


def load_streams(bundle: Bundle, config: SpeakerConfig) -> Utterance:
    """Without labels, and even if the lengths disagree."""
    sections = {"articulation": config.articulation, "epg": config.epg}
    lenient = {
        key: section and section.model_copy(update={"check_timing": False})
        for key, section in sections.items()
    }
    return load_utterance(bundle, config.model_copy(update={**lenient, "labels": None}))


def sensors_of(files: Sequence[Contents], config: ArticulationConfig) -> list[Sensor]:
    if len(files) > 1 and any(isinstance(channel, int) for channel in config.coils.values()):
        raise CorpusError(
            f"this utterance has {len(files)} articulation files, so a channel's number is "
            "ambiguous. Narrow articulation.files, or give the coils by name."
        )
    return sensors_in([track for file in files for track in file.tracks], config)


def _channel_of(audio: Audio, channel: int) -> Floats:
    count = audio.samples.shape[1]
    if channel > count:
        raise CorpusError(f"it has no channel {channel}, only {count}. Set audio.channel.")
    samples = np.ascontiguousarray(audio.samples[:, channel - 1])
    if samples.min() == samples.max():
        remedy = "Set audio.channel to the microphone's." if count > 1 else "Export it again."
        raise CorpusError(f"channel {channel} is silent. {remedy}")
    return samples


def _read_coils(
    files: Sequence[Contents], config: ArticulationConfig, audio: Audio
) -> tuple[CoilTracks, CoilTracks | None]:
    sensors = sensors_of(files, config)
    coils = coil_tracks(sensors, config.coils, config)
    if coils is None or (len(coils.xy) and np.isnan(coils.xy).all()):
        raise CorpusError("none of the coils has a position. Check articulation.coils.")
    if config.check_timing or not len(coils.xy):
        _require_same_length(len(coils.xy), coils.rate, audio, "articulation")
    return coils, coil_tracks(sensors, config.references, config)


def _read_contacts(path: Path, config: EpgConfig, audio: Audio) -> Contacts:
    epg = read_file(path).epg
    with naming(path):
        if epg is None:
            raise CorpusError("it holds no EPG. Check epg.files.")
        rate = config.rate or epg.rate
        if rate is None or not 10 <= rate <= MAX_TRACK_RATE:
            raise CorpusError(
                "it states no usable rate. Set epg.rate; the audio's length suggests "
                f"{len(epg.on) / audio.duration:.0f} Hz."
            )
        require_duration(abs(epg.start) + len(epg.on) / rate)
        delay = round((epg.start + config.offset) * rate)
        if config.check_timing or len(epg.on) + delay <= 0:
            _require_same_length(len(epg.on) + delay, rate, audio, "epg")
    on = epg.on[np.maximum(0, np.arange(len(epg.on) + delay) - delay)]
    return Contacts(rate, on[:, :, ::-1] if config.flip else on)


def _require_same_length(frames: int, rate: float, audio: Audio, section: str) -> None:
    spare = _SPARE_SECONDS + _SPARE_SHARE * audio.duration
    if frames <= 0 or abs(frames / rate - audio.duration) > spare:
        raise CorpusError(
            f"it lasts {frames / rate:.2f} s at {rate:g} Hz and the audio {audio.duration:.2f} s, "
            f"so the two are out of step. Check that they are one recording, then {section}.rate "
            f"({frames / audio.duration:.0f} Hz would fit) and {section}.offset."
        )
