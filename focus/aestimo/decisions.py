"""A compiler's decisions, named so that the same one has the same name in every build."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

INLINE, UNROLL, VECTORISE = TRANSFORMATIONS = ("inline", "unroll", "vectorise")
LARGEST = 65_535
"""Of a quantity. It keeps vectors small, and sums of their products exact."""

type Log = dict[str, int]
"""1 for each yes, and the number for each quantity. A name starts with its transformation."""


class Call(NamedTuple):
    callee: str
    site: str


type Chain = tuple[Call, ...]
"""Inlined calls, the outermost first."""


def place(file: str, line: object, column: object) -> str:
    return f"{PurePath(file).name}:{line}:{column}"


def source_name(symbol: str) -> str:
    """A clone such as `foo.constprop.0` is numbered anew in each build."""
    return symbol.partition(".")[0]


class Logbook:
    """Takes one source's records, in the order in which the compiler wrote them."""

    def __init__(self) -> None:
        self._inlined: defaultdict[str, set[Chain]] = defaultdict(set)
        self._forced: set[str] = set()
        self._amounts: defaultdict[str, list[int]] = defaultdict(list)

    def inline(self, function: str, chain: Chain, symbol: str | None = None) -> None:
        """What has been inlined into the last callee, whose clone is `symbol`, comes along."""
        known = self._inlined[function]
        if not chain or chain in known:
            return
        self.inline(function, chain[:-1])
        callee = chain[-1].callee
        caller = chain[-2].callee if len(chain) > 1 else source_name(function)
        # GCC splits the tail off a function and may put it back, which reads as calling itself.
        body = self._inlined.get(symbol or callee, ()) if symbol or callee != caller else ()
        known |= {chain, *(chain + inner for inner in body)}

    def force(self, callee: str) -> None:
        """The source demands that it is inlined, so that is no decision."""
        self._forced.add(callee)

    def transform(self, kind: str, function: str, chain: Chain, at: str, amount: int = 1) -> None:
        self._amounts[_name(kind, function, chain, at)].append(min(amount, LARGEST))

    def entries(self) -> Iterator[tuple[str, int]]:
        for function, chains in self._inlined.items():
            for chain in chains:
                if chain[-1].callee not in self._forced:
                    yield _name(INLINE, function, chain), 1
        # Copies of one loop share a name. They are numbered by amount, whatever their order was.
        for name, amounts in self._amounts.items():
            for number, amount in enumerate(sorted(amounts, reverse=True), 1):
                yield name + f" #{number}" * (number > 1), amount


def _name(kind: str, function: str, chain: Chain, *last: str) -> str:
    functions = ".".join([source_name(function), *(call.callee for call in chain)])
    return f"{kind} {functions} at {' > '.join([*(call.site for call in chain), *last])}"
