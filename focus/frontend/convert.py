"""Turns libclang's cursors into the loop tree."""

from collections.abc import Sequence
from dataclasses import replace

from clang.cindex import Cursor, CursorKind, SourceLocation, SourceRange, TokenKind, TranslationUnit

from focus.frontend import libclang
from focus.frontend.tree import (
    DECLARES_MORE,
    IMPLIED,
    IN_MACRO,
    VOID,
    Category,
    Extent,
    Function,
    Kind,
    Node,
    Symbol,
    Type,
)

_KINDS = {
    CursorKind.COMPOUND_STMT.value: (Kind.BLOCK, ""),
    CursorKind.DECL_STMT.value: (Kind.BLOCK, ""),
    CursorKind.VAR_DECL.value: (Kind.DECLARATION, ""),
    CursorKind.FOR_STMT.value: (Kind.LOOP, "for"),
    CursorKind.WHILE_STMT.value: (Kind.LOOP, "while"),
    CursorKind.DO_STMT.value: (Kind.LOOP, "do"),
    CursorKind.IF_STMT.value: (Kind.IF, "if"),
    CursorKind.CONDITIONAL_OPERATOR.value: (Kind.IF, "?:"),
    CursorKind.SWITCH_STMT.value: (Kind.SWITCH, ""),
    CursorKind.CASE_STMT.value: (Kind.CASE, ""),
    CursorKind.DEFAULT_STMT.value: (Kind.CASE, ""),
    CursorKind.BREAK_STMT.value: (Kind.JUMP, "break"),
    CursorKind.CONTINUE_STMT.value: (Kind.JUMP, "continue"),
    CursorKind.GOTO_STMT.value: (Kind.JUMP, "goto"),
    CursorKind.INDIRECT_GOTO_STMT.value: (Kind.JUMP, "goto"),
    CursorKind.RETURN_STMT.value: (Kind.JUMP, "return"),
    CursorKind.NULL_STMT.value: (Kind.EMPTY, ""),
    CursorKind.INTEGER_LITERAL.value: (Kind.CONSTANT, ""),
    CursorKind.FLOATING_LITERAL.value: (Kind.CONSTANT, ""),
    CursorKind.CHARACTER_LITERAL.value: (Kind.CONSTANT, ""),
    CursorKind.STRING_LITERAL.value: (Kind.CONSTANT, ""),
    CursorKind.CXX_UNARY_EXPR.value: (Kind.CONSTANT, ""),  # sizeof and _Alignof
    CursorKind.DECL_REF_EXPR.value: (Kind.NAME, ""),
    CursorKind.UNARY_OPERATOR.value: (Kind.UNARY, ""),
    CursorKind.BINARY_OPERATOR.value: (Kind.BINARY, ""),
    CursorKind.COMPOUND_ASSIGNMENT_OPERATOR.value: (Kind.ASSIGN, ""),
    CursorKind.ARRAY_SUBSCRIPT_EXPR.value: (Kind.INDEX, ""),
    CursorKind.MEMBER_REF_EXPR.value: (Kind.MEMBER, ""),
    CursorKind.CALL_EXPR.value: (Kind.CALL, ""),
    CursorKind.CSTYLE_CAST_EXPR.value: (Kind.CAST, ""),
}
_EXPRESSIONS = range(100, 200)
_CODE = frozenset([*range(100, 300), CursorKind.VAR_DECL.value])
_WRAPPERS = (CursorKind.PAREN_EXPR.value, CursorKind.UNEXPOSED_EXPR.value)
_OTHER = (Kind.OTHER, "")
_MISSING = Node(Kind.EMPTY)

type _Part = Node | Cursor
"""A cursor stands for a constant expression, to be evaluated once the whole of it is known."""


class Converter:
    """Converts parts of one file, so that each declaration in it gets one symbol."""

    def __init__(self, unit: TranslationUnit) -> None:
        self._unit = unit
        self._symbols: dict[int, Symbol] = {}
        self._types = libclang.Types()

    def function(self, definition: Cursor) -> Function:
        *header, body = libclang.children(definition)
        parameters = tuple(
            self._symbol(part)
            for part in header
            if libclang.kind(part) == CursorKind.PARM_DECL.value
        )
        name = libclang.name(definition)
        start = libclang.extent(definition).start
        return Function(name, libclang.file_of(body), parameters, self.node(body), start)

    def node(self, root: Cursor) -> Node:
        order, pending = [], [root]
        while pending:
            cursor = pending.pop()
            code = libclang.kind(cursor)
            children = _children(cursor, code, self._types)
            order.append((cursor, code, len(children)))
            pending += children
        done: list[_Part] = []
        for cursor, code, count in reversed(order):
            first = len(done) - count
            done[first:] = [self._convert(cursor, code, done[first:])]
        return self._finish(done[0])

    def _convert(self, cursor: Cursor, code: int, parts: Sequence[_Part]) -> _Part:
        if code in _WRAPPERS and len(parts) == 1:
            return self._unwrap(cursor, code, parts[0])
        kind, operator = _classify(cursor, code)
        if kind is Kind.NAME:
            return self._name(cursor)
        folds = kind in (Kind.UNARY, Kind.BINARY, Kind.CAST) or operator == "?:"
        if kind is Kind.CONSTANT or (folds and not any(isinstance(p, Node) for p in parts)):
            return cursor
        children = tuple(map(self._finish, parts))
        text = ""
        if kind is Kind.LOOP:
            children, is_guess = self._loop_parts(cursor, operator, children)
            text = IN_MACRO if is_guess or libclang.starts_in_macro_argument(cursor) else ""
        elif code == CursorKind.DECL_STMT.value and len(libclang.children(cursor)) > len(parts):
            text = DECLARES_MORE
        elif kind is Kind.INDEX and children[0].type.category is Category.INTEGER:
            children = children[::-1]
        symbol = self._symbol(cursor) if kind is Kind.DECLARATION else None
        type_ = self._types.of(cursor) if code in _EXPRESSIONS else VOID
        if kind is Kind.MEMBER:
            text = libclang.name(cursor)
            if not libclang.is_plain_member(cursor):
                type_ = replace(type_, is_plain=False)
        # libclang would descend a whole chain of operators for each one's extent.
        is_chained = kind in (Kind.BINARY, Kind.ASSIGN) or operator == "?:"
        extent = _spanning(children) if is_chained else libclang.extent(cursor)
        return Node(kind, operator, children, type_, symbol, extent=extent, text=text)

    def _unwrap(self, cursor: Cursor, code: int, inner: _Part) -> _Part:
        """Drops parentheses, and the implied casts that cost nothing."""
        if not isinstance(inner, Node):
            return cursor
        if code == CursorKind.PAREN_EXPR.value:
            return replace(inner, extent=libclang.extent(cursor))
        if inner.type.category in (Category.INTEGER, Category.FLOAT):
            outer = self._types.of(cursor)
            if {inner.type.category, outer.category} == {Category.INTEGER, Category.FLOAT}:
                return Node(Kind.CAST, "", (inner,), outer, extent=inner.extent, text=IMPLIED)
        return inner

    def _finish(self, part: _Part) -> Node:
        if isinstance(part, Node):
            return part
        type_ = self._types.of(part)
        value = libclang.integer_value(part) if type_.category is Category.INTEGER else None
        real = libclang.float_value(part) if type_.basic in ("float", "double") else None
        text = "" if real is None else repr(real)
        return Node(Kind.CONSTANT, type=type_, value=value, extent=libclang.extent(part), text=text)

    def _name(self, cursor: Cursor) -> _Part:
        declaration = libclang.referenced(cursor)
        if libclang.kind(declaration) == CursorKind.ENUM_CONSTANT_DECL.value:
            return cursor
        symbol = self._symbol(declaration)
        is_integer = symbol.type.category is Category.INTEGER
        if is_integer and symbol.type.is_const and libclang.integer_value(cursor) is not None:
            return cursor
        return Node(Kind.NAME, type=symbol.type, symbol=symbol, extent=libclang.extent(cursor))

    def _symbol(self, declaration: Cursor) -> Symbol:
        address = libclang.canonical(declaration).data[0]
        if address not in self._symbols:
            type_ = self._types.of(declaration)
            is_parameter = libclang.kind(declaration) == CursorKind.PARM_DECL.value
            if is_parameter and type_.category in (Category.ARRAY, Category.FUNCTION):
                size = libclang.pointer_size(self._unit)
                type_ = Type(Category.POINTER, size, type_.spelling)
            is_static = libclang.has_static_storage(declaration) == 1
            self._symbols[address] = Symbol(libclang.name(declaration), type_, is_static)
        return self._symbols[address]

    def _loop_parts(
        self, loop: Cursor, form: str, parts: tuple[Node, ...]
    ) -> tuple[tuple[Node, ...], bool]:
        """The loop's four children, and whether their places are a guess."""
        if form != "for":
            condition, body = parts if form == "while" else parts[::-1]
            return (_MISSING, condition, _MISSING, body), False
        *clauses, body = parts
        if len(clauses) == 3:
            return parts, False
        # libclang leaves out missing clauses without saying which they are.
        places = self._written_places(loop, clauses, body)
        placed = dict(zip(places or _likely_places(clauses), clauses, strict=True))
        return (*(placed.get(place, _MISSING) for place in range(3)), body), places is None

    def _written_places(self, loop: Cursor, clauses: list[Node], body: Node) -> list[int] | None:
        """How many semicolons precede each clause, or None if a macro hides them."""
        assert body.extent
        file = libclang.file_handle(loop)
        ends = (libclang.extent(loop).start, body.extent.start)
        header = SourceRange.from_locations(
            *(SourceLocation.from_offset(self._unit, file, offset) for offset in ends)
        )
        semicolons = [
            token.location.offset
            for token in self._unit.get_tokens(extent=header)
            if token.kind is TokenKind.PUNCTUATION and token.spelling == ";"
        ]
        semicolons = [offset for offset in semicolons if offset < body.extent.start]
        places = [sum(at < c.extent.start for at in semicolons) for c in clauses if c.extent]
        return places if len(semicolons) == 2 and len(set(places)) == len(clauses) else None


def _likely_places(clauses: list[Node]) -> list[int]:
    """Tells a loop's clauses apart by what they do."""

    def place(clause: Node) -> int:
        while clause.operator == ",":
            clause = clause.children[0]
        if clause.kind is Kind.BLOCK or clause.operator == "=":
            return 0
        return 2 if clause.kind in (Kind.ASSIGN, Kind.INCREMENT) else 1

    places = [place(clause) for clause in clauses]
    if len(places) == 2:
        return [1, 2] if places[0] == 1 else [0, 1 if places[1] == 1 else 2]
    return places


def _children(cursor: Cursor, code: int, types: libclang.Types) -> list[Cursor]:
    kind, _ = _KINDS.get(code, _OTHER)
    if kind is Kind.CONSTANT or kind is Kind.NAME:
        return []
    if kind is Kind.DECLARATION:
        value = libclang.initialiser(cursor)
        is_small = types.of(cursor).size <= libclang.LARGEST_INITIALISER
        return [value] if is_small and libclang.kind(value) in _EXPRESSIONS else []
    children = [child for child in libclang.children(cursor) if libclang.kind(child) in _CODE]
    # A case's value, and the sizes in a cast's type, come first.
    return children[-1:] if kind is Kind.CASE or kind is Kind.CAST else children


def _classify(cursor: Cursor, code: int) -> tuple[Kind, str]:
    kind, operator = _KINDS.get(code, _OTHER)
    if kind is Kind.UNARY:
        operator = libclang.unary_operator(cursor)
        return (Kind.INCREMENT if operator in ("x++", "x--", "++x", "--x") else kind), operator
    if kind is Kind.BINARY or kind is Kind.ASSIGN:
        operator = libclang.binary_operator(cursor)
        return (Kind.ASSIGN if operator == "=" else kind), operator
    return kind, operator


def _spanning(nodes: Sequence[Node]) -> Extent:
    extents = [node.extent for node in nodes if node.extent]
    return Extent(min(each.start for each in extents), max(each.end for each in extents))
