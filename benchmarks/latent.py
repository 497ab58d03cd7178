"""The latent models' held-out errors, and how much of the gap between modes the path closes.

    python -m benchmarks.latent CORPUS ... [--each] [--noise diagonal] [--random-split] [--seed N]

The gap runs from the g-mode's squared error to the c-mode's, for the GTM, from sound to EPG.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from analysis.corpus.opening import open_corpus
from analysis.corpus.types import Corpus, Speaker
from analysis.measures.latent_types import ESTIMATORS, LatentAnalysis
from analysis.pipeline import build
from analysis.settings import LatentSettings
from analysis.store import open_results
from analysis.work import Work

COLUMNS = (("fa", "mean"), ("pca", "mean"), *(("gtm", estimator) for estimator in ESTIMATORS))


def _speakers(corpus: Corpus, each: bool) -> Iterator[Speaker]:
    for speaker in corpus.speakers:
        yield speaker
        if each and len(speaker.recordings) > 1:
            for recording in speaker.recordings:
                yield replace(speaker, name=recording.name, recordings=(recording,))


def _rows(name: str, latent: LatentAnalysis) -> Iterator[list[str]]:
    for direction in dict.fromkeys(row.direction for row in latent.reconstruction):
        own = {(r.model, r.estimator): r for r in latent.reconstruction if r.direction == direction}
        for norm in ("squared", "max"):
            errors = [getattr(own[column], norm) for column in COLUMNS]
            highest, closest, path = (
                getattr(own["gtm", estimator], norm) for estimator in ("g-mode", "c-mode", "path")
            )
            closed = f"{(highest - path) / (highest - closest):.0%}" if highest > closest else ""
            yield [
                name,
                f"{latent.tested:,}",
                direction,
                norm,
                *map("{:.2f}".format, errors),
                closed,
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--each", action="store_true", help="also each recording on its own")
    parser.add_argument("--noise", choices=["isotropic", "diagonal"], default="isotropic")
    parser.add_argument("--random-split", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    settings = LatentSettings(
        seed=options.seed, noise=options.noise, random_split=options.random_split
    )
    names = [f"{model.upper()} {estimator}" for model, estimator in COLUMNS]
    heading = ["Data", "Frames", "Direction", "Norm", *names, "Gap closed"]
    print("|", " | ".join(heading), "|\n" + "|---" * len(heading) + "|")
    for corpus in map(open_corpus, options.corpora):
        for speaker in _speakers(corpus, options.each):
            with TemporaryDirectory() as scratch:
                out = Path(scratch, "results")
                build(replace(corpus, speakers=(speaker,)), out, [settings], Work())
                for row in _rows(speaker.name, open_results(out).speakers[speaker.name].latent):
                    print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
