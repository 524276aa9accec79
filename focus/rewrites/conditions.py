"""Evaluates both sides of `&&` and `||`, which makes one block of several."""

from dataclasses import replace

from focus.frontend.tree import Category
from focus.rewrites.accesses import Place, accesses, is_regular
from focus.rewrites.context import Context
from focus.rewrites.expressions import INT, SHORT_CIRCUITS, UNSIGNED, Expr, Variable, binary
from focus.rewrites.refusal import require
from focus.rewrites.scalars import element_place, require_straight
from focus.rewrites.statements import Body, Declare, Loop, Statement

_TRUTHS = frozenset({"==", "!=", "<", "<=", ">", ">=", "!x", "&&", "||"})
_TOTAL = _TRUTHS | {"const", "&", "|", "^", "~x", "cast"}
"""No integer operands make these undefined."""
_TRUTH = "known truth"
"""The `text` of an `&` or `|` that gives 0 or 1."""


def eager(loop: Loop, context: Context) -> Body:
    require_straight(loop)
    iteration = _Iteration(loop, context)
    body = tuple([iteration.changed(statement) for statement in loop.body])
    require(iteration.gains, "it has no && or || whose right side is always safe to evaluate")
    return (replace(loop, body=body).after("eager"),)


class _Iteration:
    def __init__(self, loop: Loop, context: Context) -> None:
        self._loop, self._parameters = loop, context.overlap.function.parameters
        self._set = {loop.variable}
        """The variables that are known to have a value by now."""
        self._reached = [
            access.place
            for access in accesses(loop.body)
            if access.is_certain and is_regular(access.place, loop)
        ]
        self.gains = 0

    def changed(self, statement: Statement) -> Statement:
        for expr in statement.expressions:
            self._set |= _certain(expr)
        gains, changed = self.gains, statement.map(self._joined)
        if isinstance(statement, Declare) and statement.value:
            self._set.add(statement.variable)
        return statement if gains == self.gains else changed

    def _joined(self, expr: Expr) -> Expr:
        original, expr = expr, expr.map(self._joined)
        if expr.op in ("&&", "||") and not expr.writes and self._is_safe(original.args[1]):
            self.gains += 1
            return Expr(expr.op[0], tuple(map(_truth, expr.args)), INT, _TRUTH)
        return expr

    def _is_safe(self, expr: Expr) -> bool:
        if expr.type.category is not Category.INTEGER:
            return False
        if isinstance(expr, Variable):
            symbol = expr.symbol
            return expr in self._set or bool(
                symbol and (symbol.is_static or symbol in self._parameters)
            )
        if place := element_place(expr, self._loop):
            return self._is_among_reached(place)
        wraps = expr.op in ("+", "-", "*") and expr.type.basic in UNSIGNED
        return (wraps or expr.op in _TOTAL) and all(map(self._is_safe, expr.args))

    def _is_among_reached(self, place: Place) -> bool:
        """An element between two that every iteration uses lies in the same array."""
        if place in self._reached:
            return True
        if not place.path or isinstance(last := place.path[-1], str):
            return False
        gaps = [
            step.constant - last.constant
            for other in self._reached
            if other.base == place.base and other.path and other.path[:-1] == place.path[:-1]
            if not isinstance(step := other.path[-1], str) and step.terms == last.terms
        ]
        return bool(gaps) and min(gaps) < 0 < max(gaps)


def _truth(expr: Expr) -> Expr:
    return expr if expr.op in _TRUTHS or expr.text == _TRUTH else binary("!=", expr, 0, INT)


def _certain(expr: Expr) -> set[Variable]:
    """The variables that it reads whichever way its tests go."""
    if isinstance(expr, Variable):
        return {expr}
    if expr.op in ("=", "&x"):
        return _certain(expr.args[1]) if expr.op == "=" else set()
    parts = expr.args[:1] if expr.op in SHORT_CIRCUITS else expr.args
    return set[Variable]().union(*map(_certain, parts))
