"""Expressions as rewrites see them: immutable, and equal when they compute the same way."""

from collections.abc import Callable, Iterator, Mapping
from typing import Final

from focus.frontend.tree import Category, Symbol, Type

INT = Type(Category.INTEGER, 4, "int", "int")
SIGNED = ("int", "long", "long long")
UNSIGNED = ("unsigned int", "unsigned long", "unsigned long long")
SUFFIXES = dict(zip(SIGNED + UNSIGNED, ("", "L", "LL", "u", "UL", "ULL"), strict=True))

INCREMENTS = frozenset({"x++", "x--", "++x", "--x"})
ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})
WRITES = INCREMENTS | ASSIGNMENTS
ELEMENTS = frozenset({"[]", "."})
SHORT_CIRCUITS = frozenset({"?:", "&&", "||"})

EXACT = "exact"
"""The `text` of an unsigned sum that is known not to wrap around."""
IMPURE = "impure call"
"""The operator of a call that may read or write memory. Any other is a plain "call"."""

_NONE: frozenset[Variable] = frozenset()


class Expr:
    """`op` is a C operator (`-x` if unary) or one of: var, const, cast, convert, call, bound.

    `*p` is `p[0]`, and `p->f` is `p[0].f`. A convert is a cast that C implies. A bound lies between
    its first two operands, and its third computes it. What analyses ask most is worked out once.
    """

    __slots__ = (
        *("args", "callees", "calls", "key", "loads", "op", "size", "text"),
        *("type", "value", "variables", "writes", "written"),
    )

    def __init__(
        self,
        op: str,
        args: tuple[Expr, ...],
        type_: Type,
        text: str = "",
        value: int | None = None,
    ) -> None:
        self.op: Final = op
        self.args: Final = args
        self.type: Final = type_
        self.text: Final = text
        """A member's or function's name, or how a constant is written."""
        self.value: Final = value
        key = f"({op} {type_.basic or type_.spelling} {text if value is None else value}"
        variables = written = _NONE
        size, loads, calls, writes = 1, op in ELEMENTS, op == IMPURE, op in WRITES
        if writes and isinstance(args[0], Variable):
            written = args[0].variables
        callees: tuple[str, ...] = (text,) if op in ("call", IMPURE) else ()
        for arg in args:
            key += arg.key
            callees += arg.callees
            size += arg.size
            variables = variables | arg.variables if variables else arg.variables
            loads |= arg.loads
            if arg.writes:
                written, calls, writes = written | arg.written, calls | arg.calls, True
        self.key: str = key + ")"
        self.size: int = size
        self.variables: frozenset[Variable] = variables
        self.written: frozenset[Variable] = written
        self.loads: bool = loads
        self.callees: tuple[str, ...] = callees
        self.calls: bool = calls
        self.writes: bool = writes or calls

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self.key == other.key

    def walk(self) -> Iterator[Expr]:
        pending = [self]
        while pending:
            expr = pending.pop()
            yield expr
            pending += reversed(expr.args)

    @property
    def is_exact(self) -> bool:
        """Whether its arithmetic is that of the integers, with no wrapping around."""
        return self.type.basic in SIGNED or self.text == EXACT

    def map(self, change: Callable[[Expr], Expr]) -> Expr:
        """The same operation on changed operands."""
        args = tuple([change(arg) for arg in self.args])
        for new, old in zip(args, self.args, strict=True):
            if new is not old:
                return _folded(Expr(self.op, args, self.type, self.text))
        return self

    def substitute(self, values: Mapping[Variable, Expr]) -> Expr:
        if self.variables.isdisjoint(values):
            return self
        if isinstance(self, Variable):
            return values[self]
        return self.map(lambda arg: arg.substitute(values))


class Variable(Expr):
    __slots__ = ("in_memory", "name", "symbol")
    __hash__ = object.__hash__

    def __init__(
        self, name: str, type_: Type, symbol: Symbol | None = None, *, in_memory: bool = False
    ) -> None:
        super().__init__("var", (), type_)
        self.name: Final = name
        """Printing changes it if another variable in scope has the same."""
        self.symbol: Final = symbol
        self.in_memory: Final = in_memory
        """Whether a pointer may reach it."""
        self.key = f"<{id(self)}>"
        self.variables = frozenset([self])
        self.loads = in_memory

    def twin(self) -> Variable:
        return Variable(self.name, self.type, self.symbol, in_memory=self.in_memory)


def number(value: int, type_: Type = INT) -> Expr:
    return Expr("const", (), type_, value=value)


def unquoted(expr: Expr) -> Expr:
    """Safe in any context, which a constant that is written with macros may not be."""
    return expr if expr.value is None else number(expr.value, expr.type)


def binary(op: str, left: Expr, right: Expr | int, type_: Type | None = None) -> Expr:
    operands = unquoted(left), number(right) if isinstance(right, int) else unquoted(right)
    return _folded(Expr(op, operands, type_ or left.type))


def plus(expr: Expr, amount: int) -> Expr:
    """The sum, which the caller knows to be in range."""
    operands = unquoted(expr), number(abs(amount))
    return _folded(Expr("-" if amount < 0 else "+", operands, expr.type, EXACT))


def cast(expr: Expr, type_: Type) -> Expr:
    if expr.type.basic == type_.basic:
        return expr
    if expr.value is not None and fits(expr.value, type_):
        return number(expr.value, type_)
    return Expr("cast", (unquoted(expr),), type_)


def assign(target: Expr, value: Expr, op: str = "=") -> Expr:
    return Expr(op, (target, value), target.type)


def unsigned(type_: Type) -> Type:
    basic = UNSIGNED[SIGNED.index(type_.basic)] if type_.basic in SIGNED else type_.basic
    return Type(Category.INTEGER, type_.size, basic.removesuffix(" int"), basic)


def fits(value: int, type_: Type) -> bool:
    bits = 8 * type_.size
    return abs(value) < 1 << bits - 1 if type_.basic in SIGNED else 0 <= value < 1 << bits


def _folded(expr: Expr) -> Expr:
    """Gathers the constants that substitution leaves side by side."""
    if expr.op not in ("+", "-", "*") or expr.args[1].value is None or not expr.is_exact:
        return expr
    left, amount = expr.args[0], expr.args[1].value * (-1 if expr.op == "-" else 1)
    if left.value is not None:
        value = left.value * amount if expr.op == "*" else left.value + amount
        return number(value, expr.type) if fits(value, expr.type) else expr
    if expr.op == "*" or left.type.basic != expr.type.basic:
        return expr
    if left.op in ("+", "-") and left.is_exact and (inner := left.args[1].value) is not None:
        total = amount + (inner if left.op == "+" else -inner)
        if left.args[0].type.basic == expr.type.basic and fits(total, INT):
            return plus(left.args[0], total)
    return expr if amount else left
