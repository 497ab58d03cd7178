"""Speakers whose truth is known."""

import runpy
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import soxr

from analysis.arrays import Bools
from analysis.corpus.opening import open_corpus
from analysis.corpus.types import CoilTracks, Speaker, Utterance
from analysis.signals.types import Frames
from analysis.signals.vetting import checked_frames
from analysis.work import Work

SCRIPT_COILS = {"LJ": "li", "UL": "ul", "LL": "ll", "TT": "tt", "TB": "tb", "TD": "td", "V": "v"}
PLANTED_PHONES = 4
MIN_TOKENS = 100
SEPARATIONS = (4, 4, 5, 6)  # in deviations, one for each planted phone
MARGIN = 0.1  # seconds around a planted token in which a second mode is neither found nor false


@dataclass(frozen=True)
class Planted:
    frames: Frames
    middle: Bools  # (rows, coils) in the middle half of a planted token
    elsewhere: Bools  # (rows, coils) beyond MARGIN from every one


def frames_of(speaker: Speaker) -> Frames:
    return checked_frames(speaker, Work())


def _write_standin(script: Path, folder: Path, seed: int, *options: str) -> Frames:
    command = [sys.executable, script, folder, "--articulation=unimodal", f"--seed={seed}"]
    subprocess.run([*command, *options], check=True)
    return frames_of(open_corpus(folder).speakers[0])


def unimodal_standin(script: Path, seed: int, noise: str) -> Frames:
    with TemporaryDirectory() as folder:
        return _write_standin(script, Path(folder), seed, f"--noise={noise}")


def random_plants(script: Path, seed: int) -> list[str]:
    """Values for --plant. The seed picks the phones and coils, so that none is tuned to."""
    rng, module = np.random.default_rng(seed), runpy.run_path(str(script))
    counts = pd.Series(phone for each in module["load"]()[1] for *_, phone in each).value_counts()
    common = sorted(set(counts.index[counts >= MIN_TOKENS]) - module["PAUSES"])
    phones = rng.choice(common, PLANTED_PHONES, replace=False)
    coils = rng.choice(list(SCRIPT_COILS.values()), PLANTED_PHONES, replace=False)
    return [":".join(map(str, each)) for each in zip(phones, coils, SEPARATIONS, strict=True)]


def planted_standin(script: Path, seed: int, plants: list[str]) -> tuple[Planted, Planted]:
    """With its labels, and without."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        labelled = _write_standin(script, folder, seed, *(f"--plant={each}" for each in plants))
        for labels in folder.rglob("*.lab"):
            labels.unlink()
        bare = frames_of(open_corpus(folder).speakers[0])
        truth = pd.read_csv(folder / "truth.csv")
    return _marked(labelled, truth), _marked(bare, truth)


def _marked(frames: Frames, truth: pd.DataFrame) -> Planted:
    middle, near = np.zeros((2, len(frames.row_time), len(frames.coils)), dtype=bool)
    number = {take.name: index for index, take in enumerate(frames.takes)}
    columns = [SCRIPT_COILS[coil] for coil in frames.coils]
    for token in truth.itertuples():
        rows = slice(*frames.row_starts[number[token.utterance] :][:2])
        half, coil = (token.end - token.start) / 2, columns.index(token.coil)
        distance = np.abs(frames.row_time[rows] - token.start - half)
        middle[rows, coil] |= distance <= half / 2 + 1e-6
        near[rows, coil] |= distance <= half + MARGIN
    return Planted(frames, middle, ~near)


def with_unimodal_coils(script: Path, speaker: Speaker, seed: int) -> Frames:
    """The speaker's own audio, with coils from the script's `make_unimodal`."""
    module = runpy.run_path(str(script))
    rate, count = module["EMA_RATE"], len(speaker.coils)
    utterances = [recording.load() for recording in speaker.recordings]
    # The script's slots 1 to 7 move; the spare ones repeat our coils.
    slots = (np.arange(len(module["COILS"])) - 1) % count
    tracks = [_gapless(each.coils, rate)[:, slots] for each in utterances]
    audio = [soxr.resample(each.audio, each.audio_rate, module["RATE"]) for each in utterances]
    made, _ = module["make_unimodal"](tracks, audio, np.random.default_rng(seed))

    def load(index: int) -> Utterance:
        return replace(utterances[index], coils=CoilTracks(rate, made[index][:, 1 : 1 + count]))

    recordings = [replace(each, load=partial(load, i)) for i, each in enumerate(speaker.recordings)]
    return frames_of(replace(speaker, recordings=tuple(recordings)))


def _gapless(tracks: CoilTracks, rate: float) -> np.ndarray:
    channels = pd.DataFrame(tracks.xy.reshape(len(tracks.xy), -1))
    filled = channels.interpolate(limit_direction="both").to_numpy()
    at = np.arange(0, len(filled) - 0.5, tracks.rate / rate).round().astype(int)
    return filled[at].reshape(len(at), -1, 2)


def shuffled(frames: Frames, seed: int) -> Frames:
    """Each utterance gets the coil tracks of another text, cut or repeated to its length."""
    rng, positions = np.random.default_rng(seed), np.full_like(frames.positions, np.nan)
    own = np.split(frames.speech_frames, frames.row_starts[1:-1])
    spoken = np.diff(frames.row_starts) > 0
    for speech, text in zip(own, frames.take_text, strict=True):
        donor = rng.choice(np.flatnonzero(spoken & (frames.take_text != text)))
        positions[speech] = frames.positions[np.resize(own[donor], len(speech))]
    return replace(frames, positions=positions)
