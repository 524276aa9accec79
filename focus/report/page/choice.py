"""Finds the search that the user means."""

import os
from collections.abc import Sequence
from pathlib import Path

from focus.described.built_in import PLATFORMS
from focus.errors import FocusError
from focus.frontend.platform import HOST
from focus.program import Program, Settings, load
from focus.store.searches import Searches, StoredSearch

_LISTED = 30


def choose_search(
    searches: Searches, program: Sequence[Path], target: str | None
) -> tuple[StoredSearch, tuple[str, ...]]:
    """The latest search that fits, and what the user should know about the choice."""
    every = searches.ended()
    if not every:
        raise FocusError(f"No search has ended in {searches.path}. Run `focus search` first.")
    found = [search for search in every if target in (None, search.target)]
    notes: tuple[str, ...] = ()
    if program and found:
        found, notes = _of_program(found, program)
    if not found:
        of = f" of {' '.join(map(str, program))}" if program else ""
        on = f" on {target}" if target else ""
        raise FocusError(
            f"There is no search{of}{on} in {searches.path}. Run `focus search` first, or choose "
            f"from: {_listing(every)}."
        )
    return found[0], notes


def _of_program(
    searches: list[StoredSearch], paths: Sequence[Path]
) -> tuple[list[StoredSearch], tuple[str, ...]]:
    # A name comes first: the folder `fir` may well be what `focus search --out` filled.
    named = [search for search in searches if [Path(search.program)] == [*paths]]
    if named or (len(paths) == 1 and not os.path.lexists(paths[0])):
        return named, ()
    on = _as_loaded(paths, {search.target for search in searches})
    if same := [s for s in searches if s.target in on and s.digest == on[s.target].digest]:
        return same, ()
    names = {program.name for program in on.values()}
    note = (
        "The search was found by the program's name: it had other flags or inputs, or the sources "
        "have changed since."
    )
    return [search for search in searches if search.program in names], (note,)


def _as_loaded(paths: Sequence[Path], targets: set[str]) -> dict[str, Program]:
    """The program as each target reads it, since its headers may depend on the platform."""
    programs, failure = {}, None
    for target in sorted(targets):
        try:
            programs[target] = load(paths, Settings(), PLATFORMS.get(target, HOST))
        except FocusError as error:
            failure = error
    if not programs:
        raise FocusError(f"{failure}\nYou can also give the name that `focus search` showed.")
    return programs


def _listing(searches: list[StoredSearch]) -> str:
    targets: dict[str, set[str]] = {}
    for search in searches:
        targets.setdefault(search.program, set()).add(search.target)
    entries = [f"{name} ({', '.join(sorted(on))})" for name, on in targets.items()]
    more = f" and {len(entries) - _LISTED} more" if len(entries) > _LISTED else ""
    return ", ".join(entries[:_LISTED]) + more
