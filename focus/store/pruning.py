"""Removes subjects from a store, while searches may be using it."""

from dataclasses import dataclass

from focus.store.database import Store
from focus.store.inventory import Holding, Inventory


@dataclass(frozen=True)
class Pruned(Inventory):
    """Its `holdings` are those that were removed, or would be."""

    removed: bool
    spared: tuple[Holding, ...]
    """Selected too, but with an unfinished search."""

    def as_json(self) -> dict[str, object]:
        spared = [holding.as_json() for holding in self.spared]
        return super().as_json() | {"removed": self.removed, "spared": spared}


def prune(store: Store, selected: Inventory, *, yes: bool, unfinished: bool) -> Pruned:
    gone, spared = list[Holding](), list[Holding]()
    for holding in selected.holdings:
        goes = unfinished or not holding.unfinished
        if goes and yes:
            goes = _remove(store, holding.subject.key, unfinished=unfinished)
        (gone if goes else spared).append(holding)
    return Pruned(store.path, tuple(gone), removed=yes, spared=tuple(spared))


def _remove(store: Store, key: str, *, unfinished: bool) -> bool:
    """Whether it went. A search of it may have begun since it was selected."""
    its = "subject = (SELECT id FROM subjects WHERE key = ?)"
    with store.writing() as connection:
        query = f"SELECT count(horizon) FROM searches WHERE {its}"
        (in_use,) = connection.execute(query, (key,)).fetchone()
        if in_use and not unfinished:
            return False
        connection.execute(f"DELETE FROM evaluations WHERE {its}", (key,))
        connection.execute(f"DELETE FROM searches WHERE {its} AND horizon IS NULL", (key,))
        # A search that is running keeps its rows, so that what it finds from now on is stored.
        connection.execute(f"UPDATE searches SET summary = NULL WHERE {its}", (key,))
        if not in_use:
            connection.execute("DELETE FROM subjects WHERE key = ?", (key,))
    return True
