"""Turns a priority function's values into answers that LLVM can take, whatever the values are."""

import math
import struct
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, compress, repeat
from typing import Any

from focus.advice.decisions import ASKER, EVICT, INLINE, PRIORITY, Decision
from focus.errors import FocusError
from focus.priority.evaluator import as_function
from focus.priority.expression import Expression, Kind, apply, argument
from focus.toolchains.channels import Answerer, tensors

_INTEGER, _FLOAT = struct.Struct("q").pack, struct.Struct("f").pack
_MIDDLE = 2.0**23
"""LLVM casts a priority to `unsigned`, and a float holds every whole number up to twice this."""
_RANKS_PER_E_FOLD = _MIDDLE / 64

type _Reader = Callable[[bytes], Sequence[Any]]
"""From a question to one feature's values."""


class _Reading:
    """A function, and the way to its features.

    A build may ask thousands of questions, so only the features that it uses are read. They make
    one row, which serves as both its real and its Boolean arguments.
    """

    def __init__(self, decision: Decision, expression: Expression, header: bytes) -> None:
        self._tensors = tensors(header)
        offsets = accumulate((each.size for each in self._tensors.values()), initial=0)
        self._offsets = dict(zip(self._tensors, offsets, strict=False))
        places: dict[str, int] = {}

        def renumbered(node: Expression) -> Expression:
            if node.opcode in ("darg", "barg"):
                names = decision.reals if node.kind is Kind.REAL else decision.booleans
                return argument(places.setdefault(names[int(node.value)], len(places)), node.kind)
            return apply(node.opcode, *map(renumbered, node.operands)) if node.operands else node

        self.function = as_function(renumbered(expression))
        self.features = [*places]

    def reader(self, name: str, candidates: int = 1) -> _Reader:
        """A feature that the candidates share is repeated for each."""
        if name not in self._tensors:
            raise FocusError(
                f"This LLVM doesn't send the feature {name}. "
                "Leave out --compiler, to build with focus's own."
            )
        (code, length), offset = self._tensors[name], self._offsets[name]
        unpack, repeats = struct.Struct(f"={length}{code}").unpack_from, candidates // length or 1
        return lambda question: unpack(question, offset) * repeats

    def length(self, name: str) -> int:
        return self._tensors[name].length

    def single(self) -> Callable[[bytes], float]:
        """The function's value, for questions about one candidate."""
        function, readers = self.function, [*map(self.reader, self.features)]
        return lambda question: function(row := [read(question)[0] for read in readers], row)


def answerer(decision: Decision, expression: Expression, header: bytes) -> Answerer:
    return _ANSWERERS[decision](_Reading(decision, expression, header))


def _inline(reading: _Reading) -> Answerer:
    value = reading.single()
    return lambda question: _INTEGER(int(value(question)))


def _priority(reading: _Reading) -> Answerer:
    """Only the order counts, so values of any sign and size are squeezed into LLVM's range."""
    value = reading.single()

    def answer(question: bytes) -> bytes:
        rank = _RANKS_PER_E_FOLD * math.asinh(value(question))
        return _FLOAT(_MIDDLE + round(min(max(rank, -_MIDDLE), _MIDDLE)))

    return answer


def _evict(reading: _Reading) -> Answerer:
    """Only a candidate that `mask` allows is ever chosen, since any other crashes LLVM."""
    mask, count = reading.reader("mask"), reading.length("mask")
    is_asker = [*repeat(False, count - 1), True]
    readers: list[_Reader] = [
        (lambda _: is_asker) if name == ASKER else reading.reader(name, count)
        for name in reading.features
    ]

    def answer(question: bytes) -> bytes:
        # A row ends with the candidate's number.
        columns = [*(read(question) for read in readers), range(count)]
        rows = [*compress(zip(*columns, strict=True), mask(question))]
        costs = [*map(reading.function, rows, rows, strict=True)]
        return _INTEGER(rows[costs.index(min(costs))][-1])

    return answer


_ANSWERERS: Mapping[Decision, Callable[[_Reading], Answerer]] = {
    INLINE: _inline,
    PRIORITY: _priority,
    EVICT: _evict,
}
