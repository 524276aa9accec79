"""`focus enumerate`."""

from pathlib import Path
from typing import Annotated

import typer

from focus.cli import arguments as a
lazy from focus.cli.terminal import Bars, show, show_json
lazy from focus.enumeration import exploring
lazy from focus.report.enumeration import enumeration_summary

Space = Annotated[str | None, a.option("Search", "NAME", "small (default) or large.")]
Steps = Annotated[str | None, a.option("Search", "A,B,...", "These steps, not the space's.")]
Out = Annotated[Path | None, a.option("Output", "FILE", "Write the DAG, for replay.")]


def enumerate_space(
    context: typer.Context,
    program: a.Program,
    target: a.Target = None,
    toolchain: a.Toolchain = None,
    compiler: a.Compiler = None,
    parameter: a.Parameter = None,
    objective: a.Objective = None,
    space: Space = None,
    steps: Steps = None,
    length: a.Length = None,
    jobs: a.Jobs = None,
    cflags: a.Cflags = None,
    args: a.Args = None,
    stdin: a.Stdin = None,
    function: a.Function = None,
    timeout: a.Timeout = None,
    ignore: a.Ignore = None,
    tolerance: a.Tolerance = None,
    check: a.Check = None,
    scheduler: a.Scheduler = None,
    cluster: a.Cluster = None,
    interface: a.Interface = None,
    directive: a.Directive = None,
    dry_run: a.DryRun = False,
    store: a.Store = None,
    out: Out = None,
    as_json: a.Json = False,
) -> None:
    """Find the cost of every recipe in a small space, and so its true optimum."""
    options = a.given(context)
    if steps is not None:
        options["steps"] = [name.strip() for name in steps.split(",")]
    result = exploring.enumerate_space(progress=Bars(), **options)
    if as_json:
        show_json(result.as_json())
    else:
        show(enumeration_summary(result))
