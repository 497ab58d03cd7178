"""The commands. Each imports its code when it runs, so that `--help` is instant."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from analysis.errors import PolytractError
from analysis.settings import DefaultSettings, LatentSettings, PaperSettings, Settings
from app.commands.terminal import remark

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


class Cleaning(StrEnum):
    full = "full"
    drift = "drift"


class Noise(StrEnum):
    isotropic = "isotropic"
    diagonal = "diagonal"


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


class Download(StrEnum):
    mocha = "mocha"


AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@cli.command()
def fetch(
    corpus: Download,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it.")],
    speaker: Annotated[
        list[str] | None, typer.Option(help="Only fsew0, msak0 or maps0; may be repeated.")
    ] = None,
    url: Annotated[
        str | None, typer.Option(envvar="POLYTRACT_MOCHA_URL", help="A mirror of the archives.")
    ] = None,
) -> None:
    """Download and unpack MOCHA-TIMIT."""
    from app.commands.fetch import run

    run(folder, speaker or (), url)


@cli.command()
def inspect(file: Annotated[Path, typer.Argument(metavar="FILE")], as_json: AsJson = False) -> None:
    """Show what one file holds."""
    from app.commands.inspect import run

    run(file, as_json=as_json)


@cli.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="CORPUS", help="A folder of recordings.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Write it here, not in the folder.")
    ] = None,
) -> None:
    """Write a commented corpus.toml for these files."""
    from app.commands.init import run

    run(folder, out)


@cli.command()
def check(
    corpus: CorpusFolder,
    as_json: AsJson = False,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Save a picture of the coils.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every problem.")] = False,
) -> None:
    """Show what would be read, and what is wrong with it."""
    from app.commands.check import run

    if not run(corpus, as_json=as_json, picture=picture, everything=everything):
        raise typer.Exit(1)


@cli.command()
def build(
    corpus: CorpusFolder,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    analysis: Annotated[
        list[Analysis] | None, typer.Option(help="Repeat it for several. [default: default]")
    ] = None,
    speaker: Annotated[
        list[str] | None, typer.Option(help="Only this speaker. Repeat it for several.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1)] = 0,
    cleaning: Annotated[
        Cleaning, typer.Option(help="drift: only the paper's drift correction.")
    ] = Cleaning.full,
    restarts: Annotated[
        int, typer.Option(min=1, max=1000, help="paper: EM starts per coil; the paper used 50.")
    ] = PaperSettings.restarts,
    components: Annotated[
        int, typer.Option(min=1, max=1024, help="paper: Gaussians per coil.")
    ] = PaperSettings.components,
    first_rise: Annotated[
        bool, typer.Option("--first-rise", help="paper: stop merging at the bound's first rise.")
    ] = False,
    surrogate: Annotated[
        bool, typer.Option("--surrogate", help="paper: also count modes in a unimodal surrogate.")
    ] = False,
    factors: Annotated[
        int, typer.Option(min=0, max=60, help="latent: FA and PCA factors; 0 cross-validates.")
    ] = LatentSettings.factors or 0,
    noise: Annotated[Noise, typer.Option(help="latent: the GTM's noise.")] = Noise.isotropic,
    random_split: Annotated[
        bool, typer.Option("--random-split", help="latent: the paper's optimistic 80/20 split.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
) -> None:
    """Analyse a corpus. Finished stages are kept, so an interrupted build resumes."""
    from app.commands.build import run

    settings: dict[Analysis, Settings] = {
        Analysis.default: DefaultSettings(seed=seed),
        Analysis.paper: PaperSettings(
            seed=seed,
            restarts=restarts,
            components=components,
            first_rise=first_rise,
            surrogate=surrogate,
        ),
        Analysis.latent: LatentSettings(
            seed=seed, factors=factors or None, noise=noise.value, random_split=random_split
        ),
    }
    chosen = [settings[name] for name in analysis or [Analysis.default]]
    for name in (Analysis.paper, Analysis.latent):
        if settings[name] not in (*chosen, type(settings[name])(seed=seed)):
            raise PolytractError(f"An option of `{name}` was given. Add --analysis {name}.")
    run(corpus, out, chosen, speaker or [], cleaning.value, scheduler)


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
        str,
        typer.Argument(metavar="TABLE", help="frames, modes, phones, tokens or reconstruction."),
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
def invert(
    folder: ResultsFolder,
    audio: Annotated[Path, typer.Argument(metavar="AUDIO", help="A recording of speech.")],
    out: Annotated[Path, typer.Argument(metavar="OUT.csv", help="The file to write.")],
    speaker: Annotated[str | None, typer.Option(help="Whose model, if there are several.")] = None,
    analysis: Annotated[
        str | None,
        typer.Option(help="default, paper, or latent for EPG. [default: the first built]"),
    ] = None,
) -> None:
    """Write the modes and path that a speaker's model gives a new recording."""
    from app.commands.invert import run

    run(folder, audio, out, speaker, analysis)


@cli.command()
def demo(host: Host = None, port: Port = None, no_browser: NoBrowser = False) -> None:
    """Explore the bundled synthetic speaker, building its results first if needed."""
    from app.commands.demo import run

    run(host=host, port=port, browser=not no_browser)


@cli.command()
def sweep(
    folder: ResultsFolder,
    speaker: Annotated[str | None, typer.Option(help="Only this speaker.")] = None,
) -> None:
    """Rerun the paper's analysis with 8 to 128 components and 45 to 125 ms of context."""
    from app.commands.sweep import run

    run(folder, speaker)


def main() -> None:
    try:
        cli()
    except PolytractError as error:
        remark(f"Error: {error}")
        sys.exit(1)
