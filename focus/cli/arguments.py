"""The arguments and options that commands share, so that each means the same in all of them.

An option that is not given is None, and its default is the Python function's.
"""

from pathlib import Path
from typing import Annotated, Any

import typer

from focus.errors import FocusError
lazy from focus.cli.dry_run import show_job_script


def option(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    """`panel` is the heading that `--help` shows it under."""
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


Program = Annotated[
    list[Path], typer.Argument(metavar="PROGRAM...", help="C files, a folder, or a focus.toml.")
]

Target = Annotated[
    str | None,
    option("Machine", "NAME", "Where it runs: au1500 (default), c6713, host, or a TOML file."),
]
Toolchain = Annotated[str | None, option("Machine", "NAME", "What builds it: llvm or gcc.")]
Compiler = Annotated[
    str | None, option("Machine", "COMMAND", "An installed GCC or clang to build with.")
]
Parameter = Annotated[
    list[str] | None,
    option("Machine", "NAME=N", "Set a simulator's timing, or choose the host's counter."),
]

Cflags = Annotated[str | None, option("Program", "TEXT", "Compiler and linker flags.")]
Args = Annotated[
    list[str] | None, option("Program", "TEXT", "One input's arguments. Repeat it for more.")
]
Stdin = Annotated[
    list[Path] | None, option("Program", "FILE", "One input's standard input. Repeat it for more.")
]
HeldBack = Annotated[
    list[int] | None, option("Program", "N", "Check input number N, but don't tune on it.")
]
Granularity = Annotated[
    str | None, option("Program", "NAME", "What recipes apply to: program, file or function.")
]
Function = Annotated[
    str | None, option("Program", "NAME", "Count only this function and its callees.")
]
Timeout = Annotated[float | None, option("Program", "SECONDS", "Limit one run (default 30).")]

Ignore = Annotated[list[str] | None, option("Check", "REGEX", "Don't compare matching lines.")]
Tolerance = Annotated[float | None, option("Check", "X", "Let real numbers differ by this much.")]
Check = Annotated[str | None, option("Check", "COMMAND", "Judge the output with this command.")]

Objective = Annotated[
    str | None,
    option("Search", "TEXT", "speed (default), size, energy, a mix, or 'speed,size<=+5%'."),
]
Model = Annotated[
    str | None,
    option("Search", "NAME", "auto (default), iid, markov, or none for a blind search."),
]
Searcher = Annotated[
    str | None,
    option("Search", "NAME", "random (default), ga, hill, anneal, greedy, pattern, gp, and more."),
]
Space = Annotated[str | None, option("Search", "NAME", "large (default) or small.")]
Length = Annotated[int | None, option("Search", "N", "Steps in a recipe, if not the space's.")]
Evals = Annotated[int | None, option("Search", "N", "The most evaluations to make (default 20).")]
Time = Annotated[float | None, option("Search", "SECONDS", "Limit the search of each program.")]
HeldOut = Annotated[
    bool, option("Search", None, "Hide the program and its variants from the model.", "--held-out")
]
Seed = Annotated[int | None, option("Search", "N", "For the random choices (default 0).")]
Jobs = Annotated[int | None, option("Search", "N", "Evaluations at a time (default: one a core).")]

Scheduler = Annotated[
    str | None, option("Cluster", "ADDRESS", "Evaluate on a running Dask cluster.")
]
Cluster = Annotated[str | None, option("Cluster", "NAME", "Start workers through pbs or slurm.")]
Interface = Annotated[
    str | None,
    option("Cluster", "NAME", "Listen for workers on this network (default: loopback)."),
]
Directive = Annotated[
    list[str] | None, option("Cluster", "TEXT", "Add a #PBS or #SBATCH line to each job.")
]
DryRun = Annotated[bool, option("Cluster", None, "Print the job script, and stop.", "--dry-run")]

Store = Annotated[
    Path | None, option("Output", "FILE", "The store, if not $FOCUS_STORE or your usual one.")
]
Json = Annotated[bool, option("Output", None, "Print one JSON object.", "--json")]


def given(context: typer.Context) -> dict[str, Any]:
    """What the user gave, as the Python function's keywords."""
    options = {name: value for name, value in context.params.items() if value not in (None, ())}
    as_json = options.pop("as_json", False)
    if options.pop("dry_run", False):
        show_job_script(options, as_json)
        raise typer.Exit
    if "parameter" in options:
        options["parameters"] = dict(map(_parameter, options.pop("parameter")))
    return options


def _parameter(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    try:
        return name, int(value)
    except ValueError:
        raise FocusError(f"--parameter takes NAME=N with a whole number, not {text!r}.") from None
