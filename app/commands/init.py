"""`polytract init`."""

import shlex
from pathlib import Path

from analysis.corpus.config import CONFIG_NAME
from analysis.corpus.drafting.survey import survey
from analysis.errors import CorpusError
from app.commands.terminal import say


def run(folder: Path, out: Path | None = None) -> None:
    target = out or folder / CONFIG_NAME
    if target.suffix.lower() != ".toml":
        raise CorpusError(f"{target} must end in .toml. Give --out a name such as study.toml.")
    if target.exists():
        raise CorpusError(f"{target} exists already. Edit it, or remove it to start again.")
    draft = survey(folder)
    if target.parent.resolve() != folder.resolve():
        draft.settings["folder"] = str(folder.resolve())
    try:
        with target.open("x", encoding="utf-8") as file:
            file.write(draft.text())
    except OSError as error:
        raise CorpusError(
            f"{target} cannot be written: {error.strerror}. Put it elsewhere with --out FILE.toml."
        ) from error
    say(f"Wrote {target}.")
    for mark, heading in (("TODO", "Fill in"), ("CHECK", "Check these guesses")):
        if notes := draft.marked(mark):
            say(f"\n{heading}:")
        for key, note in notes.items():
            say(f"  {key}: {note}")
    say(f"\nNext: polytract check {shlex.quote(str(out or folder))} --picture coils.png")
