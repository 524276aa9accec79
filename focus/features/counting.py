"""Recognises counted loops: their iterator, bounds, stride and trip count."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from focus.frontend.tree import Category, Kind, Node, Symbol

type Writes = Mapping[Symbol, Sequence[Node]]
"""For each variable, the nodes that give it a value."""

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}


@dataclass(frozen=True)
class Counting:
    """How a loop counts. A number is None unless it is a constant."""

    iterator: Symbol | None = None
    start: int | None = None
    limit: int | None = None
    stride: int | None = None
    trips: int | None = None


def written_variable(node: Node) -> Symbol | None:
    if node.kind is Kind.ASSIGN or node.kind is Kind.INCREMENT:
        return node.children[0].symbol
    return node.symbol if node.kind is Kind.DECLARATION and node.children else None


def step_of(write: Node) -> tuple[int, Node | None] | None:
    """If the write adds to its variable or subtracts from it, the sign and the amount.

    The amount is None for `++` and `--`.
    """
    match write:
        case Node(Kind.INCREMENT, operator):
            return (1 if "+" in operator else -1), None
        case Node(Kind.ASSIGN, "+=" | "-=" as operator, (_, amount)):
            return (1 if "+" in operator else -1), amount
        case Node(Kind.ASSIGN, "=", (target, Node(Kind.BINARY, "+" | "-" as sign, (left, right)))):
            if target.symbol and left.symbol is target.symbol:
                return (1 if sign == "+" else -1), right
            if target.symbol and right.symbol is target.symbol and sign == "+":
                return 1, left
    return None


def count(loop: Node, before: Node | None, writes: Writes, known: Mapping[Symbol, int]) -> Counting:
    """`before` is the previous statement, and `known` holds the parameters with constant values."""
    first, condition, _, _ = loop.children
    for counter, comparison, bound in _readings(condition):
        iterator = counter.symbol or written_variable(counter)
        if iterator is None or len(writes.get(iterator, ())) != 1:
            continue
        step = step_of(writes[iterator][0])
        if step is None or iterator.type.category is Category.FLOAT:
            continue
        sign, amount = step
        size = 1 if amount is None else _value(amount, known)
        stride = None if size is None else sign * size
        start = _start(iterator, [first, before] if before else [first], known)
        limit = 0 if bound is None else _value(bound, known)
        trips = None
        if start is not None and limit is not None and stride:
            # `while (--n)` steps before its first test, and `do` runs once before that test.
            early = stride if counter.operator in ("++x", "--x") else 0
            trips = _trips(start + early, comparison, limit, stride)
            if trips is not None and loop.operator == "do":
                trips = trips + 1 if counter.kind is Kind.INCREMENT else max(trips, 1)
        return Counting(iterator, start, limit, stride, trips)
    return Counting()


def _readings(condition: Node) -> list[tuple[Node, str, Node | None]]:
    """The ways to read a condition as counter, comparison and bound. No bound means zero."""
    if condition.kind is Kind.BINARY and condition.operator in _MIRRORED:
        left, right = condition.children
        return [(left, condition.operator, right), (right, _MIRRORED[condition.operator], left)]
    return [(condition, "!=", None)]


def _value(node: Node, known: Mapping[Symbol, int]) -> int | None:
    match node:
        case Node(Kind.NAME, symbol=Symbol() as symbol):
            return known.get(symbol)
        case Node(
            Kind.BINARY, "+" | "-", (Node(symbol=Symbol() as symbol), Node(value=int(offset)))
        ) if symbol in known:
            return known[symbol] + (offset if node.operator == "+" else -offset)
    return node.value


def _start(iterator: Symbol, places: Iterable[Node], known: Mapping[Symbol, int]) -> int | None:
    """The constant that the first of these statements to set the iterator gives it."""
    for place in places:
        if place.kind in (Kind.LOOP, Kind.IF, Kind.SWITCH):
            continue
        for node in reversed(list(place.walk())):
            if written_variable(node) is iterator:
                return _value(node.children[-1], known) if node.operator in ("", "=") else None
    return known.get(iterator)


def _trips(start: int, comparison: str, limit: int, stride: int) -> int | None:
    if comparison == "!=":
        trips, remainder = divmod(limit - start, stride)
        return trips if trips >= 0 and not remainder else None
    if (stride > 0) != comparison.startswith("<"):
        return None
    distance = (limit - start if stride > 0 else start - limit) + comparison.endswith("=")
    return max(0, -(-distance // abs(stride)))
