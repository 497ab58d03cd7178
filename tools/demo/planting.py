"""Known cases, added to the coil tracks after synthesis so that the sound cannot tell of them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from analysis.arrays import Floats
from tools.demo.prosody import Sound
from tools.demo.sensors import COILS
from tools.demo.voice import SENSOR_RATE, smooth_noise

TRANSITION = 0.013  # seconds: the deviation of the blur on each planted movement
CLEARANCE = 0.5  # mm that a tongue coil keeps from the palate


@dataclass(frozen=True)
class TwoWay:
    """Some tokens of the phone, chosen at random, have the coil somewhere else."""

    phone: str
    coil: str
    shift: tuple[float, float]  # mm
    share: float
    share_before: dict[str, float]  # instead, when one of these phones follows

    def draw(self, following: str, rng: np.random.Generator) -> float:
        return float(rng.random() < self.share_before.get(following, self.share))


@dataclass(frozen=True)
class Wide:
    """Every token is moved by a normally distributed multiple of the shift."""

    phone: str
    coil: str
    shift: tuple[float, float]

    def draw(self, following: str, rng: np.random.Generator) -> float:
        return rng.normal()


@dataclass(frozen=True)
class Reattached:
    utterance: int  # the first one after it, counted from 1
    coil: str
    shift: tuple[float, float]


ARTICULATIONS = (
    TwoWay("R", "TT", (-2.0, -11.0), 0.42, {}),
    TwoWay("S", "TB", (1.0, -8.5), 0.25, {"T": 0.75}),
    Wide("N", "TD", (1.2, 3.0)),
)
REATTACHED = Reattached(101, "LL", (3.0, -3.5))


@dataclass(frozen=True)
class Planted:
    sound: Sound
    coil: str
    multiple: float  # of the case's shift


def plant(
    tracks: Floats, sounds: list[Sound], number: int, palate: Floats, rng: np.random.Generator
) -> tuple[Floats, list[Planted]]:
    """The tracks as recorded, with noise and the planted cases, and what each token was given."""
    moves = np.zeros(tracks.shape)
    planted = []
    for case in ARTICULATIONS:
        for sound, following in pairwise(sounds):
            if sound.phone == case.phone:
                multiple = case.draw(following.phone, rng)
                span = slice(round(sound.start * SENSOR_RATE), round(sound.end * SENSOR_RATE) + 1)
                moves[span, COILS.index(case.coil)] = np.multiply(multiple, case.shift)
                planted.append(Planted(sound, case.coil, multiple))
    recorded = tracks + gaussian_filter1d(moves, TRANSITION * SENSOR_RATE, axis=0)
    recorded += 0.25 * smooth_noise(tracks.shape, 0.08 * SENSOR_RATE, rng)
    recorded += rng.normal(0, 0.05, tracks.shape)
    if number >= REATTACHED.utterance:
        recorded[:, COILS.index(REATTACHED.coil)] += REATTACHED.shift

    # A soft limit, since positions heaped against a hard one would be a variant of their own.
    tongue = recorded[:, COILS.index("TT") : COILS.index("TD") + 1]
    roof = np.interp(tongue[..., 0], *palate.T) - CLEARANCE
    tongue[..., 1] = roof - np.logaddexp(0, 2 * (roof - tongue[..., 1])) / 2
    return recorded, planted
