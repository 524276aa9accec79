"""`focus export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from focus.cli import arguments as a
lazy from focus.cli.terminal import show_json
lazy from focus.report import fragments

Recipe = Annotated[
    Path, typer.Argument(metavar="RECIPE", help="A recipe.json, or a search's --out folder.")
]
Format = Annotated[str, typer.Option(metavar="NAME", help="flags, make or cmake.")]
Compiler = Annotated[
    str | None, typer.Option(metavar="COMMAND", help="Your build's compiler, if not $CC or cc.")
]
Out = Annotated[Path | None, a.option("Output", "FILE", "Write it here, not to standard output.")]


def export(
    recipe: Recipe,
    format: Format = "flags",
    compiler: Compiler = None,
    out: Out = None,
    as_json: a.Json = False,
) -> None:
    """Give a recipe as flags, or as a Make or CMake fragment, for a build without focus."""
    exported = fragments.export(recipe, format, compiler, out)
    if as_json:
        show_json({"text": exported.text, "notes": exported.notes})
        return
    if out is None:
        print(exported.text, end="")
    for note in exported.notes:
        print(f"focus: {note}", file=sys.stderr)
