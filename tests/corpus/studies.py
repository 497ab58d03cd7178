"""Made-up recordings whose sound follows their coils, in an AG501's axes."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter1d

from tests.corpus import writers

RATE, AUDIO_RATE = 250, 16000
NAMES = ["UL", "LL", "JAW", "TT", "TB", "TD"]
# x to the front, y to the left, z up
REST_MM = np.array(
    [[12, 1, 2], [10, 1, -24], [-3, 2, -22], [-18, 0, -8], [-35, 1, 0], [-50, 2, -2]]
)
MOVEMENT_MM = np.array([1.0, 3.0, 2.0, 4.0, 4.0, 4.0])[:, None] * [1, 0.2, 1]
PHONES = ("p", "ʃ", "ə", "iː", "aɪ", "ŋ")
CONFIG = """
format = 1
[audio]
files = "**/*.wav"
[articulation]
files = "**/*.pos"
unit = "mm"
back = "-x"
up = "+z"
[articulation.coils]
UL = 1
LL = 2
LJ = 3
TT = 4
TB = 5
TD = 6
"""


@dataclass(frozen=True)
class Take:
    xyz: np.ndarray
    audio: np.ndarray
    phones: list

    @property
    def xy(self):
        return self.xyz[..., [0, 2]] * [-1, 1]


@cache
def take(seed):
    rng = np.random.default_rng(seed)
    count = 18 + seed % 4 * 4
    noise = rng.normal(size=(count * RATE // 10, *REST_MM.shape))
    movement = gaussian_filter1d(noise, 8, axis=0)
    movement /= movement.std()
    fine = np.repeat(movement, AUDIO_RATE // RATE, axis=0)
    hertz = np.array([400, 900, 1500, 2200, 3100, 4200]) * (1 + 0.05 * fine[..., 0])
    tones = np.exp(0.5 * fine[..., 2]) * np.sin(2 * np.pi * hertz.cumsum(axis=0) / AUDIO_RATE)
    audio = 0.02 * tones.sum(axis=1)
    audio[: AUDIO_RATE // 10] = audio[-AUDIO_RATE // 10 :] = 0
    labels = ["", *rng.choice(PHONES, count - 2).tolist(), ""]
    phones = [(index / 10, (index + 1) / 10, label) for index, label in enumerate(labels)]
    xyz = (REST_MM + movement * MOVEMENT_MM).round(2) + 0.001
    return Take(xyz, audio + rng.normal(0, 2e-4, len(audio)), phones)


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def ag501_study(folder, utterances=4, config=CONFIG):
    for number in range(1, utterances + 1):
        put(folder / "pos" / f"{number:04}.pos", writers.ag501(take(number).xyz, RATE))
        put(folder / "wav" / f"{number:04}.wav", writers.sound(take(number).audio))
    if config:
        put(folder / "corpus.toml", config)
    return folder
