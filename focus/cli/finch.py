"""`focus finch`, `focus fanalyzer` and `focus libfinch`. The manual's options keep one dash."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from focus.cli import arguments as a
lazy from focus.cli.terminal import Bars, show, show_json
lazy from focus.finch import checks, harness, summaries
lazy from focus.finch.analyzer import analyze
lazy from focus.finch.library import build_libfinch

SETTINGS = {"help_option_names": ["-help", "--help"]}
"""The `context_settings` of these commands."""


def _manual(name: str, metavar: str | None, text: str) -> Any:
    return a.option("From the Finch manual", metavar, text, f"-{name}", f"--{name}")


def _number(name: str, text: str, default: int) -> Any:
    return _manual(name, "N", f"{text} (default {default}).")


Spec = Annotated[Path, typer.Argument(metavar="SPEC", help="The benchmark specification.")]
Classifier = Annotated[bool | None, _manual("classifier", None, "Evolve a Boolean function.")]
Dsssize = Annotated[int | None, _number("dsssize", "Benchmarks in a generation, give or take 1", 6)]
Elitist = Annotated[int | None, _number("elitist", "How many of the best are sure to survive", 1)]
Initial = Annotated[
    Path | None, _manual("initial", "FILE", "Start from a state file, or expressions.")
]
Gens = Annotated[int | None, _number("gens", "Generations", 100)]
Gensize = Annotated[int | None, _number("gensize", "The most nodes in an expression", 180)]
Height = Annotated[int | None, _number("height", "The first generation's greatest height", 3)]
Mutate = Annotated[int | None, _number("mutate", "Percentage mutated in a generation", 8)]
Mortality = Annotated[int | None, _number("mortality", "Percentage replaced by crossover", 22)]
Popsize = Annotated[int | None, _number("popsize", "Expressions in the population", 400)]
Quantize = Annotated[
    int | None, _manual("quantize", "N", "Count all fitnesses, to N digits, in _fitnesses.")
]
Savepop = Annotated[str | None, _manual("savepop", "BASE", "Also save generation X as BASEX.")]
Seed = Annotated[int | None, _number("seed", "For the random choices", 42)]
Sunset = Annotated[int | None, _number("sunset", "Generations that a former best survives", 1)]
Tournament = Annotated[int | None, _number("tournament", "Expressions in a tournament", 7)]
Usepbs = Annotated[bool | None, _manual("usepbs", None, "Evaluate through PBS: --cluster pbs.")]

Preflight = Annotated[
    bool,
    typer.Option(
        "--preflight", help="Only check that the function matters, and measure the noise."
    ),
]
KeepGoing = Annotated[
    bool | None, typer.Option("--keep-going", help="Rank a failing function last, and don't halt.")
]
Names = Annotated[
    str | None, typer.Option(metavar="A,B,...", help="The arguments' names, in the call's order.")
]
Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Limit one command (default 3600).")
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write best.l and the state files here.")
]

Expr = Annotated[Path, _manual("expr", "FILE", "The priority function, such as best.l.")]
Benches = Annotated[Path, _manual("benches", "SPEC", "The benchmark specification.")]
Srate = Annotated[int | None, _number("srate", "Percentage of calls sampled", 100)]
Dotfname = Annotated[
    Path | None, _manual("dotfname", "FILE", "The graph (default: best.dot for best.l).")
]


def finch(
    context: typer.Context,
    spec: Spec,
    classifier: Classifier = None,
    dsssize: Dsssize = None,
    elitist: Elitist = None,
    initial: Initial = None,
    gens: Gens = None,
    gensize: Gensize = None,
    height: Height = None,
    mutate: Mutate = None,
    mortality: Mortality = None,
    popsize: Popsize = None,
    quantize: Quantize = None,
    savepop: Savepop = None,
    seed: Seed = None,
    sunset: Sunset = None,
    tournament: Tournament = None,
    usepbs: Usepbs = None,
    preflight: Preflight = False,
    keep_going: KeepGoing = None,
    names: Names = None,
    timeout: Timeout = None,
    out: Out = None,
    jobs: a.Jobs = None,
    scheduler: a.Scheduler = None,
    cluster: a.Cluster = None,
    interface: a.Interface = None,
    directive: a.Directive = None,
    dry_run: a.DryRun = False,
    store: a.Store = None,
    as_json: a.Json = False,
) -> None:
    """Evolve a priority function in any compiler that is linked with libfinch."""
    if usepbs and not cluster:
        context.params["cluster"] = "pbs"  # For --dry-run.
    options = a.given(context)
    if options.pop("preflight"):
        for unused in ("initial", "names", "out"):
            options.pop(unused, None)
        found = checks.preflight(progress=Bars(), **options)
        if as_json:
            show_json({"benchmarks": [check.as_json() for check in found]})
        else:
            show(summaries.of_checks(found))
        return
    evolved = harness.evolve(progress=Bars(), say=_say, **options)
    if as_json:
        show_json(evolved.as_json())
    else:
        show(summaries.of_evolution(evolved))
    if evolved.interrupted:
        raise KeyboardInterrupt


def _say(line: str) -> None:
    print(line, file=sys.stderr)


def fanalyzer(
    context: typer.Context,
    expr: Expr,
    benches: Benches,
    srate: Srate = None,
    dotfname: Dotfname = None,
    names: Names = None,
    timeout: Timeout = None,
    jobs: a.Jobs = None,
    as_json: a.Json = False,
) -> None:
    """Draw a priority function, with its most important parts darkest."""
    analysis = analyze(progress=Bars(), **a.given(context))
    if as_json:
        show_json(analysis.as_json())
    else:
        show(summaries.of_analysis(analysis))


def libfinch(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets include/ and lib/.")] = Path(),
    compiler: a.Compiler = None,
    as_json: a.Json = False,
) -> None:
    """Build the library that lets your compiler use an evolved priority function."""
    library = build_libfinch(out, compiler)
    if as_json:
        show_json({"header": str(library.header), "archive": str(library.archive)})
    else:
        print(f"Include {library.header}, and link with {library.archive}.")
