"""Aestimo's difference and alignment, and the cuts that they guide."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

_COLUMNS_AT_ONCE = 8192


@dataclass(frozen=True)
class Group:
    """Some of the inputs, with the metrics as they are among these alone."""

    members: tuple[int, ...]
    alignment: tuple[float, ...]
    mean_difference: float
    largest_difference: int


@dataclass(frozen=True)
class Cut:
    high: Group
    """Those that were better aligned before the cut."""
    low: Group


@dataclass(frozen=True, eq=False)
class Metrics:
    """Both metrics, for any of the inputs, follow from the vectors' products and sums."""

    products: NDArray[np.int64]
    sums: NDArray[np.int64]

    @classmethod
    def of(cls, values: NDArray[np.uint16]) -> Metrics:
        products = np.zeros((len(values), len(values)), np.int64)
        for start in range(0, values.shape[1], _COLUMNS_AT_ONCE):
            # Only floats are multiplied quickly. A block's sums stay under 2**53, so are exact.
            block = values[:, start : start + _COLUMNS_AT_ONCE].astype(np.float64)
            products += (block @ block.T).astype(np.int64)
        return cls(products, values.sum(axis=1, dtype=np.int64))

    @cached_property
    def difference(self) -> NDArray[np.int64]:
        """|a - b|² for each pair."""
        squares = self.products.diagonal()
        return np.asarray(np.add.outer(squares, squares) - 2 * self.products)

    @cached_property
    def whole(self) -> Group:
        return self.group(range(len(self.sums)))

    def group(self, members: Sequence[int]) -> Group:
        """An alignment is T·v / |T|₁, where T is the sum of the members' vectors."""
        among, pairs = np.ix_(members, members), len(members) * (len(members) - 1)
        length = int(self.sums[[*members]].sum())
        alignment = self.products[among].sum(axis=1) / (length or 1)
        difference = self.difference[among]
        mean = float(difference.sum(dtype=np.float64)) / (pairs or 1)
        return Group(tuple(members), tuple(alignment.tolist()), mean, int(difference.max()))

    def cuts(self, within: float) -> tuple[list[Cut], list[Group]]:
        """Cut until no two in a group differ by more than `within`. Also gives the last groups."""
        cuts, groups, waiting = [], [], deque([self.whole])
        while waiting:
            group = waiting.popleft()
            if group.largest_difference <= within:
                groups.append(group)
            else:
                cuts.append(cut := self.cut(group))
                waiting += cut.high, cut.low
        return cuts, sorted(groups, key=lambda group: group.members)

    def cut(self, group: Group) -> Cut:
        """At the alignment that leaves the two sides' vectors closest to their own means."""
        members, alignment = np.array(group.members), np.array(group.alignment)
        # Two kinds of input can be equally aligned. Then the leader's kind comes first.
        from_leader = self.difference[members[alignment.argmax()], members]
        order = members[np.lexsort((from_leader, -alignment))]
        difference = self.difference[np.ix_(order, order)]
        spread = _spreads(difference)[:-1] + _spreads(difference[::-1, ::-1])[-2::-1]
        high, low = np.split(order, [spread.argmin() + 1])
        return Cut(self.group(sorted(high.tolist())), self.group(sorted(low.tolist())))


def _spreads(difference: NDArray[np.int64]) -> NDArray[np.float64]:
    """For the first 1, 2, ... vectors, the sum of their squared distances from their mean."""
    sums = np.tril(difference).sum(axis=1, dtype=np.float64).cumsum()
    return np.asarray(sums / np.arange(1, len(sums) + 1))
