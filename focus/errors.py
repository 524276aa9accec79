"""The exceptions that cross layers."""

from collections.abc import Mapping


class FocusError(Exception):
    """A wrong call, or a program that can't be tuned. The message gives cause and remedy."""


class Stopped(Exception):
    """Work was abandoned on request. It says nothing about the recipe, so it is never stored."""


def choose[Choice](kind: str, name: str, table: Mapping[str, Choice]) -> Choice:
    """The entry that the user named, or an error that lists the choices."""
    if name not in table:
        raise FocusError(f"There is no {kind} called {name!r}. Choose from: {', '.join(table)}.")
    return table[name]
