"""Times Polytract beside its peers, and prints each figure next to its target.

    python -m benchmarks.speed CORPUS [--quick] [--only ROW ...] [--peers PYTHON] [--large CORPUS]

Run it on an idle machine. Without --quick, scikit-learn does all of its 100 EM iterations.
"""

import argparse
import importlib
import os
import platform
import sys
import tempfile
import traceback
from pathlib import Path

from benchmarks.speed.bench import Bench, Figure

# Each row is a function in a module of this package: it takes a Bench and yields Figures.
ROWS = {
    "em": "mixtures:em",
    "conditioning": "mixtures:conditioning",
    "default": "commands:default_build",
    "paper": "commands:paper_build",
    "gtm": "latent:gtm",
    "rebuild": "commands:rebuild",
    "scaling": "commands:scaling",
    "start": "commands:start",
    "demo": "commands:demo",
    "disk": "commands:disk",
    "new-audio": "inference:new_audio",
    "completion": "inference:completion",
    "viewer": "browser:viewer",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.speed",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("corpus", type=Path)
    add("--only", nargs="+", action="extend", choices=ROWS, metavar="ROW", help=", ".join(ROWS))
    add("--quick", action="store_true", help="extrapolate the peers from a few iterations")
    add("--peers", default=sys.executable, metavar="PYTHON", help="one with gmmx and pomegranate")
    add("--large", type=Path, metavar="CORPUS", help="ten times CORPUS, for the row `scaling`")
    add("--results", type=Path, metavar="DIR", help="CORPUS's results, for rows that only read")
    return parser.parse_args()


def print_figure(figure: Figure) -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[figure.met]
    cells = (figure.work, figure.measured, figure.target, verdict, figure.note)
    print("| {:<42} | {:<14} | {:<14} | {:<6} | {} |".format(*cells), flush=True)


def main() -> int:
    options = parse_arguments()
    print(f"{options.corpus}; {os.cpu_count()} cores, {platform.platform()}")
    if options.quick:
        print("Quick mode: the peers' times are extrapolated from a few iterations.")
    print("\n| Work | Measured | Target | Verdict | Note |\n|---|---|---|---|---|", flush=True)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            options.corpus.resolve(),
            Path(scratch),
            quick=options.quick,
            peers=options.peers,
            large=options.large and options.large.resolve(),
            given_results=options.results and options.results.resolve(),
        )
        for row in options.only or ROWS:
            module, function = ROWS[row].split(":")
            try:
                measure = getattr(importlib.import_module(f"{__package__}.{module}"), function)
                for figure in measure(bench):
                    print_figure(figure)
                    missed |= figure.met is False
            except Exception:  # one broken row must not cost the others their long run
                traceback.print_exc()
                print_figure(Figure(row, "failed", met=False))
                missed = True
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
