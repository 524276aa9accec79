"""`focus store`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
lazy from rich.table import Table
lazy from rich.text import Text

from focus.cli import arguments as a
lazy from focus.cli.terminal import Bars, show, show_json
lazy from focus.report.page.text import legible
lazy from focus.store.commands import (
    export_store,
    import_store,
    list_store,
    merge_store,
    prune_store,
)
lazy from focus.store.inventory import Holding, Inventory
lazy from focus.store.pooling import Pooled

app = typer.Typer(no_args_is_help=True, help="List, share and prune the stored evaluations.")


def _selecting(text: str, *names: str, metavar: str | None = None) -> Any:
    return a.option("Selection", metavar, text, *names)


Programs = Annotated[
    list[str] | None,
    typer.Argument(metavar="[PROGRAM...]", help="Programs' names, or patterns such as 'fir*'."),
]
Target = Annotated[str | None, _selecting("Only on this target.", metavar="NAME")]
Toolchain = Annotated[str | None, _selecting("Only with this toolchain.", metavar="NAME")]
Imported = Annotated[
    bool | None, _selecting("Only what was imported, or measured here.", "--imported/--own")
]
OlderThan = Annotated[
    float | None, _selecting("Only if not searched or imported for so long.", metavar="DAYS")
]
Superseded = Annotated[
    bool, _selecting("Only if the program has changed and been searched since.", "--superseded")
]


@app.command("list")
def list_subjects(
    context: typer.Context,
    programs: Programs = None,
    target: Target = None,
    toolchain: Toolchain = None,
    imported: Imported = None,
    older_than: OlderThan = None,
    superseded: Superseded = False,
    store: a.Store = None,
    as_json: a.Json = False,
) -> None:
    """Show each subject (a program under one toolchain, target and baseline) in the store."""
    found = list_store(*programs or (), **_keywords(context))
    _show(found, as_json, f"{found.store} has {_amount(found)}.", found.holdings)


@app.command()
def export(
    context: typer.Context,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="NAME.jsonl.gz to share, or NAME.csv for a table.")
    ],
    programs: Programs = None,
    target: Target = None,
    toolchain: Toolchain = None,
    imported: Imported = None,
    older_than: OlderThan = None,
    superseded: Superseded = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
    store: a.Store = None,
    as_json: a.Json = False,
) -> None:
    """Write evaluations as an archive for others to import, or as a table."""
    done = export_store(*programs or (), **_keywords(context))
    _show(done, as_json, f"Wrote {_amounts(done.evaluations, done.subjects)} to {done.out}.")


@app.command("import")
def import_archives(
    archives: Annotated[
        list[Path], typer.Argument(metavar="ARCHIVE...", help="Exported files, or folders of them.")
    ],
    store: a.Store = None,
    as_json: a.Json = False,
) -> None:
    """Add archives to the store. Models learn from them, and no search recalls them."""
    _show_pooled(import_store(*archives, store=store, progress=Bars()), as_json)


@app.command()
def merge(
    others: Annotated[list[Path], typer.Argument(metavar="STORE...", help="Other stores.")],
    store: a.Store = None,
    as_json: a.Json = False,
) -> None:
    """Add other stores to the store, as if they had been exported and imported."""
    _show_pooled(merge_store(*others, store=store, progress=Bars()), as_json)


@app.command()
def prune(
    context: typer.Context,
    programs: Programs = None,
    target: Target = None,
    toolchain: Toolchain = None,
    imported: Imported = None,
    older_than: OlderThan = None,
    superseded: Superseded = False,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Even if a search is running, or can go on.")
    ] = False,
    compact: Annotated[
        bool, typer.Option("--compact", help="Then shrink the file. Searches wait meanwhile.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Remove it. This can't be undone.")] = False,
    store: a.Store = None,
    as_json: a.Json = False,
) -> None:
    """Show what would be removed from the store, and with --yes remove it."""
    pruned = prune_store(*programs or (), **_keywords(context))
    if pruned.removed:
        line = f"Removed {_amount(pruned)} from {pruned.store}."
    else:
        line = f"Nothing has changed. --yes would remove {_amount(pruned)} from {pruned.store}."
    if pruned.spared:
        names = ", ".join(dict.fromkeys(holding.subject.program for holding in pruned.spared))
        line += f"\nSpared for their unfinished searches, unless you add --unfinished: {names}."
    _show(pruned, as_json, line, pruned.holdings)


def _keywords(context: typer.Context) -> dict[str, Any]:
    return {name: value for name, value in a.given(context).items() if name != "programs"}


def _show_pooled(pooled: Pooled, as_json: bool) -> None:
    added = _amounts(pooled.added, pooled.subjects)
    _show(pooled, as_json, f"Added {added} to {pooled.store}. It had {pooled.known:,} already.")


def _show(result: Any, as_json: bool, text: str, holdings: Sequence[Holding] = ()) -> None:
    if as_json:
        show_json(result.as_json())
        return
    if holdings:
        table = Table("Program", "Target", "Compiler", "Goal", box=None, pad_edge=False)
        table.add_column("Evaluations", justify="right")
        table.add_column("Last used")
        table.add_column("Notes")
        for holding in holdings:
            table.add_row(*(Text(legible(cell), overflow="fold") for cell in _cells(holding)))
        show(table)
    for line in text.split("\n"):
        show(Text(legible(line)))


def _cells(holding: Holding) -> list[str]:
    subject = holding.subject
    notes = {
        "imported": subject.imported,
        "unfinished": holding.unfinished,
        "superseded": holding.superseded,
    }
    return [
        *(subject.program, subject.target, subject.compiler or subject.toolchain, subject.goal),
        f"{holding.evaluations:,}",
        (holding.last_used or "").partition("T")[0],
        ", ".join(note for note, holds in notes.items() if holds),
    ]


def _amount(inventory: Inventory) -> str:
    return _amounts(inventory.evaluations, len(inventory.holdings))


def _amounts(evaluations: int, subjects: int) -> str:
    return (
        f"{evaluations:,} evaluation{'s' * (evaluations != 1)} "
        f"of {subjects:,} subject{'s' * (subjects != 1)}"
    )
