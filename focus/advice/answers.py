"""Turns a priority function's values into answers that LLVM can take, whatever the values are."""

import math
import struct
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, compress
from typing import Any

from focus.advice.decisions import ASKER, EVICT, INLINE, PRIORITY, Decision
from focus.errors import FocusError
from focus.priority.evaluator import Function
from focus.toolchains.channels import Answerer, tensors

_INTEGER, _FLOAT = struct.Struct("q").pack, struct.Struct("f").pack
_MIDDLE = 2.0**23
"""LLVM casts a priority to `unsigned`, and a float holds every whole number up to twice this."""
_RANKS_PER_E_FOLD = _MIDDLE / 64


class _Layout:
    """Where each feature's values are, among all those of a question."""

    def __init__(self, header: bytes) -> None:
        found = tensors(header)
        codes = "".join(f"{tensor.length}{tensor.code}" for tensor in found.values())
        self.unpack = struct.Struct(f"={codes}").unpack_from
        ends = accumulate(tensor.length for tensor in found.values())
        self._places = {
            name: range(end - tensor.length, end)
            for (name, tensor), end in zip(found.items(), ends, strict=True)
        }

    def places(self, name: str) -> range:
        if name not in self._places:
            raise FocusError(
                f"This LLVM doesn't send the feature {name}. "
                "Leave out --compiler, to build with focus's own."
            )
        return self._places[name]

    def reader(self, names: Sequence[str]) -> Callable[[Sequence[Any]], list[Any]]:
        """For features with one value each."""
        places = [self.places(name).start for name in names]
        return lambda values: [values[place] for place in places]


def answerer(decision: Decision, function: Function, header: bytes) -> Answerer:
    return _ANSWERERS[decision.prefix](function, _Layout(header))


def _inline(function: Function, layout: _Layout) -> Answerer:
    reals, booleans = layout.reader(INLINE.reals), layout.reader(INLINE.booleans)

    def answer(question: bytes) -> bytes:
        values = layout.unpack(question)
        return _INTEGER(int(function(reals(values), booleans(values))))

    return answer


def _priority(function: Function, layout: _Layout) -> Answerer:
    """Only the order counts, so values of any sign and size are squeezed into LLVM's range."""
    reals = layout.reader(PRIORITY.reals)

    def answer(question: bytes) -> bytes:
        rank = _RANKS_PER_E_FOLD * math.asinh(function(reals(layout.unpack(question)), ()))
        return _FLOAT(_MIDDLE + round(min(max(rank, -_MIDDLE), _MIDDLE)))

    return answer


def _evict(function: Function, layout: _Layout) -> Answerer:
    """Only a candidate that `mask` allows is ever chosen, since any other crashes LLVM."""
    mask = layout.places("mask")
    candidates = range(len(mask))
    is_asker = [place == candidates[-1] for place in candidates]

    def column(name: str) -> Callable[[Sequence[Any]], Sequence[Any]]:
        if name == ASKER:
            return lambda values: is_asker
        places = layout.places(name)
        part, repeats = slice(places.start, places.stop), len(mask) // len(places)
        return lambda values: tuple(values[part]) * repeats

    allowed = column("mask")
    reals, booleans = [*map(column, EVICT.reals)], [*map(column, EVICT.booleans)]

    def answer(question: bytes) -> bytes:
        values = layout.unpack(question)

        def rows(columns: Sequence[Callable[[Sequence[Any]], Sequence[Any]]]) -> Any:
            return compress(zip(*[each(values) for each in columns], strict=True), allowed(values))

        costs = map(function, rows(reals), rows(booleans))
        _, cheapest = min(zip(costs, compress(candidates, allowed(values)), strict=True))
        return _INTEGER(cheapest)

    return answer


_ANSWERERS: Mapping[str, Callable[[Function, _Layout], Answerer]] = {
    INLINE.prefix: _inline,
    PRIORITY.prefix: _priority,
    EVICT.prefix: _evict,
}
