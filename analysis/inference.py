"""A stored model applied to new audio, or to a frame of which only a part is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import soundfile

from analysis.arrays import Bools, Floats, Ints
from analysis.corpus.contents import Audio
from analysis.corpus.formats import audio as audio_format
from analysis.corpus.text import naming
from analysis.errors import CorpusError, ResultsError
from analysis.measures.densities import describe, find_run_starts
from analysis.measures.likeness import (
    FAMILIAR_PERCENT,
    UNLIKE_SHARE,
    Voice,
    learn_voice,
    speech_level,
    strange_share,
)
from analysis.measures.types import CoilDensities
from analysis.measures.verdict import Verdict
from analysis.mixtures.types import Mixtures
from analysis.models.default.predict import predict
from analysis.models.default.types import DefaultModel
from analysis.models.latent.completion import Completion, complete
from analysis.models.paper_model import PaperModel
from analysis.settings import PaperSettings
from analysis.signals.acoustics import AUDIO_RATE, at_analysis_rate, log_mel
from analysis.signals.speech import speech_by_energy
from analysis.signals.types import FRAME_RATE
from analysis.store import SpeakerResults
from analysis.store.csv_text import Columns
from analysis.store.tables import ROWS_PER_PIECE, mode_columns

MAX_CHANNELS = 8
MIN_RATE = 8000
MIN_SPEECH_FRAMES = 10


@dataclass(frozen=True)
class Hearing:
    """One channel of a recording, as a speaker's model is given it."""

    channel: int  # from 1
    audio: Floats  # at AUDIO_RATE, as loud as it was recorded
    log_mel: Floats  # at the speaker's usual level
    speech: Ints  # its speech frames
    strange: float  # the share of those that sound like none of the speaker's


@dataclass(frozen=True)
class Inversion:
    speaker: str
    analysis: str
    name: str  # the file's stem
    hearing: Hearing
    channels: int
    coils: dict[str, CoilDensities]  # a row for each of `hearing.speech`
    rate: int = AUDIO_RATE

    @property
    def unlike(self) -> bool:
        return self.hearing.strange > UNLIKE_SHARE

    @property
    def likeness(self) -> Verdict:
        found = (
            f"{self.hearing.strange:.0%} of its speech frames sound like none of that speaker's, "
            f"against {100 - FAMILIAR_PERCENT}% in the speaker's own recordings"
        )
        if self.unlike:
            text = (
                f"This audio is unlike {self.speaker}'s: {found}. The voice, microphone or room "
                "differs, so do not trust these densities."
            )
        else:
            text = f"This audio resembles {self.speaker}'s: {found}."
        if self.channels > 1:
            text += f" Channel {self.hearing.channel} of {self.channels} was used."
        return Verdict("fail" if self.unlike else "pass", text)


def invert(
    speaker: SpeakerResults, analysis: str, path: Path, *, max_seconds: int, name: str | None = None
) -> Inversion:
    """The densities that the speaker's model gives an audio file. `name` replaces its path."""
    if analysis not in speaker.analyses:
        raise ResultsError(
            f"The results hold no model `{analysis}` of {speaker.name}'s coils. It needs coil "
            f"tracks and `polytract build --analysis {analysis}`."
        )
    shown = Path(name or path)
    with naming(shown):
        sound = _read(path, max_seconds)
        hearing = _best_channel(sound, _voice(speaker))
    densities = _densities(speaker, analysis, hearing)
    coils = _describe(speaker, analysis, densities, hearing.speech)
    return Inversion(speaker.name, analysis, shown.stem, hearing, sound.samples.shape[1], coils)


def inversion_table(inversion: Inversion) -> Iterator[Columns]:
    """A row for each mode of each coil in each speech frame, in pieces for `csv_text`."""
    speech = inversion.hearing.speech
    for rows in np.array_split(np.arange(len(speech)), len(speech) // ROWS_PER_PIECE + 1):
        parts = [_coil_columns(*coil, rows, speech) for coil in inversion.coils.items()]
        joined = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        order = joined["time"].argsort(kind="stable")
        yield {
            "speaker": [inversion.speaker] * len(order),
            "utterance": [inversion.name] * len(order),
            **{key: values[order] for key, values in joined.items()},
            "analysis": [inversion.analysis] * len(order),
            "unlike_speaker": [inversion.unlike] * len(order),
        }


def complete_sample(
    speaker: SpeakerResults, model: str, sample: int, known: Bools
) -> tuple[Floats, Completion]:
    """A stored joint vector, and what a latent model makes of its `known` variables alone."""
    [vector] = speaker.latent.samples.vectors(speaker.frames, np.array([sample]))
    return vector, complete(speaker.latent.models[model], vector, known)


def _read(path: Path, max_seconds: int) -> Audio:
    """The header alone decides whether the file is too long, so a refusal is quick."""
    with path.open("rb") as file:
        try:
            header = soundfile.info(file)
        except soundfile.LibsndfileError as error:
            raise CorpusError(
                "it cannot be read as audio. Convert it to WAV, FLAC, Ogg or MP3."
            ) from error
    if header.duration > max_seconds:
        raise CorpusError(f"it lasts longer than the limit of {max_seconds} s. Cut it into parts.")
    if header.channels > MAX_CHANNELS:
        raise CorpusError(f"it has more than {MAX_CHANNELS} channels. Keep the one with speech.")
    if header.samplerate < MIN_RATE:
        raise CorpusError(f"its rate is below {MIN_RATE} Hz. Record at {AUDIO_RATE} Hz or more.")
    sound = audio_format.read(path).audio
    assert sound is not None
    return sound


@lru_cache(maxsize=4)
def _voice(speaker: SpeakerResults) -> Voice:
    return learn_voice(speaker.frames)


def _best_channel(sound: Audio, voice: Voice) -> Hearing:
    """Never a mix of channels: the others may hold time code or a laryngograph."""
    channels = (at_analysis_rate(samples, sound.rate) for samples in sound.samples.T)
    heard = [hear(number, audio, voice) for number, audio in enumerate(channels, 1)]
    if not any(heard):
        raise CorpusError("no speech was found in it. Check that it plays, and is not too short.")
    return min(filter(None, heard), key=lambda hearing: hearing.strange)


def hear(channel: int, audio: Floats, voice: Voice) -> Hearing | None:
    """None if the audio, at AUDIO_RATE, holds no speech."""
    spectra = log_mel(audio, AUDIO_RATE)
    speech = np.flatnonzero(speech_by_energy(spectra))
    if len(speech) < MIN_SPEECH_FRAMES:
        return None
    # A recorder's gain says nothing of the articulators.
    gain = np.exp((voice.level - speech_level(spectra[speech])) / 2)
    spectra = log_mel(gain * audio, AUDIO_RATE)
    return Hearing(channel, audio, spectra, speech, strange_share(voice, spectra, speech))


def _densities(speaker: SpeakerResults, analysis: str, hearing: Hearing) -> dict[str, Mixtures]:
    heard = hearing.log_mel, hearing.speech
    if analysis == "default":
        return predict(speaker.record(analysis, "model", DefaultModel), *heard)
    from analysis.models.paper import apply_paper  # scikit-learn is slow to import

    return apply_paper(speaker.record(analysis, "model", PaperModel), *heard)


def _describe(
    speaker: SpeakerResults, analysis: str, densities: dict[str, Mixtures], speech: Ints
) -> dict[str, CoilDensities]:
    """By the rules that the analysis applied to the corpus."""
    settings = speaker.analysis(analysis).settings
    unmeasured, starts = np.full((len(speech), 2), np.nan), find_run_starts(speech)
    deviations = dict(zip(speaker.frames.coils, speaker.frames.deviations, strict=True))
    return {
        coil: describe(density, unmeasured, deviations[coil], starts, "merge", settings.first_rise)
        if isinstance(settings, PaperSettings)
        else describe(density, unmeasured, deviations[coil], starts, "peaks")
        for coil, density in densities.items()
    }


def _coil_columns(name: str, coil: CoilDensities, rows: Ints, speech: Ints) -> Columns:
    modes = coil.modes.take(rows)
    row, columns = rows[modes.owner], mode_columns(modes)
    return {
        "time": speech[row] / FRAME_RATE,
        "coil": np.full(len(row), name, dtype=object),
        **columns,
        "path": columns["rank"] == coil.path[row] + 1,
        "mean_x": coil.mean[row, 0],
        "mean_y": coil.mean[row, 1],
        "n_modes": coil.n_modes[row],
        "n_peaks": coil.n_peaks[row],
        "entropy": coil.entropy[row],
    }
