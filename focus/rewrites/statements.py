"""The statements of a nest. A variable's scope is the rest of the body that declares it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from focus.rewrites.expressions import Expr, Variable

type Body = tuple[Statement, ...]


@dataclass(frozen=True, eq=False)
class Statement:
    variables: frozenset[Variable] = field(init=False)
    written: frozenset[Variable] = field(init=False)
    """The variables that it assigns by name or declares."""
    declared: frozenset[Variable] = field(init=False)
    size: int = field(init=False)
    calls: bool = field(init=False)
    """Whether it calls a function that may read or write memory."""
    callees: tuple[str, ...] = field(init=False)
    has_loop: bool = field(init=False)

    def __post_init__(self) -> None:
        own = frozenset([self.variable] if isinstance(self, Declare | Loop) else [])
        inner = [statement for body in self.bodies for statement in body]
        parts: list[Expr | Statement] = [*self.expressions, *inner]
        vars(self).update(
            variables=own.union(*[part.variables for part in parts]),
            written=own.union(*[part.written for part in parts]),
            declared=own.union(*[part.declared for part in inner]),
            size=1 + sum([part.size for part in parts]),
            calls=any(part.calls for part in parts),
            callees=tuple([name for part in parts for name in part.callees]),
            has_loop=isinstance(self, Loop) or any(part.has_loop for part in inner),
        )

    @property
    def expressions(self) -> tuple[Expr, ...]:
        return ()

    @property
    def bodies(self) -> tuple[Body, ...]:
        return ()

    def map(self, change: Callable[[Expr], Expr]) -> Statement:
        """With every expression changed, at any depth."""
        raise NotImplementedError

    def with_bodies(self, change: Callable[[Body], Body]) -> Statement:
        return self


@dataclass(frozen=True, eq=False)
class Do(Statement):
    expr: Expr

    @property
    def expressions(self) -> tuple[Expr, ...]:
        return (self.expr,)

    def map(self, change: Callable[[Expr], Expr]) -> Do:
        return Do(change(self.expr))


@dataclass(frozen=True, eq=False)
class Declare(Statement):
    variable: Variable
    value: Expr | None = None

    @property
    def expressions(self) -> tuple[Expr, ...]:
        return (self.value,) if self.value else ()

    def map(self, change: Callable[[Expr], Expr]) -> Declare:
        return Declare(_renamed(self.variable, change), self.value and change(self.value))


@dataclass(frozen=True, eq=False)
class If(Statement):
    condition: Expr
    then: Body
    otherwise: Body = ()

    @property
    def expressions(self) -> tuple[Expr, ...]:
        return (self.condition,)

    @property
    def bodies(self) -> tuple[Body, ...]:
        return self.then, self.otherwise

    def map(self, change: Callable[[Expr], Expr]) -> If:
        return If(change(self.condition), mapped(self.then, change), mapped(self.otherwise, change))

    def with_bodies(self, change: Callable[[Body], Body]) -> If:
        bodies = change(self.then), change(self.otherwise)
        return self if bodies == self.bodies else If(self.condition, *bodies)


@dataclass(frozen=True, eq=False)
class Loop(Statement):
    """Counts from `start` up or down to, but not including, `stop`.

    The body changes neither these nor the index, and never jumps. The index is the loop's alone.
    """

    variable: Variable
    start: Expr
    stop: Expr
    step: int
    body: Body
    name: str = ""
    """Of the loop in the source that this one stems from."""
    rank: int = 0
    """1 for the hottest. 0 for what only runs the iterations that are left over."""
    done: frozenset[str] = frozenset()
    """The rewrites that made it, none of which applies to it again."""
    lands: bool = False
    """Whether the index is known to end exactly on `stop`."""
    is_tiles: bool = False
    """Whether it steps from tile to tile. Its last step is cut short, so that it can't overflow."""
    is_sealed: bool = False
    """Whether the compiler is asked not to unroll it."""
    between: Body = ()
    """Runs after each iteration but the last. A loop that has any runs at least once."""

    @property
    def expressions(self) -> tuple[Expr, ...]:
        return self.start, self.stop

    @property
    def bodies(self) -> tuple[Body, ...]:
        return self.body, self.between

    @property
    def inner(self) -> list[Loop]:
        return [statement for statement in self.body if isinstance(statement, Loop)]

    @property
    def height(self) -> int:
        """0 for an innermost loop, 1 for a loop around only such, and so on."""
        return max((loop.height + 1 for loop in outermost(self.body)), default=0)

    def map(self, change: Callable[[Expr], Expr]) -> Loop:
        return replace(
            self,
            variable=_renamed(self.variable, change),
            start=change(self.start),
            stop=change(self.stop),
            body=mapped(self.body, change),
            between=mapped(self.between, change),
        )

    def with_bodies(self, change: Callable[[Body], Body]) -> Loop:
        body = change(self.body)
        return self if body == self.body else replace(self, body=body)

    def after(self, rewrite: str) -> Loop:
        return replace(self, done=self.done | {rewrite})


def _renamed(variable: Variable, change: Callable[[Expr], Expr]) -> Variable:
    changed = change(variable)
    return changed if isinstance(changed, Variable) else variable


def mapped(body: Body, change: Callable[[Expr], Expr]) -> Body:
    return tuple([statement.map(change) for statement in body])


def substituted(body: Body, values: Mapping[Variable, Expr]) -> Body:
    def change(expr: Expr) -> Expr:
        return expr.substitute(values)

    return tuple([s if s.variables.isdisjoint(values) else s.map(change) for s in body])


def copied(body: Body, values: Mapping[Variable, Expr]) -> Body:
    """A copy with variables of its own, and with `values` in place of some others."""
    twins = {variable: variable.twin() for statement in body for variable in statement.declared}
    return substituted(body, {**twins, **values})


def walk(body: Iterable[Statement]) -> Iterator[Statement]:
    for statement in body:
        yield statement
        for inner in statement.bodies:
            yield from walk(inner)


def outermost(body: Body) -> Iterator[Loop]:
    for statement in body:
        if isinstance(statement, Loop):
            yield statement
        elif statement.has_loop:
            for inner in statement.bodies:
                yield from outermost(inner)


def loops(body: Body) -> Iterator[Loop]:
    for loop in outermost(body):
        yield loop
        yield from loops(loop.body)


def each_outermost(body: Body, change: Callable[[Loop], Body]) -> Body:
    """With each outermost loop replaced by what `change` makes of it."""
    result: list[Statement] = []
    for statement in body:
        if isinstance(statement, Loop):
            result += change(statement)
        else:
            result.append(statement.with_bodies(lambda inner: each_outermost(inner, change)))
    return tuple(result)


def size(body: Body) -> int:
    return sum(statement.size for statement in body)


def free(body: Body) -> frozenset[Variable]:
    """The variables that are declared elsewhere."""
    none = frozenset[Variable]()
    return none.union(*(s.variables for s in body)) - none.union(*(s.declared for s in body))
