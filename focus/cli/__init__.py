"""The command line. Commands import the rest of focus only when they run."""

from importlib import metadata
from typing import Annotated

import typer

from focus.cli import (
    aestimo,
    cc,
    export,
    features,
    finch,
    report,
    run,
    search,
    steps,
    store,
    toolchain,
    train,
)
from focus.cli.enumerate import enumerate_space

TUNE, USE, STUDY, FINCH = "Tune a program", "Use the result", "Study a program", "Tune a compiler"

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command(rich_help_panel=TUNE)(search.search)
app.command(rich_help_panel=TUNE)(train.train)
app.command(rich_help_panel=TUNE)(run.run)
app.command(rich_help_panel=USE)(report.report)
app.command(rich_help_panel=USE)(export.export)
app.command(rich_help_panel=USE, context_settings=cc.SETTINGS)(cc.cc)
app.command(rich_help_panel=STUDY)(features.features)
app.command(rich_help_panel=STUDY)(steps.steps)
app.command(rich_help_panel=STUDY)(aestimo.aestimo)
app.command("enumerate", rich_help_panel=STUDY)(enumerate_space)
for command in (finch.finch, finch.fanalyzer, finch.libfinch):
    app.command(rich_help_panel=FINCH, context_settings=finch.SETTINGS)(command)
app.add_typer(store.app, name="store", rich_help_panel="Manage")
app.add_typer(toolchain.app, name="toolchain", rich_help_panel="Manage")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"focus {metadata.version('focus-compiler')}")
        raise typer.Exit


@app.callback()
def focus(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Make a C program faster or smaller than -O3 or -Oz does, in a handful of tries."""
