"""Which memory a statement reads and writes."""

from collections.abc import Collection
from typing import NamedTuple

from focus.frontend.tree import Category
from focus.rewrites.expressions import ELEMENTS, SHORT_CIRCUITS, WRITES, Expr, Variable
from focus.rewrites.linear import ZERO, Linear, linear
from focus.rewrites.statements import Body, Declare, If, Loop


class Base(NamedTuple):
    """A variable's own storage, or else what it points into."""

    variable: Variable
    is_pointer: bool


class Place(NamedTuple):
    base: Base | None
    """None where it could be anywhere."""
    path: tuple[Linear | str, ...] | None
    """The subscripts and members that lead to it from the base, if they are known."""

    @property
    def name(self) -> str:
        return self.base.variable.name if self.base else "memory behind a pointer"

    @property
    def subscripts(self) -> list[Linear]:
        return [step for step in self.path or () if isinstance(step, Linear)]

    def then(self, step: Linear | str) -> Place:
        return Place(self.base, None if self.path is None else (*self.path, step))

    def moved(self, offset: Linear, times: int = 1) -> Place:
        if not self.path or isinstance(self.path[-1], str):
            return Place(self.base, None)
        return Place(self.base, (*self.path[:-1], self.path[-1].plus(offset, times)))

    def advanced(self, loop: Loop) -> Place:
        """Where the same access goes in the loop's next iteration."""
        path = [
            s if isinstance(s, str) else s.shifted(s.terms.get(loop.variable, 0) * loop.step)
            for s in self.path or ()
        ]
        return Place(self.base, tuple(path))


class Access(NamedTuple):
    place: Place
    expr: Expr
    writes: bool = False
    reads: bool = True
    is_certain: bool = True
    """Whether every iteration of the innermost loop around it makes it."""
    loops: tuple[Loop, ...] = ()
    """The loops around it within the body that was searched, outermost first."""
    position: tuple[int, ...] = ()
    """Which statement holds it, in that body and in each of those loops."""


def place_of(expr: Expr) -> Place:
    if isinstance(expr, Variable):
        return Place(Base(expr, False), ())
    if expr.op == ".":
        return place_of(expr.args[0]).then(expr.text)
    if expr.op == "[]":
        return _pointee(expr.args[0]).moved(linear(expr.args[1]))
    return Place(None, None)


def _pointee(pointer: Expr) -> Place:
    if is_array(pointer):
        return place_of(pointer).then(ZERO)
    if isinstance(pointer, Variable) and not pointer.in_memory:
        return Place(Base(pointer, True), (ZERO,))
    if pointer.op == "&x":
        return place_of(pointer.args[0])
    if pointer.op in ("+", "-") and not pointer.args[0].type.basic:
        sign = 1 if pointer.op == "+" else -1
        return _pointee(pointer.args[0]).moved(linear(pointer.args[1]), sign)
    if pointer.op in ("x++", "x--", "++x", "--x", "cast"):
        return Place(_pointee(pointer.args[0]).base, None)
    return Place(None, None)


def is_array(expr: Expr) -> bool:
    return expr.type.category is Category.ARRAY and (expr.op in ELEMENTS or expr.op == "var")


def is_regular(place: Place, loop: Loop) -> bool:
    """Whether nothing but the index, linearly, changes the place while the loop runs."""
    if place.base is None or place.path is None or place.base.variable in loop.written:
        return False
    terms = (term for subscript in place.subscripts for term in subscript.terms)
    return all(term is loop.variable or is_steady(term, loop) for term in terms)


def is_steady(expr: Expr, loop: Loop) -> bool:
    """Whether the loop leaves its value alone, as far as can be told without looking at memory."""
    if expr.loads or expr.writes or not expr.variables.isdisjoint(loop.written):
        return False
    return not (loop.calls and any(v.symbol and v.symbol.is_static for v in expr.variables))


def accesses(body: Body, scalars: Collection[Variable] = ()) -> list[Access]:
    """The accesses to memory, and to the given variables as if they were there."""
    search = _Search(scalars)
    search.body(body, (), (), True)
    return search.found


def reads_of(expr: Expr) -> list[Access]:
    search = _Search(())
    search.value(expr, (True, (), ()))
    return search.found


type _Where = tuple[bool, tuple[Loop, ...], tuple[int, ...]]


class _Search:
    def __init__(self, scalars: Collection[Variable]) -> None:
        self._scalars = scalars
        self.found: list[Access] = []

    def body(
        self, body: Body, loops: tuple[Loop, ...], position: tuple[int, ...], is_certain: bool
    ) -> None:
        for number, statement in enumerate(body):
            # The branches of an `if` share its position.
            here = position if len(position) > len(loops) else (*position, number)
            where = is_certain, loops, here
            for expr in statement.expressions:
                self.value(expr, where)
            if isinstance(statement, Declare) and statement.variable.in_memory:
                variable = statement.variable
                self.found.append(Access(place_of(variable), variable, True, False, *where))
            elif isinstance(statement, If):
                self.body(statement.then + statement.otherwise, loops, here, False)
            elif isinstance(statement, Loop):
                self.body(statement.body, (*loops, statement), here, is_certain)

    def value(self, expr: Expr, where: _Where) -> None:
        if not expr.loads and expr.variables.isdisjoint(self._scalars):
            return
        if expr.op in WRITES:
            for arg in expr.args[1:]:
                self.value(arg, where)
            self._use(expr.args[0], True, expr.op != "=", where)
        elif expr.op == "&x":
            self._address(expr.args[0], where)
        elif is_array(expr):
            self._address(expr, where)
        elif expr.op in ELEMENTS or expr.op == "var":
            self._use(expr, False, True, where)
        else:
            for number, arg in enumerate(expr.args):
                may_skip = number and expr.op in SHORT_CIRCUITS
                self.value(arg, (False, where[1], where[2]) if may_skip else where)

    def _use(self, expr: Expr, writes: bool, reads: bool, where: _Where) -> None:
        self._address(expr, where)
        if expr.loads or expr in self._scalars:
            self.found.append(Access(place_of(expr), expr, writes, reads, *where))

    def _address(self, expr: Expr, where: _Where) -> None:
        if expr.op == ".":
            self._address(expr.args[0], where)
        elif expr.op != "var":
            for arg in expr.args if expr.op == "[]" else (expr,):
                self.value(arg, where)
