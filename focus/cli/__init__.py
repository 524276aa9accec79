"""The command line. Commands import the rest of focus only when they run."""

from importlib import metadata
from typing import Annotated

import typer

from focus.cli import cc, export, features, report, run, search, steps, toolchain, train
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
):
    app.command()(command)
app.command("enumerate")(enumerate_space)
app.command(context_settings=cc.SETTINGS)(cc.cc)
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
