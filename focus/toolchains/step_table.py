"""Reads a toolchain's table of steps, which is TOML: `[kind]`, then one line for each step."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from focus.errors import FocusError
from focus.recipe import Space, Step

LARGE_LENGTH = 20
SMALL_LENGTH = 5


@dataclass(frozen=True)
class StepTable:
    steps: Mapping[str, Step]
    small: tuple[str, ...]
    """The steps of the small space."""

    def space(self, name: str) -> Space:
        if name == "large":
            return Space(tuple(self.steps), LARGE_LENGTH)
        if name == "small":
            return Space(tuple(step for step in self.small if step in self.steps), SMALL_LENGTH)
        raise FocusError(f"There is no space called {name!r}. Choose large or small.")


def read_steps(path: Path, platform: str, ordered_kinds: Collection[str] = ()) -> StepTable:
    """The steps for one platform.

    A step has `use` (its arguments) and `summary`, and may have `group`, `grows`, `slows` and
    `only` (a list of platforms). Steps of `ordered_kinds` add up when repeated; any other overrides
    itself.
    """
    kinds = tomllib.loads(path.read_text(encoding="utf-8"))
    small = tuple(kinds.pop("small"))
    steps = {
        name: Step(
            name=name,
            summary=row["summary"],
            arguments=tuple(row["use"].split()),
            kind=kind,
            group=row.get("group", "" if kind in ordered_kinds else name),
            grows=row.get("grows", False),
            slows=row.get("slows", False),
        )
        for kind, rows in kinds.items()
        for name, row in rows.items()
        if platform in row.get("only", [platform])
    }
    return StepTable(steps, small)
