"""One speaker's recordings on a common time grid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.corpus.types import Phone, Problem

FRAME_RATE = 100  # frame i of an utterance is centred on i / FRAME_RATE seconds


@dataclass(frozen=True)
class Take:
    name: str
    text_id: str
    text: str
    duration: float  # of the audio, in seconds


@dataclass(frozen=True)
class Tokens:
    """Every labelled segment, pauses included, in recording order."""

    utterance: Ints  # index into Frames.takes
    start: Floats  # seconds within the utterance
    end: Floats
    phone: Ints  # index into Frames.phones

    def neighbour_phones(self, step: int) -> Ints:
        """(tokens + 1,) the phone `step` (-1 to 1) tokens on in the same utterance, or -1.

        The last entry answers for token -1, which is none.
        """
        other = np.arange(len(self.phone)) + step
        same = np.append(self.utterance, -1)[other] == self.utterance
        return np.append(np.where(same, np.append(self.phone, -1)[other], -1), -1)


@dataclass(frozen=True)
class Palatograms:
    """EPG at its own rate, all utterances end to end."""

    rate: float
    starts: Ints  # (utterances + 1,); an utterance without EPG is empty
    on: Bools  # (samples, 8, 8), laid out like Contacts.on


@dataclass(frozen=True)
class Projection:
    """From joined MFCCs to their principal components."""

    context: int  # frames joined
    mean: Floats  # (context * cepstra,)
    axes: Floats  # (context * cepstra, components), widest first
    variances: Floats  # (components,)


@dataclass(frozen=True)
class Cleaning:
    """What was found in the recordings, and how far each utterance was moved."""

    problems: tuple[Problem, ...]
    raw_means: Floats  # (utterances, coils, 2) mean speech position as recorded
    shifts: Floats  # (utterances, coils, 2) what cleaning added to that mean


@dataclass(frozen=True)
class Frames:
    """All frames of a speaker, silence included, utterances end to end in recording order.

    Models and measures cover the speech frames only. Their arrays have one *row* per speech
    frame, and `speech_frames` leads from a row to its frame.
    """

    speaker: str
    coils: tuple[str, ...]
    phones: tuple[Phone, ...]  # empty without labels
    takes: tuple[Take, ...]
    starts: Ints  # (utterances + 1,) first frame of each utterance
    log_mel: Floats  # (frames, bands)
    speech: Bools  # (frames,)
    positions: Floats  # (frames, coils, 2) mm after cleaning; NaN where missing or masked
    token: Ints  # (frames,) index into tokens, or -1
    tokens: Tokens
    palatograms: Palatograms | None
    palate: Floats | None  # (points, 2) front to back
    palate_estimated: bool
    cleaning: Cleaning

    @cached_property
    def speech_frames(self) -> Ints:
        """(rows,) the frame of each row."""
        return np.flatnonzero(self.speech)

    @cached_property
    def row_starts(self) -> Ints:
        """(utterances + 1,) first row of each utterance."""
        return np.searchsorted(self.speech_frames, self.starts)

    @cached_property
    def row_utterance(self) -> Ints:
        return np.repeat(np.arange(len(self.takes)), np.diff(self.row_starts))

    @cached_property
    def row_time(self) -> Floats:
        return (self.speech_frames - self.starts[self.row_utterance]) / FRAME_RATE

    @cached_property
    def row_token(self) -> Ints:
        return self.token[self.speech_frames]

    @cached_property
    def row_middle_token(self) -> Ints:
        """(rows,) the token, for rows in the middle half of one; otherwise -1."""
        start = np.append(self.tokens.start, 0)[self.row_token]
        end = np.append(self.tokens.end, 0)[self.row_token]
        # Half a frame at least, so that the shortest token has a middle.
        reach = np.maximum((end - start) / 4, 0.5 / FRAME_RATE) + 1e-6
        return np.where(np.abs(self.row_time - (start + end) / 2) <= reach, self.row_token, -1)

    @cached_property
    def take_text(self) -> Ints:
        """(utterances,) a number that takes of the same text share."""
        return np.unique([take.text_id for take in self.takes], return_inverse=True)[1]

    @cached_property
    def row_phone(self) -> Ints:
        """(rows,) index into phones, or -1 where there is no label."""
        return np.append(self.tokens.phone, -1)[self.row_token]

    @cached_property
    def row_positions(self) -> Floats:
        return self.positions[self.speech_frames]

    @cached_property
    def deviations(self) -> Floats:
        """(coils, 2) each channel's deviation in speech: the unit in which entropy is given."""
        return np.asarray(np.nanstd(self.row_positions, axis=0, dtype=np.float64))
