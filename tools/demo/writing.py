"""The corpus's files, in formats that a lab might bring."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import soundfile
from scipy.io import savemat

from analysis.arrays import Bools, Floats
from tools.demo.planting import ARTICULATIONS, REATTACHED, Planted, TwoWay
from tools.demo.prosody import Sound
from tools.demo.sensors import COILS
from tools.demo.voice import AUDIO_RATE, SENSOR_RATE

UNIT = 0.01  # mm
CHANNELS = "\n".join(f"{coil} = {number}" for number, coil in enumerate(COILS, 1))
CONFIG = f"""\
format = 1
name = "Polytract demo"
synthetic = true

[utterances]
speaker = "demo"
text_from = '(\\d+)$'
sentences = "sentences.txt"

[audio]
files = "recordings/*.ogg"

[articulation]
files = "recordings/*.mat"
columns = ["x", "y"]
rate = {SENSOR_RATE}
unit = {UNIT}
back = "+x"
up = "+y"

[articulation.coils]
{CHANNELS}

[labels]
files = "recordings/*.lab"
phones = "arpabet"

[epg]
files = "recordings/*.epg"
rate = {SENSOR_RATE}

[palate]
file = "palate.txt"
unit = "mm"
"""


def utterance_name(number: int) -> str:
    return f"demo_{number:03}"


def write_utterance(
    folder: Path, number: int, audio: Floats, sounds: list[Sound], tracks: Floats, contacts: Bools
) -> None:
    stem = folder / "recordings" / utterance_name(number)
    stem.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(stem.with_suffix(".ogg"), audio, AUDIO_RATE, compression_level=0.2)
    steps = np.round(tracks.reshape(len(tracks), -1) / UNIT).astype(np.int16)
    savemat(stem.with_suffix(".mat"), {"coils": steps}, do_compression=True)
    np.packbits(contacts[:, ::-1], axis=2, bitorder="little").tofile(stem.with_suffix(".epg"))
    lines = (f"{sound.start:.3f} {sound.end:.3f} {sound.phone.lower()}\n" for sound in sounds)
    stem.with_suffix(".lab").write_text("".join(lines))


def write_description(folder: Path, texts: list[str], palate: Floats) -> None:
    (folder / "corpus.toml").write_text(CONFIG)
    numbered = (f"{number:03}. {text}\n" for number, text in enumerate(texts, 1))
    (folder / "sentences.txt").write_text("".join(numbered))
    np.savetxt(folder / "palate.txt", palate, fmt="%.2f")


def write_truth(folder: Path, planted: dict[int, list[Planted]]) -> None:
    cases = {
        "articulations": [
            {"phone": case.phone.lower(), "coil": case.coil, "shift": case.shift}
            | {"kind": "discrete" if isinstance(case, TwoWay) else "continuous"}
            for case in ARTICULATIONS
        ],
        "reattached": asdict(REATTACHED) | {"utterance": utterance_name(REATTACHED.utterance)},
    }
    (folder / "truth.json").write_text(json.dumps(cases, indent=2) + "\n")
    rows = (
        f"{utterance_name(number)},{token.sound.start:.3f},{token.sound.end:.3f},"
        f"{token.sound.phone.lower()},{token.coil},{token.multiple:.3g}\n"
        for number, tokens in planted.items()
        for token in tokens
    )
    (folder / "truth.csv").write_text("utterance,start,end,phone,coil,multiple\n" + "".join(rows))
