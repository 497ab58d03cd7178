"""Can the modes be believed? Prints each figure for `default`, `paper` and linear regression.

    python -m benchmarks.quality REAL_CORPUS STANDIN_SCRIPT [--seed N] [--only ROW ...]

The targets are those of `default`. The exit status is 1 if it misses one.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from analysis.corpus.opening import open_corpus
from analysis.corpus.types import TONGUE_COILS, Speaker
from analysis.measures.types import Score
from analysis.signals.types import Frames
from benchmarks.quality import corpora
from benchmarks.quality.models import MODELS, linear, scores

NOISES = ("gaussian", "skewed", "heavy", "varying")


@dataclass(frozen=True)
class Line:
    data: str
    measure: str
    values: dict[str, float]  # by model
    low: float = -np.inf
    high: float = np.inf

    @property
    def target(self) -> str:
        if np.isinf(self.high):
            return f"≥ {self.low:g}"
        return f"≤ {self.high:g}" if np.isinf(self.low) else f"{self.low:g}–{self.high:g}"

    @property
    def missed(self) -> bool:
        return "default" in self.values and not self.low <= self.values["default"] <= self.high


@dataclass(frozen=True)
class Comparison:
    """Held-out scores beside those of linear regression on the same frames."""

    own: dict[str, Score]
    baseline: dict[str, Score]

    def inside(self, region: str) -> list[float]:
        return [100 * getattr(score, region) for score in self.own.values()]

    def tongue(self, measure: str) -> tuple[float, ...]:
        coils = [coil for coil in self.own if coil in TONGUE_COILS]
        return tuple(
            float(np.mean([getattr(scored[coil], measure) for coil in coils]))
            for scored in (self.own, self.baseline)
        )


REAL_MEASURES: list[tuple[str, Callable[[Comparison], float], float, float]] = [
    ("inside the 90% region, %", lambda c: np.mean(c.inside("inside_90")), 88, 92),
    ("… lowest coil", lambda c: min(c.inside("inside_90")), 85, 95),
    ("… highest coil", lambda c: max(c.inside("inside_90")), 85, 95),
    ("inside the 50% region, %", lambda c: np.mean(c.inside("inside_50")), 47, 53),
    ("tongue RMSE below linear, %", lambda c: 100 - 100 * np.divide(*c.tongue("rmse")), 10, np.inf),
    ("… log density above it, nats", lambda c: np.subtract(*c.tongue("log_density")), 0.3, np.inf),
]


class Rows:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.script, self.seed = options, options.script, options.seed
        self.models = {name: MODELS[name] for name in options.models}

    @cached_property
    def speakers(self) -> tuple[Speaker, ...]:
        return open_corpus(self.options.corpus).speakers

    def real(self) -> Iterator[Line]:
        for speaker in self.speakers:
            frames = corpora.frames_of(speaker)
            baseline, compared = linear(frames, self.seed), {}
            for name, model in self.models.items():
                densities, rows = model.held_out(frames, self.seed)
                same = baseline if rows is None else {c: d.take(rows) for c, d in baseline.items()}
                compared[name] = Comparison(*(scores(frames, d, rows) for d in (densities, same)))
            for measure, read, low, high in REAL_MEASURES:
                values = {name: read(each) for name, each in compared.items()}
                yield Line(speaker.name, measure, values, low, high)

    def planted(self) -> Iterator[Line]:
        plants = self.options.plant or corpora.random_plants(self.script, self.seed)
        labelled, bare = corpora.planted_standin(self.script, self.seed, plants)
        for data, planted, least, most in (
            (f"Planted `{' '.join(plants)}`", labelled, 85, 0.5),
            ("Planted, labels withheld", bare, 50, 1),
        ):
            marks = self._multimodal(planted.frames)
            found = {name: 100 * each[planted.middle].mean() for name, each in marks.items()}
            false = {name: 100 * each[planted.elsewhere].mean() for name, each in marks.items()}
            yield Line(data, "found, %", found, low=least)
            yield Line("…", "false, %", false, high=most)

    def unimodal(self) -> Iterator[Line]:
        for noise in NOISES:
            frames = corpora.unimodal_standin(self.script, self.seed, noise)
            yield self._invented(f"Unimodal stand-in, {noise}", frames)

    def real_unimodal(self) -> Iterator[Line]:
        for speaker in self.speakers:
            frames = corpora.with_unimodal_coils(self.script, speaker, self.seed)
            yield self._invented(f"{speaker.name}, unimodal coils", frames)

    def shuffled(self) -> Iterator[Line]:
        speaker = self.speakers[self.seed % len(self.speakers)]
        frames, gains = corpora.shuffled(corpora.frames_of(speaker), self.seed), {}
        for name, model in self.models.items():
            densities, rows = model.held_out(frames, self.seed)
            positions = frames.row_positions if rows is None else frames.row_positions[rows]
            of_mean = np.sqrt(np.nanvar(positions, axis=0, dtype=np.float64).mean(axis=1)).mean()
            rmse = np.mean([score.rmse for score in scores(frames, densities, rows).values()])
            gains[name] = 100 - 100 * rmse / of_mean
        yield Line(f"{speaker.name}, tracks shuffled", "RMSE below the mean's, %", gains, high=0)

    def _multimodal(self, frames: Frames) -> dict[str, np.ndarray]:
        """By model, (rows, coils)."""
        return {
            name: np.column_stack(list(model.mode_counts(frames, self.seed).values())) > 1
            for name, model in self.models.items()
        }

    def _invented(self, data: str, frames: Frames) -> Line:
        shares = {name: 100 * each.mean() for name, each in self._multimodal(frames).items()}
        return Line(data, "multimodal, %", shares, high=0.5)


ROWS = {
    "real": Rows.real,
    "planted": Rows.planted,
    "unimodal": Rows.unimodal,
    "real-unimodal": Rows.real_unimodal,
    "shuffled": Rows.shuffled,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.quality",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("corpus", type=Path, metavar="REAL_CORPUS", help="real speech, such as STEM-E2VA")
    add("script", type=Path, metavar="STANDIN_SCRIPT", help="mocha_standin.py")
    add("--seed", type=int, default=0, help="of the data, the planted phones and the models")
    add("--only", nargs="+", choices=ROWS, default=ROWS, metavar="ROW", help=", ".join(ROWS))
    add("--models", nargs="+", choices=MODELS, default=MODELS, metavar="MODEL")
    add("--plant", nargs="+", metavar="PHONES:COIL:DEVIATIONS", help="default: drawn at random")
    return parser.parse_args()


def print_cells(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> int:
    options = parse_arguments()
    rows, missed = Rows(options), False
    print_cells("Data", "Measure", *rows.models, "Target", "Verdict")
    print_cells(*["---"] * (len(rows.models) + 4))
    for row in options.only:
        for line in ROWS[row](rows):
            values = [f"{value:.{1 if abs(value) >= 10 else 2}f}" for value in line.values.values()]
            verdict = "MISSED" if line.missed else "met" if "default" in line.values else ""
            print_cells(line.data, line.measure, *values, line.target, verdict)
            missed |= line.missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
