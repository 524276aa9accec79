"""`focus toolchain`."""

import os
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import typer
lazy from rich.table import Table
lazy from rich.text import Text

from focus.cli import arguments as a
from focus.errors import FocusError
lazy from focus.cli.terminal import Bars, show, show_json
lazy from focus.frontend.platform import AU1500, C6713, HOST
lazy from focus.toolchains import OFFERED, open_toolchain, tic6x

app = typer.Typer(no_args_is_help=True, help="List the compilers, and install the C6713's.")


@dataclass(frozen=True)
class Standing:
    """Whether one toolchain can build for one target."""

    target: str
    toolchain: str
    compiler: str | None = None
    lacks: str | None = None
    """What is missing, and the remedy."""


@app.command()
def install(
    target: Annotated[str, typer.Argument(metavar="TARGET", help="c6713.")],
    sources: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Upstream tarballs, in place of Debian's packages."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Compilers at a time (default: one a core)."),
    ] = None,
) -> None:
    """Build a target's compiler into the cache. If interrupted, it resumes."""
    if target != "c6713":
        raise FocusError(
            f"Only c6713 has a compiler to install, not {target!r}. "
            "`focus toolchain list` shows what each target lacks."
        )
    bars = Bars()
    with ExitStack() as stage:

        def begin(title: str) -> None:
            stage.close()
            stage.enter_context(bars.stage(title))

        tic6x.install(sources, jobs or len(os.sched_getaffinity(0)), begin)
    print(f"The C6713's compiler is installed: {tic6x.compiler().command}")


@app.command("list")
def list_toolchains(as_json: a.Json = False) -> None:
    """Show each target's compilers, and what is missing."""
    found = [_standing(target, name) for target, names in OFFERED.items() for name in names]
    if as_json:
        show_json({"toolchains": [*map(asdict, found)]})
        return
    table = Table("Target", "Toolchain", "State", box=None, pad_edge=False)
    for row in found:
        table.add_row(row.target, row.toolchain, Text(row.lacks or f"Ready: {row.compiler}"))
    show(table)


def _standing(target: str, toolchain: str) -> Standing:
    platform = next(platform for platform in (AU1500, C6713, HOST) if platform.name == target)
    try:
        return Standing(target, toolchain, compiler=open_toolchain(toolchain, platform).compiler)
    except FocusError as error:
        lacks = str(error)
    if platform is C6713 and not tic6x.installed() and (missing := tic6x.missing_prerequisites()):
        lacks += f" First, on Debian or Ubuntu: sudo apt-get install {' '.join(missing)}"
    return Standing(target, toolchain, lacks=lacks)
