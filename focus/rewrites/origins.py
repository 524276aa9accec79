"""What one file shows about its pointers and functions, given how often the program names each."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from focus.frontend.tree import Category, Function, Kind, Node, Symbol

ALLOCATORS = frozenset({"malloc", "calloc", "aligned_alloc"})
PURE = ("abs", "labs", "fabs", "fabsf", "sqrt", "sqrtf", "floor", "floorf", "ceil", "ceilf")
"""At most they set `errno`, and always to the same value."""

DEEPEST = 40
"""How many calls or pointers are followed before giving up."""

type End = tuple[Symbol, bool]
"""A variable, and whether what it points to is meant rather than itself."""
type _Origin = End | Node | None
"""A variable's storage, what a parameter pointed to on entry, an allocation, or anything."""


class Origins:
    def __init__(self, functions: Sequence[Function], mentions: Mapping[str, int]) -> None:
        """A name with more mentions than the functions show is used in some unknown way."""
        self._functions = {function.name: function for function in functions}
        self._mentions = mentions
        self._addressed: set[Symbol] = set()
        self._uses: Counter[str] = Counter()
        self._values: dict[Symbol, list[Node]] = defaultdict(list)
        self._calls: dict[str, list[tuple[Function, Node]]] = defaultdict(list)
        self._pure: dict[str, bool] = {}
        self._bulk: dict[str, int] = {}
        self._apart: dict[tuple[str, _Origin, _Origin], bool] = {}
        for function in functions:
            for node in function.body.walk():
                self._note(function, node)

    def _note(self, function: Function, node: Node) -> None:
        if node.kind is Kind.NAME and node.symbol:
            self._uses[node.symbol.name] += 1
        elif node.kind is Kind.DECLARATION and node.symbol:
            self._values[node.symbol] += node.children
        elif node.kind is Kind.ASSIGN and node.operator == "=" and node.children[0].symbol:
            self._values[node.children[0].symbol].append(node.children[1])
        elif node.callee:
            self._calls[node.callee].append((function, node))
        elif node.kind is Kind.OTHER and node.type.category is Category.OTHER:
            # Inline assembly can write to any variable that it names.
            self._addressed.update(c.symbol for c in node.children if c.symbol)
        elif _is_address(node) and node.children[0].symbol:
            self._addressed.add(node.children[0].symbol)

    def in_memory(self, symbol: Symbol) -> bool:
        """Whether a pointer may reach the variable."""
        if symbol.type.category in (Category.ARRAY, Category.RECORD) or symbol in self._addressed:
            return True
        return symbol.is_static and self._mentions.get(symbol.name) != self._uses[symbol.name]

    def is_pure(self, name: str, depth: int = 0) -> bool:
        """Whether a call's only effect is a result that depends only on its arguments."""
        if name not in self._functions:
            return name in PURE
        if name not in self._pure:
            self._pure[name] = False
            nodes = self._functions[name].body.walk()
            self._pure[name] = depth < DEEPEST and all(self._is_local(n, depth) for n in nodes)
        return self._pure[name]

    def bulk(self, name: str, depth: int = 0) -> int:
        """The nodes that a call may become once inlined."""
        if name in self._functions and name not in self._bulk and depth < DEEPEST:
            self._bulk[name] = 0
            nodes = list(self._functions[name].body.walk())
            callees = (self.bulk(node.callee, depth + 1) for node in nodes if node.callee)
            self._bulk[name] = len(nodes) + sum(callees)
        return self._bulk.get(name, 0)

    def _is_local(self, node: Node, depth: int) -> bool:
        if node.kind is Kind.CALL:
            return bool(node.callee and self.is_pure(node.callee, depth + 1))
        if node.symbol and not node.function_name:
            return not node.symbol.is_static and node.symbol.type.is_plain
        is_indirect = node.kind is Kind.UNARY and node.operator == "*"
        return not is_indirect and node.kind not in (Kind.INDEX, Kind.MEMBER, Kind.OTHER)

    def apart(self, function: Function, one: End, other: End) -> bool:
        """Whether the two lie in different objects, in every call of the function."""
        first, second = (
            self._held(function, end[0], set()) if end[1] else {end} for end in (one, other)
        )
        return all(self._differ(function, a, b, 0) for a in first for b in second)

    def _differ(self, function: Function, one: _Origin, other: _Origin, depth: int) -> bool:
        if one is None or other is None or one == other:
            return False
        if not (_is_parameter(one) or _is_parameter(other)):
            return True
        key = function.name, one, other
        if key not in self._apart:
            self._apart[key] = False
            self._apart[key] = self._callers_differ(function, one, other, depth)
        return self._apart[key]

    def _callers_differ(self, function: Function, one: _Origin, other: _Origin, depth: int) -> bool:
        calls = self._calls[function.name]
        if not calls or self._mentions.get(function.name) != len(calls) or depth > DEEPEST:
            return False
        return all(
            self._differ(caller, a, b, depth + 1)
            for caller, call in calls
            for a in self._passed(function, one, caller, call)
            for b in self._passed(function, other, caller, call)
        )

    def _passed(
        self, callee: Function, origin: _Origin, caller: Function, call: Node
    ) -> set[_Origin]:
        if not isinstance(origin, tuple) or not origin[1]:
            return {origin}
        place = callee.parameters.index(origin[0]) + 1
        return (
            self._targets(caller, call.children[place], set())
            if place < len(call.children)
            else {None}
        )

    def _held(self, function: Function, pointer: Symbol, seen: set[Symbol]) -> set[_Origin]:
        if pointer.is_static or self.in_memory(pointer) or len(seen) > DEEPEST:
            return {None}
        if pointer in seen:
            return set()
        seen.add(pointer)
        found: set[_Origin] = {(pointer, True)} if pointer in function.parameters else set()
        return found.union(*(self._targets(function, v, seen) for v in self._values[pointer]))

    def _targets(self, function: Function, node: Node, seen: set[Symbol]) -> set[_Origin]:
        """What a pointer's value may point into."""
        is_object = False
        while True:
            is_object |= node.type.category is Category.ARRAY and node.kind in _OBJECTS
            if node.kind is Kind.NAME and node.symbol:
                if is_object:
                    return {(node.symbol, False)}
                is_pointer = node.type.category is Category.POINTER
                return self._held(function, node.symbol, seen) if is_pointer else {None}
            if is_object and node.kind is Kind.MEMBER:
                is_object = node.children[0].type.category is Category.RECORD
            elif is_object and (node.kind is Kind.INDEX or node.operator == "*"):
                is_object = False
            elif is_object or node.type.category is Category.INTEGER:
                return {None}
            elif _is_address(node):
                is_object = True
            elif node.callee in ALLOCATORS and node.callee not in self._functions:
                return {node}
            elif node.kind not in (Kind.CAST, Kind.INCREMENT) and node.operator not in ("+", "-"):
                return {None}
            node = node.children[0]


_OBJECTS = (Kind.NAME, Kind.INDEX, Kind.MEMBER, Kind.UNARY)


def _is_address(node: Node) -> bool:
    return node.kind is Kind.UNARY and node.operator == "&"


def _is_parameter(origin: _Origin) -> bool:
    return isinstance(origin, tuple) and origin[1]
