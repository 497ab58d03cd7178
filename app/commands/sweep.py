"""`polytract sweep`: does the paper's multimodal rate depend on its settings?"""

from pathlib import Path

from analysis.cache import Cache
from analysis.experiments.publishing import add_sweeps
from analysis.store import open_results
from analysis.work import Work
from app.commands.progress import progress_bars
from app.commands.terminal import say


def run(folder: Path, speaker: str | None) -> None:
    with progress_bars() as progress:
        names = add_sweeps(folder, speaker, Work(progress, Cache("build")))
    results = open_results(folder)
    for name in names:
        if sweeps := results.speakers[name].sweeps:
            say(f"{name}\n  components: {sweeps.components.verdict.text}")
            say(f"  context: {sweeps.context.verdict.text}")
    say("The app's Checks page shows each coil.")
