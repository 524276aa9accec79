"""`focus run`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from focus.cli import arguments as a
from focus.errors import FocusError
lazy from focus import api
lazy from focus.cli.terminal import Bars
lazy from focus.report.tables import run_lines

Recipe = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A recipe.json, or a search's --out folder.")
]
Profile = Annotated[bool, typer.Option("--profile", help="Show the cost of each function too.")]


def run(
    context: typer.Context,
    program: a.Program,
    recipe: Recipe = None,
    profile: Profile = False,
    target: a.Target = None,
    toolchain: a.Toolchain = None,
    compiler: a.Compiler = None,
    parameter: a.Parameter = None,
    cflags: a.Cflags = None,
    args: a.Args = None,
    stdin: a.Stdin = None,
    function: a.Function = None,
    timeout: a.Timeout = None,
) -> None:
    """Build and run once: the program's output and exit status, and its cost on standard error."""
    options = a.given(context)
    del options["profile"]
    if not stdin and sys.stdin and not sys.stdin.isatty():
        options["piped"] = Path("/dev/stdin")
    result = api.run(progress=Bars(), **options)
    sys.stdout.buffer.write(result.stdout)
    sys.stdout.flush()
    sys.stderr.buffer.write(result.stderr)
    if result.cause:
        raise FocusError(f"The program {result.cause}.")
    print(*run_lines(result, profile), sep="\n", file=sys.stderr)
    raise typer.Exit(result.status)
