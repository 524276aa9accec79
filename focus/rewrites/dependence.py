"""Whether two accesses in a loop can touch the same memory, in iterations of a given order.

Subscripts and bounds that are affine are tested exactly, with isl. Any other adds no constraint,
so the answer errs towards a dependence. As in C, each subscript must lie within its own dimension.
"""

from collections.abc import Iterator
from functools import lru_cache

lazy import islpy

from focus.rewrites.accesses import Access, accesses, is_steady, reads_of
from focus.rewrites.expressions import Expr
from focus.rewrites.linear import Linear, linear
from focus.rewrites.overlap import Overlap
from focus.rewrites.refusal import Refusal, require
from focus.rewrites.statements import Loop


def meets(loop: Loop, first: Access, second: Access, order: str, overlap: Overlap) -> bool:
    """`order` has a character for `loop`, then for loops within it that hold both accesses.

    It is `<` where the first access is in the earlier iteration, `>`, `=`, or `*` for any.
    """
    one, other = first.place, second.place
    if one.base is None or one.base != other.base:
        return not overlap.apart(one.base, other.base)
    if one.path is None or other.path is None or one.base.variable in loop.written:
        return True
    pairs = []
    for mine, theirs in zip(one.path, other.path, strict=False):
        if isinstance(mine, str) or isinstance(theirs, str):
            if mine != theirs:
                return False
        elif mine.terms == theirs.terms and _never_equal(loop, mine, theirs, order[0]):
            return False
        else:
            pairs.append((mine, theirs))
    if order[0] in "=*" and all(mine == theirs for mine, theirs in pairs):
        return True
    return not pairs or _is_satisfiable(_System(loop, first, second).text(pairs, order))


def _never_equal(loop: Loop, mine: Linear, theirs: Linear, order: str) -> bool:
    """Settles the commonest case without isl: two subscripts that differ by a constant."""
    if not all(term is loop.variable or is_steady(term, loop) for term in mine.terms):
        return False
    gap, stride = mine.constant - theirs.constant, mine.terms.get(loop.variable, 0) * loop.step
    if not stride or order == "=":
        return gap != 0
    return gap % stride != 0 or (order == "<" and gap // stride <= 0)


def is_invariant(expr: Expr, loop: Loop, overlap: Overlap) -> bool:
    """Whether an expression has one value throughout the loop."""
    if not expr.loads or loop.calls or expr.writes or not expr.variables.isdisjoint(loop.written):
        return is_steady(expr, loop)
    stores = [access for access in accesses(loop.body) if access.writes]
    return not any(meets(loop, a, b, "*", overlap) for a in reads_of(expr) for b in stores)


def conflicts(loop: Loop) -> Iterator[tuple[Access, Access]]:
    """The ordered pairs of accesses whose order across iterations may matter."""
    require(not loop.calls, "it calls a function that may read or write memory")
    found = accesses(loop.body, loop.written - loop.declared)
    stores = [access for access in found if access.writes]
    for first in found:
        for second in found if first.writes else stores:
            yield first, second


def forbid(loop: Loop, first: Access, second: Access, order: str, overlap: Overlap) -> None:
    if meets(loop, first, second, order, overlap):
        raise Refusal(describe(first, second))


def describe(first: Access, second: Access) -> str:
    if first.place.base and first.place.base == second.place.base:
        return f"it would reorder a dependence through {first.place.name}"
    return f"{first.place.name} may overlap {second.place.name}"


class _System:
    """The constraints on an iteration of each of two accesses, in isl's notation."""

    def __init__(self, loop: Loop, first: Access, second: Access) -> None:
        self._loop = loop
        self._nests = {"a": (loop, *first.loops), "b": (loop, *second.loops)}
        self._parameters: dict[Expr, str] = {}

    def text(self, pairs: list[tuple[Linear, Linear]], order: str) -> str:
        facts = [fact for side in self._nests for fact in self._domain(side)]
        for mine, theirs in pairs:
            left, right = self._sum(mine, "a"), self._sum(theirs, "b")
            if left and right:
                facts.append(f"{left} = {right}")
        for level, relation in enumerate(order):
            if relation != "*":
                left, right = "ab" if self._nests["a"][level].step > 0 else "ba"
                facts.append(f"{left}{level} {relation} {right}{level}")
        names = [f"{side}{n}" for side, nest in self._nests.items() for n in range(len(nest))]
        unknowns = ", ".join([*names, *self._parameters.values()])
        return f"{{ [{unknowns}] : {' and '.join(facts) or 'true'} }}"

    def _domain(self, side: str) -> Iterator[str]:
        for level, loop in enumerate(self._nests[side]):
            index, before = f"{side}{level}", "<" if loop.step > 0 else ">"
            if abs(loop.step) > 1 and (start := self._sum(linear(loop.start), side)):
                yield f"({index} - ({start})) mod {abs(loop.step)} = 0"
            for limit in _limits(loop.start, 0):
                if start := self._sum(linear(limit), side):
                    yield f"{start} {before}= {index}"
            for limit in _limits(loop.stop, 1):
                if stop := self._sum(linear(limit), side):
                    yield f"{index} {before} {stop}"

    def _sum(self, form: Linear, side: str) -> str | None:
        indices: list[Expr] = [loop.variable for loop in self._nests[side]]
        text = str(form.constant)
        for term, factor in form.terms.items():
            if term in indices:
                name = f"{side}{indices.index(term)}"
            elif is_steady(term, self._loop):
                name = self._parameters.setdefault(term, f"p{len(self._parameters)}")
            else:
                return None
            text += f" {'-' if factor < 0 else '+'} {abs(factor)}*{name}"
        return text


def _limits(expr: Expr, end: int) -> Iterator[Expr]:
    """A loop's start (0) or stop (1), and the wider ones that it was cut from."""
    yield expr
    if expr.op == "bound":
        yield from _limits(expr.args[end], end)


@lru_cache(maxsize=1 << 14)
def _is_satisfiable(constraints: str) -> bool:
    return not islpy.Set(constraints).is_empty()
