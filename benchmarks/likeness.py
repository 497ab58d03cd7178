"""How often audio is called unlike a speaker's: `python -m benchmarks.likeness CORPUS`.

The corpus needs several speakers. Each one's voice is learnt without a quarter of the texts, and
judged on everyone's recordings of those.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from analysis.arrays import Bools
from analysis.corpus.opening import open_corpus
from analysis.inference import hear
from analysis.measures.likeness import UNLIKE_SHARE, learn_voice
from analysis.models.folds import utterance_folds
from analysis.signals.acoustics import at_analysis_rate
from analysis.signals.assemble import speaker_frames
from analysis.signals.types import Frames
from analysis.work import Work


def held_out(frames: Frames) -> Bools:
    return utterance_folds(frames, seed=0) % 4 == 0


def main(corpus: Path) -> None:
    voices, sounds = {}, {}
    for speaker in open_corpus(corpus).speakers:
        frames = speaker_frames(speaker, Work())
        unseen = held_out(frames)
        seen_speech = frames.speech & ~np.repeat(unseen, np.diff(frames.starts))
        voices[speaker.name] = learn_voice(replace(frames, speech=seen_speech))
        names = {take.name for take, out in zip(frames.takes, unseen, strict=True) if out}
        loaded = (each.load() for each in speaker.recordings if each.name in names)
        sounds[speaker.name] = [at_analysis_rate(each.audio, each.audio_rate) for each in loaded]

    print("| Model | Audio | Called unlike | Strange frames, median |\n|---|---|---|---|")
    for model, voice in voices.items():
        for name, audios in sounds.items():
            heard = filter(None, (hear(1, audio, voice) for audio in audios))
            shares = np.array([hearing.strange for hearing in heard])
            called = f"{(shares > UNLIKE_SHARE).sum()} of {len(shares)}"
            print(f"| {model} | {name} | {called} | {np.median(shares):.0%} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
