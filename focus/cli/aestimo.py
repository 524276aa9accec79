"""`focus aestimo`."""

from pathlib import Path
from typing import Annotated

import typer

from focus.cli import arguments as a
lazy from focus.aestimo import study
lazy from focus.aestimo.terminal import last_lines, tables
lazy from focus.cli.terminal import Bars, show, show_json

Program = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PROGRAM...]", help="C files, a folder, or a focus.toml."),
]
Inputs = Annotated[
    Path | None,
    a.option("Program", "DIR", "One input for each file: the last argument, or {} in --args."),
]
Logs = Annotated[
    list[Path] | None,
    a.option("Study", "PATH", "Compare logs that you have, with no program.", "--log"),
]
Only = Annotated[str | None, a.option("Study", "NAME", "Study inline, unroll or vectorise alone.")]
Within = Annotated[float | None, a.option("Study", "D", "Inputs that differ by no more are alike.")]
Pairs = Annotated[
    int | None, a.option("Study", "N", "Timings of each build on each input (default 10), or 0.")
]
Retime = Annotated[bool, a.option("Study", None, "Don't reuse earlier timings.", "--retime")]
Out = Annotated[
    Path | None, a.option("Output", "DIR", "Save the page, CSV files and search.sh here.")
]


def aestimo(
    context: typer.Context,
    program: Program = None,
    toolchain: a.Toolchain = None,
    compiler: a.Compiler = None,
    parameter: a.Parameter = None,
    cflags: a.Cflags = None,
    args: a.Args = None,
    stdin: a.Stdin = None,
    inputs: Inputs = None,
    timeout: a.Timeout = None,
    ignore: a.Ignore = None,
    tolerance: a.Tolerance = None,
    check: a.Check = None,
    logs: Logs = None,
    only: Only = None,
    within: Within = None,
    pairs: Pairs = None,
    retime: Retime = False,
    seed: a.Seed = None,
    jobs: a.Jobs = None,
    out: Out = None,
    as_json: a.Json = False,
) -> None:
    """Find which training inputs matter for profile-guided builds."""
    found = study.aestimo(progress=Bars(), **a.given(context))
    if as_json:
        show_json(found.as_json())
    else:
        show(tables(found))
        typer.echo(last_lines(found, out), nl=False)
