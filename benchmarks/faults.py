"""Does cleaning find coil faults, and leave articulation alone?

    python -m benchmarks.faults REAL_CORPUS STANDIN_SCRIPT [--seed N] [--only ROW ...]

REAL_CORPUS is STEM-E2VA. The stand-in's tracks are those of MOCHA-TIMIT's msak0.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from analysis.arrays import Floats
from analysis.corpus.opening import open_corpus
from analysis.measures.densities import peak_counts
from analysis.models.default.fit import fit_default
from analysis.signals.assemble import speaker_frames
from analysis.signals.cleaning import clean
from analysis.signals.types import Frames
from analysis.signals.vetting import checked_frames
from analysis.work import Work

STEP_MM, WITHIN = 4, 3
STEPS_PER_COIL = 6
MODELLED_UTTERANCES = 150
CORRUPT = "msak0_118"

Row = tuple[str, str]


def _standin(script: Path, *options: object) -> tuple[Frames, Frames, pd.DataFrame | None]:
    """Cleaned, as recorded, and the planted tokens."""
    with TemporaryDirectory() as name:
        subprocess.run([sys.executable, script, name, *map(str, options)], check=True)
        [speaker], truth = open_corpus(Path(name)).speakers, Path(name, "truth.csv")
        recorded = _as_recorded(speaker_frames(speaker, Work(), cleaning="drift"))
        planted = pd.read_csv(truth) if truth.exists() else None
        return checked_frames(speaker, Work()), recorded, planted


def _as_recorded(frames: Frames) -> Frames:
    """With cleaning's shifts undone."""
    shifts = np.repeat(frames.cleaning.shifts, np.diff(frames.starts), axis=0)
    positions = (frames.positions - shifts).astype(np.float32)
    return replace(frames, positions=positions, cleaning=replace(frames.cleaning, problems=()))


def _events(frames: Frames, coil: str | None = None) -> list[int]:
    """The numbers, from 1, of the utterances that follow a step."""
    number = {take.name: index for index, take in enumerate(frames.takes, 1)}
    steps = (p for p in frames.cleaning.problems if p.kind in ("step", "head") and p.utterance)
    return sorted({number[str(p.utterance)] for p in steps if coil in (None, p.coil)})


def real_tracks(options: argparse.Namespace) -> Iterator[Row]:
    frames, recorded, _ = _standin(options.script)
    masked = np.isnan(frames.positions[..., 0]) > np.isnan(recorded.positions[..., 0])
    index, tip = [take.name for take in frames.takes].index(CORRUPT), frames.coils.index("TT")
    own, usual = slice(*frames.starts[index : index + 2]), np.nanmedian(frames.positions, axis=0)
    before, after = (
        np.nanmax(np.hypot(*(each.positions[own, tip] - usual[tip]).T))
        for each in (recorded, frames)
    )
    yield f"{CORRUPT}: tongue tip masked", f"{masked[own, tip].mean():.0%} of its frames"
    yield f"{CORRUPT}: furthest from its usual place", f"{before:.0f} mm, then {after:.0f} mm"
    yield "msak0: frames with any coil masked", f"{masked.any(axis=1).mean():.2%}"
    yield "msak0: steps found", ", ".join(map(str, _events(frames)))

    rng, misses = np.random.default_rng(options.seed), []
    base = _as_recorded(frames)
    for coil, name in enumerate(frames.coils):
        for first in rng.integers(10, len(frames.takes) - 10, STEPS_PER_COIL):
            positions = base.positions.copy()
            positions[frames.starts[first - 1] :, coil, 1] += STEP_MM
            found = _events(clean(replace(base, positions=positions), None, "full"), name)
            misses.append(min((abs(each - first) for each in found), default=np.inf))
    near, exact = (sum(miss <= limit for miss in misses) for limit in (WITHIN, 0))
    yield (
        f"msak0: {STEP_MM} mm steps, at random in each coil, located within {WITHIN} utterances",
        f"{near} of {len(misses)}; {exact} exactly",
    )


def _multimodal(frames: Frames, coil: str, seed: int) -> str:
    """Of a default model of that coil alone."""
    index = frames.coils.index(coil)
    alone = replace(frames, coils=(coil,), positions=frames.positions[:, [index]])
    counts = peak_counts(fit_default(alone, seed, Work())[0][coil])
    return f"{(counts > 1).sum():,} of {len(counts):,}"


def invented_modes(options: argparse.Namespace) -> Iterator[Row]:
    for articulation, coil, first in (("unimodal", "TB", 70), ("real", "UL", 85)):
        common = f"--utterances={MODELLED_UTTERANCES}", f"--articulation={articulation}"
        common += (f"--seed={options.seed}",)
        sound, _, _ = _standin(options.script, *common)
        step = f"--step={coil.lower()}:{first}:{STEP_MM}"
        cleaned, recorded, _ = _standin(options.script, *common, step)
        title = f"Stand-in, {articulation}, `{step}`"
        yield f"{title}: steps found in {coil}", ", ".join(map(str, _events(cleaned, coil)))
        change = (cleaned.positions - sound.positions)[:, sound.coils.index(coil), 1]
        before, after = map(np.nanmean, np.split(change, [sound.starts[first - 1]]))
        yield f"{title}: height of the step", f"{STEP_MM} mm, then {after - before:.2f} mm"
        cases = {"no step": sound, "cleaned": cleaned, "not cleaned": recorded}
        for case, frames in cases.items():
            yield f"{title}: multimodal frames, {case}", _multimodal(frames, coil, options.seed)


def two_ways(options: argparse.Namespace) -> Iterator[Row]:
    plant = "--plant=s,z:tt:5"
    frames, recorded, truth = _standin(
        options.script, "--articulation=unimodal", plant, f"--seed={options.seed}"
    )
    assert truth is not None
    first = dict(zip((take.name for take in frames.takes), frames.starts, strict=False))
    middles = (truth.utterance.map(first) + 50 * (truth.start + truth.end)).to_numpy(int)
    raised, tip = truth.shift_mm.to_numpy() > 0, frames.coils.index("TT")
    before, after = (
        np.nanmean(heights[raised]) - np.nanmean(heights[~raised])
        for heights in (each.positions[middles, tip, 1] for each in (recorded, frames))
    )
    yield f"Stand-in, `{plant}`: variants apart", f"{before:.2f} mm, then {after:.2f} mm"
    lost = np.isnan(frames.positions[middles, tip, 1]).sum()
    yield f"Stand-in, `{plant}`: tokens masked", f"{lost} of {len(middles)}"
    kinds = sorted({problem.kind for problem in frames.cleaning.problems})
    yield f"Stand-in, `{plant}`: problems reported", ", ".join(kinds) or "none"


def _scatter(means: Floats) -> float:
    return float(np.sqrt(np.nanvar(means, axis=0).sum()))


def head_movement(options: argparse.Namespace) -> Iterator[Row]:
    """The upper lip hardly moves by itself, so its scatter between utterances is the head's."""
    for speaker in open_corpus(options.corpus).speakers:
        frames = speaker_frames(speaker, Work())
        lip, cleaning = frames.coils.index("UL"), frames.cleaning
        before = _scatter(cleaning.raw_means[:, lip])
        after = _scatter((cleaning.raw_means + cleaning.shifts)[:, lip])
        kinds = pd.Series([problem.kind for problem in cleaning.problems]).value_counts()
        reported = ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items()))
        yield (
            f"{speaker.name}: deviation of the upper lip's utterance means",
            f"{before:.2f} mm, then {after:.2f} mm; reported: {reported or 'nothing'}",
        )


ROWS = {row.__name__: row for row in (real_tracks, invented_modes, two_ways, head_movement)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("script", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
    options = parser.parse_args()
    print("| Measure | Result; of two, before cleaning and then after |\n|---|---|")
    for name in options.only:
        for measure, value in ROWS[name](options):
            print(f"| {measure} | {value} |", flush=True)


if __name__ == "__main__":
    main()
