"""Whether two bases can overlap: settled from the whole program, or by a check at run time."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from focus.frontend.tree import Category, Function, Type
from focus.rewrites.accesses import Access, Base, accesses
from focus.rewrites.expressions import INT, Expr, Variable, binary, cast, number
from focus.rewrites.linear import ZERO, Linear, linear
from focus.rewrites.origins import Origins
from focus.rewrites.statements import Body, Declare

ADDRESS = Type(Category.INTEGER, 8, "unsigned long", "unsigned long")
"""As wide as a pointer on every platform, and known to every dialect without a header."""

MOST_SPANS = 4
"""For one base. The check compares every span with every other."""

type Pair = frozenset[Base]


class Span(NamedTuple):
    """The first subscripts that are used with a base lie within these, inclusive."""

    low: Linear
    high: Linear


@dataclass(frozen=True)
class Overlap:
    """Answers one rewrite's questions, and notes what the answers rest on."""

    origins: Origins
    function: Function
    checkable: Collection[Base] = ()
    checked: set[Pair] = field(default_factory=set)
    """The pairs that must be found apart at run time."""
    trusted: set[Pair] = field(default_factory=set)
    """The pairs that are apart because of what the function's callers pass."""

    def apart(self, one: Base | None, other: Base | None) -> bool:
        if one is None or other is None:
            known = one or other
            return known is not None and _is_unreachable(known)
        if (
            not (one.is_pointer or other.is_pointer)
            or _is_unreachable(one)
            or _is_unreachable(other)
        ):
            return True
        pair = frozenset((one, other))
        if pair in self.checked or pair in self.trusted:
            return True
        first, second = one.variable.symbol, other.variable.symbol
        if first and second:
            ends = (first, one.is_pointer), (second, other.is_pointer)
            if self.origins.apart(self.function, *ends):
                self.trusted.add(pair)
                return True
        if one in self.checkable and other in self.checkable:
            self.checked.add(pair)
            return True
        return False


def _is_unreachable(base: Base) -> bool:
    return not base.is_pointer and not base.variable.in_memory


def spans(nests: Body) -> dict[Base, list[Span]]:
    """For each base whose accesses can all be bounded before the nests run."""
    changed = frozenset[Variable]().union(*(nest.written for nest in nests))
    calls = any(nest.calls for nest in nests)

    def is_known(term: Expr) -> bool:
        if not isinstance(term, Variable) or term in changed:
            return False
        return not (term.in_memory or (calls and term.symbol and term.symbol.is_static))

    found: dict[Base, list[Span]] = {}
    unbounded = set()
    for access in accesses(nests):
        if (base := access.place.base) is None:
            continue
        if not base.is_pointer and base.variable.type.size and base.variable not in changed:
            found[base] = [Span(ZERO, ZERO)]
            continue
        span = _span(access) if base.is_pointer and is_known(base.variable) else None
        if span and all(map(is_known, [*span.low.terms, *span.high.terms])):
            _merge(found.setdefault(base, []), span)
        else:
            unbounded.add(base)
    return {b: each for b, each in found.items() if b not in unbounded and len(each) <= MOST_SPANS}


def _span(access: Access) -> Span | None:
    if not access.place.path:
        return None
    low = high = access.place.subscripts[0]
    for loop in reversed(access.loops):
        first, last = linear(loop.start), linear(loop.stop).shifted(-1 if loop.step > 0 else 1)
        least, most = (first, last) if loop.step > 0 else (last, first)
        index = Linear({loop.variable: 1})
        factor = low.terms.get(loop.variable, 0)
        low = low.plus(index, -factor).plus(least if factor > 0 else most, factor)
        factor = high.terms.get(loop.variable, 0)
        high = high.plus(index, -factor).plus(most if factor > 0 else least, factor)
    # An access that is seldom made may span more than the address space, which would wrap around.
    growth = sum(map(abs, high.plus(low, -1).terms.values()))
    return Span(low, high) if access.is_certain or growth <= 2 else None


def _merge(known: list[Span], span: Span) -> None:
    for place, (low, high) in enumerate(known):
        if low.terms == span.low.terms and high.terms == span.high.terms:
            known[place] = Span(
                Linear(low.terms, min(low.constant, span.low.constant)),
                Linear(high.terms, max(high.constant, span.high.constant)),
            )
            return
    known.append(span)


def check(nests: Body, pairs: Collection[Pair]) -> tuple[Body, Expr | None]:
    """Declarations, and a condition that holds only if the nests use each pair's bases apart.

    The arithmetic is unsigned, so it is defined even where the loops would not run at all.
    """
    bounded = spans(nests)
    needed = [pair for pair in pairs if all(base in bounded for base in pair)]
    declarations: list[Declare] = []
    seen: list[tuple[Base, Variable, Expr, Expr]] = []
    tests = []
    for base, each in bounded.items():
        for low, high in each if any(base in pair for pair in needed) else ():
            variable = base.variable
            item = Expr("[]", (variable, number(0)), INT) if base.is_pointer else variable
            size = Expr("sizeof", (item,), ADDRESS)
            pointer = variable if base.is_pointer else Expr("&x", (variable,), INT)
            address = Expr("cast", (pointer,), ADDRESS)
            if low != ZERO:
                address = binary("+", address, binary("*", _unsigned(low), size))
            start = Variable(f"{variable.name}_at", ADDRESS)
            count = _unsigned(high.plus(low, -1).shifted(1))
            declarations.append(Declare(start, address))
            for other, other_start, other_size, other_count in seen:
                if frozenset((base, other)) in needed:
                    tests.append(_ends_before(other_start, other_size, other_count, start))
                    tests.append(_ends_before(start, size, count, other_start))
            seen.append((base, start, size, count))
    return tuple(declarations), _all(tests)


def _ends_before(start: Expr, size: Expr, count: Expr, other: Expr) -> Expr:
    return binary(">=", binary("/", binary("-", other, start), size), count, INT)


def _all(tests: Iterable[Expr]) -> Expr | None:
    result = None
    for test in tests:
        result = binary("&&", result, test) if result else test
    return result


def _unsigned(form: Linear) -> Expr:
    result = None
    parts = [(cast(term, ADDRESS), factor) for term, factor in form.terms.items()]
    if form.constant or not parts:
        parts.append((number(abs(form.constant), ADDRESS), -1 if form.constant < 0 else 1))
    for term, factor in sorted(parts, key=lambda part: part[1] < 0):
        part = term if abs(factor) == 1 else binary("*", term, abs(factor))
        if result is None:
            result = part if factor > 0 else Expr("-x", (part,), ADDRESS)
        else:
            result = binary("+" if factor > 0 else "-", result, part)
    assert result
    return result
