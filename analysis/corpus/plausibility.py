"""Settings that misread a whole speaker, found from a few utterances before the rest is read."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from analysis.corpus.config import ArticulationConfig, SpeakerConfig
from analysis.corpus.files import Bundle, spread
from analysis.corpus.formats.registry import read_file
from analysis.corpus.geometry import (
    Places,
    geometry_faults,
    likeliest_axes,
    misreading,
    palate_misfit,
    places_and_movement,
)
from analysis.corpus.loading import load_streams, sensors_of
from analysis.corpus.sensors import find_sensor
from analysis.corpus.types import Problem, Speaker, Utterance
from analysis.errors import CorpusError

_PROBED_UTTERANCES = 12
_LEAST_TO_COMPARE = 3
_EVERY_NTH_SAMPLE = 5
_USUAL_RATES = np.array([50, 100, 125, 200, 250, 400, 500, 625, 1000, 1250])
_SAME_RATE = 0.015
_OTHER_RATE = 0.04


def vetted(speaker: Speaker, bundles: Sequence[Bundle], config: SpeakerConfig) -> Speaker:
    """The speaker with its faults, and without a palate trace or files that do not fit."""
    tracks, probed = [], []
    lengths: dict[str, list[tuple[int, float]]] = {"articulation": [], "epg": []}
    for bundle in spread(bundles, _PROBED_UTTERANCES):
        with suppress(CorpusError):
            streams = load_streams(bundle, config)
            seconds = len(streams.audio) / streams.audio_rate
            if streams.coils:
                tracks.append(streams.coils.xy)
                probed.append(bundle)
                lengths["articulation"].append((len(streams.coils.xy), seconds))
            if streams.contacts:
                lengths["epg"].append((len(streams.contacts.on), seconds))
    faults = []
    for name, section in (("articulation", config.articulation), ("epg", config.epg)):
        if section and section.rate and section.check_timing and not section.offset:
            faults += _rate_faults(name, section.rate, lengths[name]) if lengths[name] else []
    layout = config.articulation
    if layout and layout.check_geometry and tracks:
        faults += geometry_faults(tracks, layout, _plane(probed[0], layout))
        palate = None if faults else speaker.palate
        if palate is not None and (misfit := palate_misfit(palate, tracks, speaker.coils)):
            message = (
                f"The palate trace {misfit}, and is left out. "
                "Set palate.unit, palate.back, palate.up or palate.channel."
            )
            problems = (*speaker.problems, Problem("palate", message))
            speaker = replace(speaker, palate=None, problems=problems)
        if not faults and len(tracks) >= _LEAST_TO_COMPARE:
            usual = dict(zip(speaker.coils, places_and_movement(tracks)[0], strict=True))
            recordings = tuple(
                replace(each, load=partial(_load_if_usual, each.load, bundle, usual))
                for each, bundle in zip(speaker.recordings, bundles, strict=True)
            )
            speaker = replace(speaker, recordings=recordings)
    return replace(speaker, faults=tuple(faults))


def _load_if_usual(load: Callable[[], Utterance], bundle: Bundle, usual: Places) -> Utterance:
    """One misread file would pass for drift, and cleaning would move its neighbours."""
    utterance = load()
    if utterance.coils:
        centres, _ = places_and_movement([utterance.coils.xy[::_EVERY_NTH_SAMPLE]])
        places = dict(zip(usual, centres, strict=True))
        if cause := misreading(places, usual):
            raise CorpusError(
                f"{bundle.of('articulation')[0]}: {cause}, unlike in the speaker's other files. "
                "Export it as they are, or list it in utterances.exclude."
            )
    return utterance


def _plane(bundle: Bundle, layout: ArticulationConfig) -> tuple[str, str] | None:
    files = [read_file(path, layout.format) for path in bundle.of("articulation")]
    sensors = sensors_of(files, layout)
    places = {}
    for coil, channel in layout.coils.items():
        sensor = find_sensor(sensors, channel)
        if sensor and len(sensor.channel.columns) == 3:
            place = places_and_movement([sensor.track.positions(sensor.channel)[:, None]])[0][0]
            if np.isfinite(place).all():
                places[coil] = place * layout.unit
    return likeliest_axes(places, "xyz")


def usual_rate(rate: float) -> int | None:
    """The rate of some instrument that is close to this one."""
    close = _USUAL_RATES[abs(rate / _USUAL_RATES - 1) < _SAME_RATE]
    return int(close[0]) if len(close) else None


def _rate_faults(section: str, rate: float, lengths: list[tuple[int, float]]) -> list[Problem]:
    """Spare audio adds the same time to every recording; a wrong rate adds the same share."""
    frames, seconds = np.array(lengths).T
    implied = frames / seconds
    middle = float(np.median(implied))
    steady = np.mean(abs(implied - middle) < _SAME_RATE * middle) > 0.8
    varied = len(seconds) > 3 and np.ptp(seconds) > 0.5 * np.median(seconds)
    spare = frames / rate - seconds
    constant_spare = np.std(spare) < 0.1 * abs(np.median(spare))
    proportional = usual_rate(middle) or (varied and not constant_spare)
    if abs(middle / rate - 1) < _OTHER_RATE or not steady or not proportional:
        return []
    message = (
        f"At {rate:g} Hz the {section} lasts {middle / rate:.0%} as long as the audio, so the two "
        f"are out of step. Set {section}.rate = {usual_rate(middle) or round(middle, 1)}. "
        f"If the rate is right, set {section}.check_timing = false."
    )
    return [Problem("rate", message)]
