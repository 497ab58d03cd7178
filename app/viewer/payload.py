"""Everything the browser needs to draw and play one utterance, so that it never asks again.

Arrays have one entry per *frame*, pauses included. A frame without a density has no components,
and NaN for each measure.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray

from analysis.store import (
    COIL_NAMES,
    FRAME_RATE,
    MODE_NEIGHBOURS,
    TONGUE_COILS,
    CoilDensities,
    Floats,
    Frames,
    Ints,
    Mixtures,
    ModePhones,
    SpeakerResults,
)
from app.viewer.packing import pack
from app.viewer.spectrogram import spectrogram
from app.viewer.stretches import multimodal_stretches
from app.viewer.traces import predicted_band, speeds
from app.widgets import file_name

SAMPLED = 4000  # values enough to set an axis by
AXIS_PERCENTILES = (0.2, 99.8)
LOUDEST_SAMPLE = np.iinfo(np.int16).max


@dataclass(frozen=True)
class Excerpt:
    """Where one utterance lies in arrays that may cover many."""

    frame_count: int
    rows: Ints  # of the densities
    row_frames: Ints  # the frame of each of those rows, from the utterance's start
    positions: Floats | None = None  # (frames, coils, 2)
    neighbours: Mapping[str, ModePhones] = field(default_factory=dict)

    def spread(self, values: NDArray[Any]) -> Floats:
        """One value per row of the excerpt becomes one per frame."""
        by_frame = np.full((self.frame_count, *values.shape[1:]), np.nan, np.float32)
        by_frame[self.row_frames] = values
        return by_frame


def stored_payload(speaker: SpeakerResults, analysis_name: str | None, utterance: int) -> bytes:
    """An utterance of the results. A speaker without an analysis of the coils has no densities."""
    frames = speaker.frames
    take = frames.takes[utterance]
    analysis = speaker.analysis(analysis_name) if analysis_name else None
    first, last = frames.starts[utterance : utterance + 2]
    rows = np.arange(*frames.row_starts[utterance : utterance + 2])
    excerpt = Excerpt(
        frame_count=int(last - first),
        rows=rows,
        row_frames=frames.speech_frames[rows] - first,
        positions=frames.positions[first:last],
        neighbours=analysis.checks.shared_phone.by_mode if analysis else {},
    )
    samples, rate = soundfile.read(speaker.audio_path(utterance), dtype="int16")
    return pack(
        _content(take.name, samples, rate, frames, analysis.coils if analysis else {}, excerpt)
        | _labels(frames, utterance)
        | {"index": utterance, "text": take.text, "analysis": analysis_name}
        | {"epg": _contacts(frames, utterance)}
    )


def recording_payload(
    name: str,
    audio: Floats,
    rate: int,
    *,
    speaker: Frames,
    coils: Mapping[str, CoilDensities],
    row_frames: Ints,
    epg: Mapping[str, object] | None = None,
) -> bytes:
    """Audio that is not in the results, with the densities that `speaker`'s model gives it.

    `audio` is mono, within ±1. Row i of the densities is at `row_frames[i] / FRAME_RATE` seconds.
    `epg` has the fields of a stored utterance's, and `predicted`.
    """
    frame_count = max(len(audio) * FRAME_RATE // rate, int(row_frames.max(initial=0))) + 1
    excerpt = Excerpt(frame_count, np.arange(len(row_frames)), row_frames)
    samples = np.round(audio.clip(-1, 1) * LOUDEST_SAMPLE).astype(np.int16)
    content = _content(name, samples, rate, speaker, coils, excerpt)
    return pack(content | {"segments": [], "epg": epg})


def _content(
    name: str,
    samples: NDArray[np.int16],
    rate: int,
    frames: Frames,
    coils: Mapping[str, CoilDensities],
    excerpt: Excerpt,
) -> dict[str, object]:
    sound = spectrogram(samples, rate)
    return {
        "name": name,
        "fileName": file_name(name),
        "speaker": frames.speaker,
        "duration": len(samples) / rate,
        "frameRate": FRAME_RATE,
        "frames": excerpt.frame_count,
        "speech": excerpt.row_frames,
        "audio": {"samples": samples, "rate": rate},
        "spectrogram": vars(sound) | {"bands": len(sound.levels)},
        "palate": frames.palate,
        "palateEstimated": bool(frames.palate_estimated),
        "tongue": [coil for coil in TONGUE_COILS if coil in frames.coils],
        "entropyRange": _entropy_range(coils),
        "coils": [_coil(frames, coil, coils.get(coil), excerpt) for coil in frames.coils],
    }


def _usual_range(values: Floats) -> Floats:
    """(2, ...) the limits that hold all but the strays, along the first axis."""
    sample = values[:: len(values) // SAMPLED + 1]
    if np.isnan(sample).all():
        return np.full((2, *values.shape[1:]), np.nan)
    return np.asarray(np.nanpercentile(sample, AXIS_PERCENTILES, axis=0))


def _entropy_range(coils: Mapping[str, CoilDensities]) -> Floats | None:
    """One scale for all coils and utterances, so that lanes can be compared."""
    ranges = np.array([_usual_range(densities.entropy) for densities in coils.values()])
    return np.array([np.floor(np.nanmin(ranges)), np.ceil(np.nanmax(ranges))]) if coils else None


def _coil(
    frames: Frames, name: str, densities: CoilDensities | None, excerpt: Excerpt
) -> dict[str, object]:
    index = frames.coils.index(name)
    measured = None if excerpt.positions is None else excerpt.positions[:, index]
    coil: dict[str, object] = {
        "name": name,
        "title": COIL_NAMES.get(name, ""),
        "range": _usual_range(frames.positions[:, index]).T,  # x low, x high, y low, y high
        "measured": measured,
        "speed": None if measured is None else speeds(measured),
    }
    if densities is None:
        return coil
    rows = excerpt.rows
    density, modes = densities.density.take(rows), densities.modes.take(rows)
    chosen = np.full((len(rows), 2), np.nan)
    has_modes = modes.counts > 0
    chosen[has_modes] = modes.means[(modes.offsets[:-1] + densities.path[rows])[has_modes]]
    path = excerpt.spread(chosen)
    return coil | {
        "density": _mixtures(density, excerpt),
        "modes": _mixtures(modes, excerpt) | _neighbours(densities, name, excerpt),
        "stretches": multimodal_stretches(excerpt.row_frames[modes.counts > 1]),
        "levels": excerpt.spread(densities.levels[rows]),
        "entropy": excerpt.spread(densities.entropy[rows]),
        "region": excerpt.spread(densities.region[rows]),
        "band": excerpt.spread(predicted_band(density)),
        "path": path,
        "pathRank": excerpt.spread(densities.path[rows]),
        "pathSpeed": speeds(path),
    }


def _mixtures(mixtures: Mixtures, excerpt: Excerpt) -> dict[str, object]:
    counts = np.zeros(excerpt.frame_count + 1, int)
    counts[excerpt.row_frames + 1] = mixtures.counts
    return vars(replace(mixtures, offsets=counts.cumsum(), covariances=mixtures.planar_covariances))


def _neighbours(densities: CoilDensities, coil: str, excerpt: Excerpt) -> dict[str, object]:
    if coil not in excerpt.neighbours or not len(excerpt.rows):
        return {}
    offsets, phones = densities.modes.offsets, excerpt.neighbours[coil]
    own = slice(offsets[excerpt.rows[0]], offsets[excerpt.rows[-1] + 1])
    return {"same": phones.same[own], "commonest": phones.commonest[own], "of": MODE_NEIGHBOURS}


def _labels(frames: Frames, utterance: int) -> dict[str, object]:
    tokens = frames.tokens
    first, last = np.searchsorted(tokens.utterance, [utterance, utterance + 1])
    token = frames.token[slice(*frames.starts[utterance : utterance + 2])]
    return {
        "phones": [vars(phone) for phone in frames.phones],
        "segments": [
            {"start": float(tokens.start[i]), "end": float(tokens.end[i])}
            | vars(frames.phones[tokens.phone[i]])
            for i in range(first, last)
        ],
        "segmentOf": np.where(token < 0, -1, token - first),
    }


def _contacts(frames: Frames, utterance: int) -> dict[str, object] | None:
    palatograms = frames.palatograms
    if palatograms is None:
        return None
    on = palatograms.on[slice(*palatograms.starts[utterance : utterance + 2])]
    return {"rate": float(palatograms.rate), "on": on, "rows": on.sum(axis=2).T}
