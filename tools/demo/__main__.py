"""Makes the demo corpus: `python -m tools.demo precomputed/demo --cache FOLDER`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np

from tools.demo.accent import write_english_speaker
from tools.demo.planting import plant
from tools.demo.sensors import coil_tracks, contacts, palate_trace
from tools.demo.voice import SENSOR_RATE, Speech, smooth_noise, speak
from tools.demo.writing import write_description, write_truth, write_utterance

SENTENCES = Path(__file__).with_name("sentences.txt")
PEAK = 0.85
ROOM_NOISE = 3e-4


def synthesise(texts: list[str], cache: Path | None) -> list[Speech]:
    remembered = joblib.Memory(cache, verbose=0).cache(speak, ignore=["speaker"])
    with TemporaryDirectory() as folder:
        speaker = Path(folder, "english.speaker")
        write_english_speaker(speaker)
        # In processes, since the synthesiser's state is global.
        tasks = (joblib.delayed(remembered)(text, n, speaker) for n, text in enumerate(texts, 1))
        return list(joblib.Parallel(n_jobs=-1, verbose=5)(tasks))


def record(speeches: list[Speech], texts: list[str], folder: Path) -> None:
    palate = palate_trace(speeches)
    gain = PEAK / max(np.abs(speech.audio).max() for speech in speeches)
    planted = {}
    for number, speech in enumerate(speeches, 1):
        rng = np.random.default_rng([number, 1])
        tracks, planted[number] = plant(coil_tracks(speech), speech.sounds, number, palate, rng)
        reach = np.exp(0.15 * smooth_noise((len(tracks), 8, 8), 0.05 * SENSOR_RATE, rng))
        audio = gain * speech.audio + rng.normal(0, ROOM_NOISE, len(speech.audio))
        write_utterance(folder, number, audio, speech.sounds, tracks, contacts(speech, reach))
    write_description(folder, texts, palate)
    write_truth(folder, planted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder to write")
    parser.add_argument("--cache", type=Path, help="keeps the synthesis; empty it if that changes")
    options = parser.parse_args()
    texts = SENTENCES.read_text(encoding="utf-8").splitlines()
    record(synthesise(texts, options.cache), texts, options.out)


if __name__ == "__main__":
    main()
