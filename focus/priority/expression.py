"""Immutable typed expressions, with the opcodes of the Finch manual."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

NESTING_LIMIT = 100
"""The greatest height of an expression. libfinch has the same limit."""
ARGUMENT_LIMIT = 10_000
"""The most arguments of one kind."""


class Kind(StrEnum):
    REAL = "real"
    BOOLEAN = "Boolean"


@dataclass(frozen=True)
class Opcode:
    result: Kind
    operands: tuple[Kind, ...] = ()


_R, _B = Kind.REAL, Kind.BOOLEAN
OPCODES: Mapping[str, Opcode] = {
    "add": Opcode(_R, (_R, _R)),
    "sub": Opcode(_R, (_R, _R)),
    "mul": Opcode(_R, (_R, _R)),
    "div": Opcode(_R, (_R, _R)),
    "sqrt": Opcode(_R, (_R,)),
    "tern": Opcode(_R, (_B, _R, _R)),
    "cmul": Opcode(_R, (_B, _R, _R)),
    "dconst": Opcode(_R),
    "darg": Opcode(_R),
    "and": Opcode(_B, (_B, _B)),
    "or": Opcode(_B, (_B, _B)),
    "not": Opcode(_B, (_B,)),
    "lt": Opcode(_B, (_R, _R)),
    "gt": Opcode(_B, (_R, _R)),
    "eq": Opcode(_B, (_R, _R)),
    "bconst": Opcode(_B),
    "barg": Opcode(_B),
}

type Place = tuple[int, ...]
"""The way from the root to a node: which operand to follow at each level."""


@dataclass(frozen=True, slots=True)
class Expression:
    opcode: str
    operands: tuple[Expression, ...] = ()
    value: float = 0
    """A constant's value, or an argument's index."""
    size: int = field(init=False, compare=False)
    """The number of nodes."""
    height: int = field(init=False, compare=False)
    """A leaf's is 1."""

    def __post_init__(self) -> None:
        if tuple(each.kind for each in self.operands) != OPCODES[self.opcode].operands:
            raise TypeError(f"Wrong operands for {self.opcode}")
        object.__setattr__(self, "size", 1 + sum(each.size for each in self.operands))
        object.__setattr__(self, "height", 1 + max((o.height for o in self.operands), default=0))

    @property
    def kind(self) -> Kind:
        return OPCODES[self.opcode].result

    @property
    def is_constant(self) -> bool:
        return self.opcode in ("dconst", "bconst")

    def __str__(self) -> str:
        """The manual's syntax. Parsing it gives back an equal expression."""
        match self.opcode:
            case "dconst":
                inside = repr(float(self.value))
            case "bconst":
                inside = "true" if self.value else "false"
            case "darg" | "barg":
                inside = f"${self.opcode[0]}{int(self.value)}"
            case _:
                inside = " ".join(map(str, self.operands))
        return f"({self.opcode} {inside})"

    def nodes(self) -> Iterator[tuple[Place, Expression]]:
        """Every node, each before its operands, as they stand in the text."""
        waiting: list[tuple[Place, Expression]] = [((), self)]
        while waiting:
            place, node = waiting.pop()
            yield place, node
            waiting += reversed([((*place, i), each) for i, each in enumerate(node.operands)])

    def replacing(self, place: Place, node: Expression) -> Expression:
        if not place:
            return node
        operands = list(self.operands)
        operands[place[0]] = operands[place[0]].replacing(place[1:], node)
        return Expression(self.opcode, tuple(operands))


def apply(opcode: str, *operands: Expression) -> Expression:
    return Expression(opcode, operands)


def constant(value: float, kind: Kind = Kind.REAL) -> Expression:
    # Adding zero turns -0.0 into 0.0, so that equal expressions have equal text.
    return Expression("dconst" if kind is Kind.REAL else "bconst", value=value + 0.0)


def argument(index: int, kind: Kind = Kind.REAL) -> Expression:
    return Expression("darg" if kind is Kind.REAL else "barg", value=index)


@dataclass(frozen=True)
class Signature:
    """How many arguments of each kind a priority function takes, and what it gives."""

    reals: int
    booleans: int
    result: Kind = Kind.REAL

    @classmethod
    def of(cls, expression: Expression) -> Signature:
        """With the fewest arguments that will do."""

        def needed(opcode: str) -> int:
            used = (node.value for _, node in expression.nodes() if node.opcode == opcode)
            return 1 + int(max(used, default=-1))

        return cls(needed("darg"), needed("barg"), expression.kind)

    def arguments(self, kind: Kind) -> int:
        return self.reals if kind is Kind.REAL else self.booleans

    def misfit(self, expression: Expression) -> str | None:
        """Why the expression is not such a function, if it is not."""
        if expression.kind is not self.result:
            return f"it is {expression.kind}, and a {self.result} one is needed"
        for _, node in expression.nodes():
            if node.opcode in ("darg", "barg") and node.value >= self.arguments(node.kind):
                count = self.arguments(node.kind)
                return f"it uses {node}, but the number of {node.kind} arguments is {count}"
        return None
