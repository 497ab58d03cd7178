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
from analysis.measures.latent_path import HeardModes as HeardModes
from analysis.measures.latent_path import heard_modes
from analysis.measures.latent_types import CONTACT_NAMES
from analysis.measures.likeness import (
    FAMILIAR_PERCENT,
    FEWEST_SECONDS,
    UNLIKE_SHARE,
    Voice,
    learn_voice,
    speech_level,
    strange_share,
)
from analysis.measures.types import CoilDensities
from analysis.measures.verdict import Outcome, Verdict
from analysis.mixtures.types import Mixtures
from analysis.models.default.predict import predict
from analysis.models.default.types import DefaultModel
from analysis.models.latent.completion import Completion, complete
from analysis.models.paper_model import PaperModel
from analysis.settings import PaperSettings
from analysis.signals.acoustics import AUDIO_RATE, at_analysis_rate, log_mel
from analysis.signals.plp import plp
from analysis.signals.speech import speech_by_energy
from analysis.signals.types import FRAME_RATE
from analysis.store import SpeakerResults
from analysis.store.csv_text import Columns
from analysis.store.tables import ROWS_PER_PIECE, mode_columns
from analysis.threads import use_one_thread

MAX_CHANNELS = 8
MIN_RATE = 8000
MIN_SPEECH_FRAMES = 10


@dataclass(frozen=True)
class Hearing:
    """One channel of a recording, as a speaker's model is given it."""

    channel: int  # from 1
    audio: Floats  # at AUDIO_RATE, as loud as it was recorded
    gain: float  # brings it to the speaker's usual level
    log_mel: Floats  # at that level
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
    contacts: HeardModes | None  # instead of the coils, for the analysis `latent`
    learnt_seconds: float  # of the speaker's own speech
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
        outcome: Outcome
        if self.unlike:
            outcome = "fail"
            text = (
                f"This audio is unlike {self.speaker}'s: {found}. The voice, microphone or room "
                "differs, so do not trust the result."
            )
        elif self.learnt_seconds < FEWEST_SECONDS:
            outcome = "caution"
            text = (
                f"The model has heard only {self.learnt_seconds:.1f} s of {self.speaker}'s speech, "
                "too little to tell whether this audio is like it, or to trust the result."
            )
        else:
            outcome, text = "pass", f"This audio resembles {self.speaker}'s: {found}."
        if self.channels > 1:
            text += f" Channel {self.hearing.channel} of {self.channels} was used."
        return Verdict(outcome, text)


def inverting_analyses(speaker: SpeakerResults) -> tuple[str, ...]:
    """Those that can be applied to new audio, the preferred one first."""
    has_contacts = "latent" in speaker.parts and speaker.frames.palatograms is not None
    return (*speaker.analyses, "latent") if has_contacts else speaker.analyses


def invert(
    speaker: SpeakerResults, analysis: str, path: Path, *, max_seconds: int, name: str | None = None
) -> Inversion:
    """The densities that the speaker's model gives an audio file. `name` replaces its path."""
    if analysis not in inverting_analyses(speaker):
        raise ResultsError(
            f"The results hold no model `{analysis}` of {speaker.name} that can invert audio. "
            "`default` and `paper` need coils, and `latent` needs EPG; `polytract build "
            "--analysis NAME` adds one."
        )
    use_one_thread()
    shown = Path(name or path)
    with naming(shown):
        sound = _read(path, max_seconds)
        hearing = _best_channel(sound, _voice(speaker))
    coils, contacts = {}, None
    if analysis == "latent":
        contacts = _contacts(speaker, hearing)
    else:
        coils = _describe(speaker, analysis, _densities(speaker, analysis, hearing), hearing.speech)
    channels = sound.samples.shape[1]
    learnt = len(speaker.frames.speech_frames) / FRAME_RATE
    return Inversion(speaker.name, analysis, shown.stem, hearing, channels, coils, contacts, learnt)


def inversion_table(inversion: Inversion) -> Iterator[Columns]:
    """A row for each mode in each speech frame, in pieces for `csv_text`."""
    contacts = inversion.contacts
    for piece in _coil_rows(inversion) if contacts is None else _contact_rows(contacts):
        count = len(piece["time"])
        yield {
            "speaker": [inversion.speaker] * count,
            "utterance": [inversion.name] * count,
            **piece,
            "analysis": [inversion.analysis] * count,
            "unlike_speaker": [inversion.unlike] * count,
        }


def stored_contacts(speaker: SpeakerResults, utterance: int) -> HeardModes:
    """From the sound of one of the speaker's own utterances."""
    samples = speaker.latent.samples
    own = slice(*samples.starts[utterance : utterance + 2])
    return heard_modes(speaker.latent, samples.acoustics[own], samples.speech[own])


def _coil_rows(inversion: Inversion) -> Iterator[Columns]:
    speech = inversion.hearing.speech
    for rows in np.array_split(np.arange(len(speech)), len(speech) // ROWS_PER_PIECE + 1):
        parts = [_coil_columns(*coil, rows, speech) for coil in inversion.coils.items()]
        joined = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        order = joined["time"].argsort(kind="stable")
        yield {key: values[order] for key, values in joined.items()}


def _contact_rows(modes: HeardModes) -> Iterator[Columns]:
    for rows in np.array_split(np.arange(len(modes.rank)), len(modes.rank) // ROWS_PER_PIECE + 1):
        values = modes.values[rows].clip(0, 1).round(2).T
        yield {
            "time": modes.sample[rows] / modes.rate,
            "rank": modes.rank[rows],
            "weight": modes.weight[rows],
            "path": modes.on_path[rows],
            **{f"contact_{name}": each for name, each in zip(CONTACT_NAMES, values, strict=True)},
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
    gain = float(np.exp((voice.level - speech_level(spectra[speech])) / 2))
    spectra = log_mel(gain * audio, AUDIO_RATE)
    return Hearing(channel, audio, gain, spectra, speech, strange_share(voice, spectra, speech))


def _contacts(speaker: SpeakerResults, hearing: Hearing) -> HeardModes:
    rate = speaker.latent.samples.rate
    times = np.arange(0, len(hearing.audio) / AUDIO_RATE, 1 / rate)
    speech = np.isin(np.floor(times * FRAME_RATE + 0.5), hearing.speech)
    return heard_modes(speaker.latent, plp(hearing.gain * hearing.audio, AUDIO_RATE, times), speech)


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
