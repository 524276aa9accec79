"""What a study found. Inputs are counted from 1 wherever they are shown, as `--held-back` does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from focus.aestimo.choice import Choice, choose_inputs
from focus.aestimo.decisions import TRANSFORMATIONS
from focus.aestimo.metrics import Cut, Group, Metrics
from focus.aestimo.timing import Cell, Row
from focus.aestimo.vectors import Vectors
from focus.evaluation.ratio import Ratio


@dataclass(frozen=True)
class Comparison:
    """What the logs say. Its members are rows of `vectors`."""

    vectors: Vectors
    metrics: Metrics
    choice: Choice
    cuts: Sequence[Cut]
    groups: Sequence[Group]

    @classmethod
    def of(cls, vectors: Vectors, within: float | None = None) -> Comparison:
        metrics = Metrics.of(vectors.values)
        choice = choose_inputs(metrics, within)
        return cls(vectors, metrics, choice, *metrics.cuts(choice.within))

    @cached_property
    def transformations(self) -> dict[str, tuple[int, int]]:
        """For each, how many decisions there are, and how many of those the logs differ in."""
        parts = ((name, self.vectors.only(name)) for name in TRANSFORMATIONS)
        return {name: (len(p.decisions), p.disputed) for name, p in parts if p.decisions}


@dataclass(frozen=True)
class Experiment:
    """How the logs were made, and what the builds measured."""

    program: str
    compiler: str
    level: str
    binaries: Sequence[str]
    """A digest for each row."""
    speedups: Sequence[Row]
    """For each training input. Empty if nothing was timed."""
    together: Row | None
    """For the build that the representatives train together, if there are several."""
    search: str
    """The command that tunes on the representatives and checks on all."""
    builds: int
    runs: int


@dataclass(frozen=True)
class Study:
    labels: Sequence[str]
    """Of every input, in the order given."""
    comparison: Comparison
    only: str | None = None
    failures: Mapping[int, str] = field(default_factory=dict)
    """Why an input has no log, by its place in `labels`."""
    experiment: Experiment | None = None
    """None for logs that the user brought."""
    notes: Sequence[str] = ()

    @cached_property
    def numbers(self) -> list[int]:
        """The input of each row."""
        return [at + 1 for at in range(len(self.labels)) if at not in self.failures]

    def numbered(self, rows: Sequence[int]) -> list[int]:
        return [self.numbers[row] for row in rows]

    def as_json(self) -> dict[str, Any]:
        """Lists are in the order of the inputs, with null for one that failed."""
        found, choice = self.comparison, self.comparison.choice
        chosen = self.numbered([*choice.representatives])
        return {
            "inputs": [*self.labels],
            "only": self.only,
            "decisions": len(found.vectors.decisions),
            "disputed": found.vectors.disputed,
            "transformations": {
                name: {"decisions": count, "disputed": disputed}
                for name, (count, disputed) in found.transformations.items()
            },
            "difference": self._square(found.metrics.difference.tolist()),
            "alignment": self._padded(found.metrics.whole.alignment),
            "cuts": [{"high": self._group(c.high), "low": self._group(c.low)} for c in found.cuts],
            "groups": [self.numbered(group.members) for group in found.groups],
            "within": choice.within,
            "representatives": chosen,
            "represented": [*map(self.numbered, choice.representatives.values())],
            "fewest": choice.fewest,
            "outliers": self.numbered(choice.outliers),
            "held_back": [number for number in self.numbers if number not in chosen],
            "failures": [{"input": at + 1, "cause": why} for at, why in self.failures.items()],
            "notes": [*self.notes],
            **(self._experiment(self.experiment) if self.experiment else {}),
        }

    def _experiment(self, made: Experiment) -> dict[str, Any]:
        cells = [[*map(_cell, row)] for row in made.speedups]
        plain = ("program", "compiler", "level", "search", "builds", "runs")
        return {
            **{name: getattr(made, name) for name in plain},
            "binaries": self._padded(made.binaries),
            "speedup": self._square(cells) if cells else None,
            "together": made.together and self._padded([*map(_cell, made.together)]),
        }

    def _group(self, group: Group) -> dict[str, Any]:
        return {
            "inputs": self.numbered(group.members),
            "alignment": [*group.alignment],
            "mean_difference": group.mean_difference,
            "largest_difference": group.largest_difference,
        }

    def _padded[T](self, values: Sequence[T]) -> list[T | None]:
        rest = iter(values)
        return [None if at in self.failures else next(rest) for at in range(len(self.labels))]

    def _square[T](self, rows: Sequence[Sequence[T]]) -> list[list[T | None]]:
        empty: list[T | None] = [None] * len(self.labels)
        return [self._padded(row) if row else empty for row in self._padded(rows)]


def _cell(cell: Cell | None) -> dict[str, Any] | None:
    if isinstance(cell, Ratio):
        return {"value": cell.value, "interval": cell.interval and [*cell.interval]}
    return None if cell is None else {"failure": cell}
