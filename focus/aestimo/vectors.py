"""Logs as the rows of one matrix, in which a decision that never came up is 0."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from focus.errors import FocusError

MOST_INPUTS = 500
MOST_CELLS = 200_000_000


@dataclass(frozen=True, eq=False)
class Vectors:
    labels: Sequence[str]
    decisions: Sequence[str]
    values: NDArray[np.uint16]
    """A row for each label, and a column for each decision."""

    @classmethod
    def of(cls, label: str, log: Mapping[str, int]) -> Vectors:
        return cls([label], [*log], np.fromiter(log.values(), np.uint16, len(log))[np.newaxis])

    @classmethod
    def joined(cls, parts: Iterable[Vectors]) -> Vectors:
        """Each part's names are let go before the next is read."""
        columns: dict[str, int] = {}
        labels: list[str] = []
        blocks = []
        for part in parts:
            places = [columns.setdefault(name, len(columns)) for name in part.decisions]
            blocks.append((len(labels), np.array(places, np.int32), part.values))
            labels += part.labels
            require_size(len(labels), len(columns))
        values = np.zeros((len(labels), len(columns)), np.uint16)
        for start, where, block in blocks:
            values[start : start + len(block), where] = block
        return cls(labels, [*columns], values)

    def only(self, transformation: str) -> Vectors:
        kept = [name.startswith(f"{transformation} ") for name in self.decisions]
        names = [*compress(self.decisions, kept)]
        return Vectors(self.labels, names, self.values[:, np.array(kept, bool)])

    @property
    def disputed(self) -> int:
        """How many decisions are not the same in all logs."""
        return int((self.values.min(axis=0) != self.values.max(axis=0)).sum())


def require_size(inputs: int, decisions: int = 0) -> None:
    if inputs > MOST_INPUTS:
        raise FocusError(f"A study takes {MOST_INPUTS} inputs at most. Give it a sample of yours.")
    if inputs * decisions > MOST_CELLS:
        raise FocusError(
            f"A study takes {MOST_CELLS:,} inputs times decisions at most. Give it fewer inputs."
        )
