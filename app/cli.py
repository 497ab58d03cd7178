"""The commands. Each imports its code when it runs, so that `--help` is instant."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from analysis.errors import PolytractError

cli = typer.Typer(
    help="Explore where one sound leaves the articulators more than one place to be.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

CorpusFolder = Annotated[
    Path, typer.Argument(metavar="CORPUS", help="A folder of recordings, or its corpus.toml.")
]
ResultsFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `build` wrote.")]


class Analysis(StrEnum):
    default = "default"
    paper = "paper"
    latent = "latent"


Host = Annotated[
    str | None,
    typer.Option(
        help="Address to listen on; beyond loopback needs a password. [default: 127.0.0.1]"
    ),
]
Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help="0 takes any free port. [default: 8050]")
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]


@cli.command()
def serve(
    folder: ResultsFolder, host: Host = None, port: Port = None, no_browser: NoBrowser = False
) -> None:
    """Explore results in a browser."""
    from app.commands.serve import run

    run(folder, host=host, port=port, browser=not no_browser)


@cli.command()
def export(
    folder: ResultsFolder,
    table: Annotated[
        str, typer.Argument(metavar="TABLE", help="frames, modes, phones, tokens or reconstruction.")
    ],
    out: Annotated[Path, typer.Argument(metavar="OUT.csv", help="The file to write.")],
    analysis: Annotated[
        Analysis | None, typer.Option(help="[default: default, or else paper]")
    ] = None,
    speaker: Annotated[str | None, typer.Option(help="Only this speaker.")] = None,
) -> None:
    """Write a table as CSV, for R or a spreadsheet."""
    from app.commands.export import run

    run(folder, table, out, analysis and analysis.value, speaker)


@cli.command()
def demo(host: Host = None, port: Port = None, no_browser: NoBrowser = False) -> None:
    """Explore the bundled synthetic speaker, building its results first if needed."""
    from app.commands.demo import run

    run(host=host, port=port, browser=not no_browser)


def main() -> None:
    try:
        cli()
    except PolytractError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
