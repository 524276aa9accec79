"""`focus steps`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from focus.cli import arguments as a
lazy from focus import api
lazy from focus.cli.terminal import Bars, show, show_json
lazy from focus.report.tables import loop_table, step_table

Program = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PROGRAM...]", help="Say which rewrites apply to each of its loops."),
]


def steps(
    context: typer.Context,
    program: Program = None,
    target: a.Target = None,
    toolchain: a.Toolchain = None,
    compiler: a.Compiler = None,
    objective: a.Objective = None,
    space: a.Space = None,
    cflags: a.Cflags = None,
    args: a.Args = None,
    stdin: a.Stdin = None,
    timeout: a.Timeout = None,
    as_json: a.Json = False,
) -> None:
    """List the steps that recipes are made of, or the rewrites that a program's loops allow."""
    if program:
        loops = api.loops(progress=Bars(), **a.given(context))
        found = {"loops": [{**asdict(loop), "file": str(loop.file)} for loop in loops]}
        table = loop_table(loops)
    else:
        listed = api.steps(**a.given(context))
        found, table = {"steps": [*map(asdict, listed)]}, step_table(listed)
    if as_json:
        show_json(found)
    else:
        show(table)
