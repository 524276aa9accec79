"""`focus features`."""

import typer

from focus.cli import arguments as a
lazy from focus import api
lazy from focus.cli.terminal import Bars, show, show_json
lazy from focus.report.tables import feature_table


def features(
    context: typer.Context,
    program: a.Program,
    target: a.Target = None,
    toolchain: a.Toolchain = None,
    compiler: a.Compiler = None,
    objective: a.Objective = None,
    held_out: a.HeldOut = False,
    cflags: a.Cflags = None,
    args: a.Args = None,
    stdin: a.Stdin = None,
    function: a.Function = None,
    timeout: a.Timeout = None,
    store: a.Store = None,
    as_json: a.Json = False,
) -> None:
    """Show a program's features, the variance that PCA keeps, and its nearest programs."""
    description = api.describe(progress=Bars(), **a.given(context))
    if as_json:
        show_json(description.as_json())
    else:
        show(feature_table(description))
