"""The values that a file's integer expressions can have, anywhere in any run."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import NamedTuple

from focus.frontend.tree import Kind, Node, Symbol, Type
from focus.rewrites.flow import Flow, Holder

DEEPEST = 60
"""How many operators, assignments and calls are followed before giving up."""


class Range(NamedTuple):
    """Both ends are inclusive."""

    low: int
    high: int

    def within(self, other: Range) -> bool:
        return other.low <= self.low and self.high <= other.high


_ANY = Range(-(1 << 128), 1 << 128)
_TRUTHS = frozenset({"!", "&&", "||", "==", "!=", "<", "<=", ">", ">="})
_MONOTONIC: Mapping[str, Callable[[int, int], int]] = {
    "+": int.__add__,
    "-": int.__sub__,
    "*": int.__mul__,
}
type _Facts = Mapping[Symbol, Range]


def limits(type_: Type) -> Range:
    bits = 8 * type_.size
    if type_.basic in ("_Bool", "bool"):
        return Range(0, 1)
    if type_.basic.startswith("unsigned"):
        return Range(0, (1 << bits) - 1)
    if type_.basic in ("signed char", "short", "int", "long", "long long"):
        return Range(-(1 << bits - 1), (1 << bits - 1) - 1)
    return Range(-128, 255) if type_.basic == "char" else _ANY


def _converted(values: Range, type_: Type) -> Range:
    whole = limits(type_)
    kept = Range(0, 127) if type_.basic == "char" else whole
    return values if whole != _ANY and values.within(kept) else whole


def _joined(ranges: list[Range]) -> Range:
    return Range(min(each.low for each in ranges), max(each.high for each in ranges))


class Ranges:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._held: dict[Holder, Range] = {}

    def of(self, node: Node) -> Range:
        return self._of(node, {}, 0)

    def _of(self, node: Node, facts: _Facts, depth: int) -> Range:
        if depth > DEEPEST or limits(node.type) == _ANY or not node.type.is_plain:
            return limits(node.type)
        return _converted(self._exact(node, facts, depth + 1), node.type)

    def _exact(self, node: Node, facts: _Facts, depth: int) -> Range:
        """Before any wrapping around."""
        if node.value is not None:
            return Range(node.value, node.value)
        if node.symbol and node.symbol in facts:
            return facts[node.symbol]
        if holder := self._flow.holder(node):
            return self._of_holder(holder, depth)
        if node.operator in _TRUTHS:
            return Range(0, 1)
        if node.operator == "?:":
            return self._of_choice(node, facts, depth)
        if node.kind not in (Kind.CAST, Kind.UNARY, Kind.BINARY):
            return _ANY
        operands = [self._of(child, facts, depth) for child in node.children]
        if node.kind is Kind.BINARY:
            return _binary(node, *operands)
        if node.operator == "-":
            return Range(-operands[0].high, -operands[0].low)
        return operands[0] if node.kind is Kind.CAST else _ANY

    def _of_holder(self, holder: Holder, depth: int) -> Range:
        if holder not in self._held:
            self._held[holder] = _ANY  # For a value that depends on itself.
            # Whatever has static storage may still hold its first zero.
            found = [self._of(value, {}, depth) for value in holder.values]
            self._held[holder] = _joined([Range(0, 0), *found])
        return self._held[holder]

    def _of_choice(self, node: Node, facts: _Facts, depth: int) -> Range:
        """A clamp such as `x < 0 ? 0 : x` tells each branch something about its variable."""
        test, *branches = node.children
        cases = [facts, facts]
        if test.operator in ("<", "<=", ">", ">=") and self._flow.is_tested_alone(node):
            name, bound = test.children
            known = self._of(name, facts, depth)
            is_mixed = any(part.type.basic.startswith("unsigned") for part in test.children)
            if name.symbol and bound.value is not None and not is_mixed and known != _ANY:
                cut = bound.value + (test.operator in ("<=", ">"))
                parts = (
                    Range(known.low, min(known.high, cut - 1)),
                    Range(max(known.low, cut), known.high),
                )
                cases = [
                    {**facts, name.symbol: part} if part.low <= part.high else facts
                    for part in (parts if "<" in test.operator else parts[::-1])
                ]
        return _joined([self._of(*each, depth) for each in zip(branches, cases, strict=True)])


def _binary(node: Node, left: Range, right: Range) -> Range:
    op = node.operator
    if op in _MONOTONIC:
        corners = [_MONOTONIC[op](a, b) for a, b in product(left, right)]
        return Range(min(corners), max(corners))
    left, right = _converted(left, node.type), _converted(right, node.type)
    if op == "&" and (highs := [each.high for each in (left, right) if each.low >= 0]):
        return Range(0, min(highs))
    if op in ("|", "^") and min(left.low, right.low) >= 0:
        return Range(0, (1 << max(left.high, right.high).bit_length()) - 1)
    if op in ("<<", ">>") and right.within(Range(0, 63)):
        corners = [a << b if op == "<<" else a >> b for a, b in product(left, right)]
        return Range(min(corners), max(corners))
    if op == "/" and right.low > 0:
        return Range(-(max(-left.low, 0) // right.low), max(left.high, 0) // right.low)
    if op == "%" and right.low > 0:
        return Range(1 - right.high if left.low < 0 else 0, right.high - 1)
    return _ANY
