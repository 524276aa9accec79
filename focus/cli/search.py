"""`focus search`."""

from pathlib import Path
from typing import Annotated

import typer

from focus.cli import arguments as a
lazy from focus import api
lazy from focus.cli.terminal import Bars, show, show_json
lazy from focus.report.summary import summary
lazy from focus.report.tables import target_table
lazy from focus.result import Interrupted, SearchResult

Targets = Annotated[
    list[str] | None,
    a.option(
        "Machine",
        "NAME",
        "Where it runs: au1500 (default), c6713, host, or a TOML file. Repeat it to compare.",
    ),
]
Out = Annotated[
    Path | None, a.option("Output", "DIR", "Save recipe.json, baseline, tuned and build.sh here.")
]


def search(
    context: typer.Context,
    program: a.Program,
    target: Targets = None,
    toolchain: a.Toolchain = None,
    compiler: a.Compiler = None,
    parameter: a.Parameter = None,
    objective: a.Objective = None,
    model: a.Model = None,
    searcher: a.Searcher = None,
    evals: a.Evals = None,
    space: a.Space = None,
    length: a.Length = None,
    time: a.Time = None,
    held_out: a.HeldOut = False,
    seed: a.Seed = None,
    jobs: a.Jobs = None,
    cflags: a.Cflags = None,
    args: a.Args = None,
    stdin: a.Stdin = None,
    held_back: a.HeldBack = None,
    function: a.Function = None,
    granularity: a.Granularity = None,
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
    """Find a recipe that beats the compiler's own levels."""
    options = a.given(context)
    targets = [name for names in options.pop("target", ()) for name in names.split(",")]
    results: list[SearchResult] = []
    try:
        if len(targets) > 1:
            results.extend(api.compare(targets=targets, progress=Bars(), **options))
        else:
            results.append(api.search(target=next(iter(targets), None), progress=Bars(), **options))
    except Interrupted as interruption:
        results.append(interruption.result)
        raise
    finally:
        if results:
            _show(results, as_json, several=len(targets) > 1)


def _show(results: list[SearchResult], as_json: bool, *, several: bool) -> None:
    if as_json:
        objects = [result.as_json() for result in results]
        show_json({"targets": objects} if several else objects[0])
    elif several:
        for result in results:
            show(summary(result))
            show("")
        show(target_table(results))
    else:
        show(summary(results[0]))
