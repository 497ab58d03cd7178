"""Timed phones to sound, and to the surfaces that made it."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np
import soxr
import vocaltractlab_cython as vtl
from scipy.ndimage import gaussian_filter1d

from analysis.arrays import Floats
from tools.demo.accent import PARAMETERS, TARGETS
from tools.demo.prosody import ASPIRATION, PAUSE, Sound, pitch_contour, time_sentence

AUDIO_RATE = 16_000
SENSOR_RATE = 100
TONGUE_SURFACE = 16  # its index in the synthesiser
GESTURE_LAG = 0.055  # seconds from a gesture's start until it is half made

SAMPA = {
    PAUSE: "", "CH": "tS", "JH": "dZ", "TH": "T", "DH": "D", "SH": "S", "ZH": "Z", "HH": "h",
    "NG": "N", **{phone: phone.lower() for phone in "PTKBDGFVSZMNL"},
}  # fmt: skip
UNASPIRATED = {"P": "b", "T": "d", "K": "g"}
DIPHTHONGS = {
    "EY": ("EY", "IY"), "AY": ("AY", "IH"), "OY": ("AO", "IH"), "AW": ("AY", "UH"),
    "OW": ("OW", "UW"),
}  # fmt: skip
# Deviation of the slow wander that makes no two tokens alike: cm, or degrees for the jaw.
WANDER = {"JA": 0.2, "LP": 0.06, "LD": 0.025, "TCX": 0.07, "TCY": 0.05, "HY": 0.12, "VS": 0.06}


@dataclass(frozen=True)
class Speech:
    """Surfaces are in the synthesiser's frame (cm, x forwards, y up), at SENSOR_RATE."""

    sounds: list[Sound]
    audio: Floats
    tongue: Floats  # (samples, ribs from root to tip, points from side to side, 3)
    upper: Floats  # (samples, points, 2) midline from the larynx to the upper lip
    lower: Floats  # the same, to the lower lip


def _segments(sounds: list[Sound]) -> str:
    """What the synthesiser times its consonant gestures from. Any vowel stands for all."""
    lines = []
    start = 0.0
    for before, sound, after in zip(
        [sounds[0], *sounds], sounds, [*sounds[1:], sounds[0]], strict=False
    ):
        symbol = SAMPA.get(sound.phone, "@")
        if before.phone == "S" and not sound.aspirated and not sound.coda:
            symbol = UNASPIRATED.get(sound.phone, symbol)
        # Its stops end at the release, and ours at the onset of voicing.
        end = sound.end - ASPIRATION * sound.aspirated
        if after.phone == PAUSE and sound.phone in TARGETS | DIPHTHONGS:
            end += 0.03  # its breath gives out early
        lines.append(f"name = {symbol}; duration_s = {end - start:.4f};\n")
        start = end
    return "".join(lines)


def _vowel_gestures(sounds: list[Sound]) -> list[tuple[str, float]]:
    """Each open shape of the tract, and when the move towards it starts."""
    gestures: list[tuple[str, float]] = []
    free = 0.0  # when the previous shape is no longer needed
    for sound in sounds:
        if sound.phone == PAUSE and sound.start > 0:
            free = sound.start + 0.03
        if sound.phone not in TARGETS | DIPHTHONGS or (sound.phone == "L" and not sound.coda):
            continue
        first, *glide = DIPHTHONGS.get(sound.phone, (sound.phone,))
        gestures.append((first, max(0, min(free, sound.start - GESTURE_LAG))))
        if glide:
            gestures.append(
                (glide[0], sound.start + 0.62 * (sound.end - sound.start) - GESTURE_LAG)
            )
        free = sound.end - 0.025
    return [*gestures, ("AX", free)]


def _motor_tracks(sounds: list[Sound]) -> tuple[Floats, Floats]:
    """The glottis's and the tract's parameters, a row for each of the synthesiser's steps."""
    with TemporaryDirectory() as folder:
        segments, score, motor = (Path(folder, name) for name in ("a.seg", "a.ges", "a.txt"))
        segments.write_text(_segments(sounds))
        vtl.phoneme_file_to_gesture_file(str(segments), str(score))
        tiers = ElementTree.parse(score)
        [vowels] = tiers.findall("*[@type='vowel-gestures']")
        del vowels[:]
        gestures = _vowel_gestures(sounds)
        ends = [start for _, start in gestures[1:]] + [sounds[-1].end]
        for (shape, start), end in zip(gestures, ends, strict=True):
            ElementTree.SubElement(
                vowels, "gesture", value=f"en-{shape}", slope="0", neutral="0",
                duration_s=f"{end - start:.4f}", time_constant_s="0.012",
            )  # fmt: skip
        tiers.write(score)
        vtl.gesture_file_to_motor_file(str(score), str(motor))
        rows = [line for line in motor.read_text().splitlines() if not line.startswith("#")][2:]
    return np.loadtxt(rows[0::2]), np.loadtxt(rows[1::2])


def smooth_noise(shape: tuple[int, ...], width: float, rng: np.random.Generator) -> Floats:
    """Noise of unit deviation that changes over about `width` steps of the first axis."""
    noise = gaussian_filter1d(rng.normal(size=shape), width, axis=0, mode="wrap")
    return np.asarray(noise * np.sqrt(2 * np.sqrt(np.pi) * width))


def speak(text: str, seed: int, speaker: Path) -> Speech:
    vtl.VocalTractLabApi._close()
    vtl.VocalTractLabApi._initialize(str(speaker))
    constants = vtl.get_constants()
    step = constants["n_samples_per_state"] / constants["sr_audio"]
    rng = np.random.default_rng(seed)
    sounds = time_sentence(text, rng)
    glottis, tract = (track[: round(sounds[-1].end / step)] for track in _motor_tracks(sounds))
    times = np.arange(len(tract)) * step

    glottis[:, 0] = pitch_contour(text, sounds, times, rng)
    # Lung pressure follows pitch, so accents are louder and endings fade.
    glottis[:, 1] *= rng.uniform(0.92, 1.05) * (glottis[:, 0] / 115) ** 0.45
    wander = smooth_noise((len(tract), len(WANDER)), 0.09 / step, rng) * list(WANDER.values())
    tract[:, [PARAMETERS.index(name) for name in WANDER]] += wander

    audio = vtl.synth_block(tract, glottis)
    states = tract[np.round(np.arange(0, times[-1], 1 / SENSOR_RATE) / step).astype(int)]
    outlines = [vtl.get_outlines(state) for state in states]
    return Speech(
        sounds,
        soxr.resample(audio, constants["sr_audio"], AUDIO_RATE),
        np.array([vtl.get_surface_vertices(state, TONGUE_SURFACE) for state in states], np.float32),
        np.array([outline["upper"] for outline in outlines], np.float32),
        np.array([outline["lower"] for outline in outlines], np.float32),
    )
