"""`polytract sweep`: does the paper's multimodal rate depend on its settings?"""

from pathlib import Path

from analysis.cache import Cache
from analysis.experiments.publishing import add_sweeps
from analysis.store import open_results
from analysis.work import Work
from app.commands.progress import progress_bars


def run(folder: Path, speaker: str | None) -> None:
    with progress_bars() as progress:
        names = add_sweeps(folder, speaker, Work(progress, Cache("build")))
    results = open_results(folder)
    for name in names:
        if sweeps := results.speakers[name].sweeps:
            print(f"{name}\n  components: {sweeps.components.verdict.text}")
            print(f"  context: {sweeps.context.verdict.text}")
    print("The app's Checks page shows each coil.")
