"""`focus train`."""

from pathlib import Path
from typing import Annotated

import typer

from focus.cli import arguments as a
lazy from focus import api
lazy from focus.cli.terminal import Bars, show, show_json
lazy from focus.report.tables import training_table

Corpus = Annotated[Path, typer.Option(metavar="DIR", help="A folder of C programs.")]
Model = Annotated[
    str | None,
    a.option("Search", "NAME", "none (default) for a blind search, auto, iid or markov."),
]
Searcher = Annotated[
    str | None,
    a.option(
        "Search", "NAME", "ga (default), random, hill, anneal, greedy, pattern, gp, and more."
    ),
]
Evals = Annotated[int | None, a.option("Search", "N", "Evaluations of each program (default 200).")]


def train(
    context: typer.Context,
    corpus: Corpus,
    target: a.Target = None,
    toolchain: a.Toolchain = None,
    compiler: a.Compiler = None,
    parameter: a.Parameter = None,
    objective: a.Objective = None,
    model: Model = None,
    searcher: Searcher = None,
    evals: Evals = None,
    space: a.Space = None,
    length: a.Length = None,
    time: a.Time = None,
    seed: a.Seed = None,
    jobs: a.Jobs = None,
    cflags: a.Cflags = None,
    args: a.Args = None,
    stdin: a.Stdin = None,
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
    as_json: a.Json = False,
) -> None:
    """Search each of your own programs, so that later searches learn from them."""
    training = api.train(progress=Bars(), **a.given(context))
    if as_json:
        show_json(training.as_json())
    else:
        show(training_table(training))
    if training.interrupted:
        raise KeyboardInterrupt
