"""`polytract export`: one table as CSV."""

from pathlib import Path

from analysis.errors import PolytractError
from analysis.store import open_results
from analysis.store.csv_text import write_csv
from analysis.store.layout import MANIFEST, PARTS
from analysis.store.tables import export_table, requirement, table_speakers
from app.commands.terminal import remark


def refuse_own_file(folder: Path, out: Path) -> None:
    if any(out.resolve().is_relative_to(folder.resolve() / own) for own in (MANIFEST, PARTS)):
        raise PolytractError(f"{out} belongs to the results themselves. Name another file.")


def run(folder: Path, table: str, out: Path, analysis: str | None, speaker: str | None) -> None:
    results = open_results(folder)
    refuse_own_file(folder, out)
    write_csv(out, export_table(results, table, analysis, speaker))
    remark(f"Wrote {out}")

    included = [
        name for name in table_speakers(results, table, analysis) if speaker in (None, name)
    ]
    left_out = [name for name in results.speakers if name not in included]
    if left_out and speaker is None:
        remark(f"Left out: {', '.join(left_out)}. {requirement(table, analysis)}")
    synthetic = [name for name in included if results.speakers[name].synthetic]
    if synthetic:
        remark(f"Synthetic, not real speech: {', '.join(synthetic)}.")
