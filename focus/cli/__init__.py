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

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    search.search,
    train.train,
    run.run,
    features.features,
    steps.steps,
    report.report,
    export.export,
    aestimo.aestimo,
):
    app.command()(command)
app.command("enumerate")(enumerate_space)
app.command(context_settings=cc.SETTINGS)(cc.cc)
for command in (finch.finch, finch.fanalyzer):
    app.command(context_settings=finch.SETTINGS)(command)
app.command()(finch.libfinch)
app.add_typer(store.app, name="store")
app.add_typer(toolchain.app, name="toolchain")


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
