"""The states found so far, kept in the cache so that an enumeration resumes."""

from focus.folders import cached
from focus.recipe import Recipe

_END = " ."


class Notes:
    """A line for each recipe, with a break before and a stop after: a torn one spoils no other."""

    def __init__(self, key: str) -> None:
        folder = cached(f"states-found/{key}", lambda empty: (empty / "notes").touch())
        self._path = folder / "notes"
        lines = self._path.read_text(encoding="utf-8", errors="replace").splitlines()
        whole = (line.removesuffix(_END).split() for line in lines if line.endswith(_END))
        self.states = {tuple(recipe): state for state, *recipe in whole}

    def add(self, recipe: Recipe, state: str) -> None:
        self.states[recipe] = state
        with self._path.open("a", encoding="utf-8") as notes:
            notes.write(f"\n{' '.join((state, *recipe))}{_END}")
