"""Integer expressions as sums of multiples of terms that are not looked into."""

from collections.abc import Mapping
from typing import NamedTuple

from focus.rewrites.expressions import SIGNED, Expr


class Linear(NamedTuple):
    terms: Mapping[Expr, int]
    constant: int = 0

    def __hash__(self) -> int:
        return hash((frozenset(self.terms.items()), self.constant))

    def plus(self, other: Linear, times: int = 1) -> Linear:
        terms = dict(self.terms)
        for term, factor in other.terms.items():
            terms[term] = terms.get(term, 0) + factor * times
            if not terms[term]:
                del terms[term]
        return Linear(terms, self.constant + other.constant * times)

    def shifted(self, amount: int) -> Linear:
        return Linear(self.terms, self.constant + amount)


ZERO = Linear({})


def linear(expr: Expr) -> Linear:
    if expr.value is not None:
        return Linear({}, expr.value)
    if expr.args and expr.is_exact:
        if expr.op in ("+", "-") and expr.args[0].type.basic:
            return linear(expr.args[0]).plus(linear(expr.args[1]), 1 if expr.op == "+" else -1)
        if expr.op == "-x":
            return ZERO.plus(linear(expr.args[0]), -1)
        if expr.op == "*":
            left, right = map(linear, expr.args)
            if not left.terms:
                return ZERO.plus(right, left.constant)
            if not right.terms:
                return ZERO.plus(left, right.constant)
        inner = expr.args[0].type
        if expr.op == "cast" and inner.basic in SIGNED and inner.size <= expr.type.size:
            return linear(expr.args[0])
    return Linear({expr: 1})
