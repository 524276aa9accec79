"""The loop tree: a C function as frozen statements and expressions, with macros expanded.

Generated C can be thousands of nodes deep, so nothing that walks a tree may recurse.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path


class Category(Enum):
    INTEGER = auto()
    FLOAT = auto()
    POINTER = auto()
    ARRAY = auto()
    RECORD = auto()
    FUNCTION = auto()
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Type:
    category: Category
    size: int
    """In bytes on the platform, or 0 where that isn't a constant."""
    spelling: str = field(default="", compare=False)
    """As the program names it, such as `int16_t`. Only an array keeps its qualifiers."""
    basic: str = field(default="", compare=False)
    """The built-in arithmetic type behind any typedefs, such as `unsigned long`."""
    is_const: bool = field(default=False, compare=False)
    is_plain: bool = field(default=True, compare=False)
    """False for what is volatile, atomic, packed, a bit-field, a union or part of one."""


VOID = Type(Category.OTHER, 0)


@dataclass(frozen=True, slots=True, eq=False)
class Symbol:
    """A declared variable or function. All its uses in one file share one object."""

    name: str
    type: Type
    is_static: bool
    """Whether it outlives a call: a global, or a `static` local."""


@dataclass(frozen=True, slots=True)
class Extent:
    """Byte offsets in the function's file. What a macro made lies within the macro's use."""

    start: int
    end: int


class Kind(Enum):
    """Each value describes the children of a node of that kind."""

    BLOCK = "statements"
    DECLARATION = "the initialiser of `symbol`, unless it has none or a huge one"
    LOOP = "start, condition, step, body; `operator` is for, while or do"
    IF = "condition, then, and perhaps else; `operator` is if, or ?: in an expression"
    SWITCH = "value, body"
    CASE = "the statement after a case or default label"
    JUMP = "perhaps a value; `operator` is break, continue, goto or return"
    EMPTY = "none: an empty statement, or a missing clause of a loop"
    CONSTANT = "none: a whole constant expression, with its `value` if that is an integer"
    NAME = "none: a use of `symbol`"
    UNARY = "operand"
    BINARY = "left, right"
    ASSIGN = "target, value; `operator` is = or such as +="
    INCREMENT = "target; `operator` is ++x, x++, --x or x--"
    INDEX = "array or pointer, subscript"
    MEMBER = "record, or pointer to one"
    CALL = "callee, arguments"
    CAST = "operand: a written cast, or an implied one between integer and floating point"
    OTHER = "whatever lies within"


IN_MACRO = "in a macro"
"""On a loop that a macro's use holds, or whose clauses had to be told apart by a guess."""
IMPLIED = "implied"
"""On a cast that is not written."""
DECLARES_MORE = "declares more"
"""On the block of a declaration of something other than variables, such as a type."""


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    kind: Kind
    operator: str = ""
    children: tuple[Node, ...] = field(default=(), repr=False)
    type: Type = VOID
    symbol: Symbol | None = None
    value: int | None = None
    extent: Extent | None = None
    text: str = ""
    """A member's name, a floating-point constant's value, or one of the remarks below."""

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first and in source order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)

    @property
    def statements(self) -> tuple[Node, ...]:
        """A block's statements, or else this statement alone."""
        return self.children if self.kind is Kind.BLOCK else (self,)

    @property
    def callee(self) -> str | None:
        """The function's name, if this is a direct call."""
        return self.children[0].function_name if self.kind is Kind.CALL else None

    @property
    def function_name(self) -> str | None:
        """The function's name, if this node is no more than that name."""
        names_function = self.symbol and self.symbol.type.category is Category.FUNCTION
        return self.symbol.name if self.symbol and names_function else None


@dataclass(frozen=True, slots=True, eq=False)
class Function:
    name: str
    file: Path
    parameters: tuple[Symbol, ...]
    body: Node
    start: int = 0
    """The offset of its definition in the file."""
