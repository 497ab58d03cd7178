"""Whether new audio sounds like the recordings that a speaker's model learnt from."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.signals.acoustics import mfcc
from analysis.signals.features import stack
from analysis.signals.types import Frames

KNOWN_FRAMES = 12_000
PROBE_STEP = 4  # of those, one in so many sets what is usual
FAMILIAR_PERCENT = 90  # of the speaker's own frames, by definition
UNLIKE_SHARE = 0.4  # of strange frames, beyond which a recording is unlike the speaker
FEWEST_SECONDS = 20  # of speech; with less, the speaker's own frames are far apart too
CONTEXT = 3
LOUD_PERCENTILE = 90
_BATCH = 1000
_BLOCKS = 10  # of time, which stand in for texts where there is only one


@dataclass(frozen=True)
class Voice:
    """A sample of one speaker's speech frames."""

    level: float  # of a typical utterance, as `speech_level` gives it
    mean: Floats
    scale: Floats
    known: Floats  # (frames, features) standardised
    reach: float  # squared distance within which most of its frames find one of another text


def speech_level(log_mel: Floats) -> float:
    """The log power of the loud frames among these, which are speech."""
    return float(np.log(np.percentile(np.exp(log_mel).sum(axis=1), LOUD_PERCENTILE)))


def learn_voice(frames: Frames) -> Voice:
    rows = np.arange(0, len(frames.speech_frames), len(frames.speech_frames) // KNOWN_FRAMES + 1)
    features = _features(frames.log_mel, frames.starts, frames.speech_frames[rows])
    mean, scale = features.mean(axis=0), features.std(axis=0)
    known = (features - mean) / scale
    text = frames.take_text[frames.row_utterance[rows]]
    if len(np.unique(text)) == 1:
        text = rows * _BLOCKS // len(frames.speech_frames)
    probes = np.arange(0, len(rows), PROBE_STEP)
    usual = _nearest(known[probes], known, (text[probes], text))
    spoken = filter(len, np.split(frames.speech_frames, frames.row_starts[1:-1]))
    level = np.median([speech_level(frames.log_mel[at]) for at in spoken])
    return Voice(float(level), mean, scale, known, float(np.percentile(usual, FAMILIAR_PERCENT)))


def strange_share(voice: Voice, log_mel: Floats, at: Ints) -> float:
    """The share of the frames `at` that sound like none of the speaker's."""
    sample = at[:: len(at) // KNOWN_FRAMES + 1]
    features = (_features(log_mel, np.array([0, len(log_mel)]), sample) - voice.mean) / voice.scale
    return float(np.mean(_nearest(features, voice.known) > voice.reach))


def _features(log_mel: Floats, starts: Ints, at: Ints) -> Floats:
    return stack(mfcc(log_mel), starts, at, CONTEXT)


def _nearest(queries: Floats, known: Floats, groups: tuple[Ints, Ints] | None = None) -> Floats:
    """Each query's least squared distance, to a frame outside its own group if there are any."""
    lengths, least = (known**2).sum(axis=1), (queries**2).sum(axis=1)
    for start in range(0, len(queries), _BATCH):
        batch = slice(start, start + _BATCH)
        distances = lengths - 2 * queries[batch] @ known.T
        if groups is not None:
            distances[groups[0][batch, None] == groups[1]] = np.inf
        least[batch] += distances.min(axis=1)
    return np.asarray(least)
