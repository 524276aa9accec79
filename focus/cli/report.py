"""`focus report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from focus.cli import arguments as a
lazy from focus.cli.terminal import show_json
lazy from focus.report.page import write_report
lazy from focus.report.page.text import legible

Program = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PROGRAM...]",
        help="A program's name, or its files or folder. Default: the one searched last.",
    ),
]
Target = Annotated[str | None, typer.Option(metavar="NAME", help="Only searches on this target.")]
Out = Annotated[Path, a.option("Output", "FILE", "The page.")]
Plots = Annotated[str | None, a.option("Output", "png|svg", "Save the plots beside the page.")]


def report(
    program: Program = None,
    target: Target = None,
    store: a.Store = None,
    out: Out = Path("focus-report.html"),
    plots: Plots = None,
    as_json: a.Json = False,
) -> None:
    """Write a program's latest search as one self-contained HTML page."""
    written = write_report(program or (), target=target, store=store, out=out, plots=plots)
    if as_json:
        files = {"page": str(written.page), "plots": [*map(str, written.plots)]}
        show_json(vars(written) | files)
        return
    for line in (f"Reported {written.program} on {written.target}.", *written.notes):
        print(legible(line), file=sys.stderr)
    for path in (written.page, *written.plots):
        print(legible(str(path)))
