"""Everything that a file may store in each integer variable or array, or return from a function.

An array and the pointers into it share one holder. Any use that is not understood, such as a cast
of a pointer or a call of `memcpy`, leaves them with none.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from focus.frontend.tree import Category, Function, Kind, Node, Symbol
from focus.rewrites.text import Text, extent, words

_ADDRESSES = (Category.ARRAY, Category.POINTER)
_STATEMENTS = (Kind.BLOCK, Kind.LOOP)
_TESTS = frozenset({"if", "!", "&&", "||", "==", "!=", "<", "<=", ">", ">="})


@dataclass(eq=False)
class Holder:
    values: list[Node] = field(default_factory=list)
    types: set[str] = field(default_factory=set)
    """Those that it is read or written as."""
    is_known: bool = True


class Flow:
    def __init__(
        self,
        content: bytes,
        functions: Sequence[Function],
        variables: Sequence[Node],
        mentions: Mapping[str, int],
    ) -> None:
        """A name with more mentions than the functions show is used in some unknown way."""
        self._content, self._mentions = content, mentions
        self._functions = {function.name: function for function in functions}
        nodes = [node for function in functions for node in function.body.walk()]
        self._parents = {child: node for node in nodes for child in node.children}
        self._uses = Counter(n.symbol.name for n in nodes if n.kind is Kind.NAME and n.symbol)
        self._calls = Counter(node.callee for node in nodes)
        self._holders: dict[Symbol | str, Holder] = defaultdict(Holder)
        self._merged: dict[Holder, Holder] = {}
        self._read: dict[Node, Holder] = {}
        self._declared: set[Symbol] = set()
        self._addressed: set[Symbol] = set()
        for function in functions:
            self._function(function)
        for node in (*variables, *nodes):
            if node.kind is Kind.DECLARATION and node.symbol:
                self._declaration(node, node.symbol)
            elif node.kind is Kind.NAME and node.symbol and not node.function_name:
                self._use(node, node.symbol)
            elif node.callee in self._functions:
                self._call(node, self._functions[node.callee])
        for symbol in [*self._holders]:
            if isinstance(symbol, Symbol) and symbol not in self._declared:
                self._of(symbol).is_known = False

    def holder(self, node: Node) -> Holder | None:
        """Of the variable or element that the node reads, or of the function that it calls."""
        found = self._root(self._read[node]) if node in self._read else None
        return found if found and found.is_known and found.types == {node.type.basic} else None

    def is_tested_alone(self, choice: Node) -> bool:
        """Whether a `?:` starts by testing a variable that nothing can change before it ends."""
        symbol = choice.children[0].children[0].symbol
        if symbol is None or symbol.is_static or symbol in self._addressed:
            return False
        changes = (Kind.ASSIGN, Kind.INCREMENT, Kind.OTHER)
        return symbol.type.is_plain and all(node.kind not in changes for node in choice.walk())

    def _root(self, holder: Holder) -> Holder:
        while holder in self._merged:
            holder = self._merged[holder]
        return holder

    def _of(self, owner: Symbol | str) -> Holder:
        return self._root(self._holders[owner])

    def _merge(self, one: Symbol, other: Symbol) -> None:
        kept, dropped = sorted(map(self._of, (one, other)), key=lambda each: -len(each.values))
        if kept is not dropped:
            kept.values += dropped.values
            kept.types |= dropped.types
            kept.is_known &= dropped.is_known
            self._merged[dropped] = kept

    def _function(self, function: Function) -> None:
        if self._mentions.get(function.name) == self._calls[function.name]:
            self._declared.update(function.parameters)
        unseen = Text(self._content, function).unseen
        for node in function.body.walk():
            if node.operator == "return":
                self._of(function.name).values += node.children
            elif node.symbol and node.symbol.name.encode() in unseen:
                self._addressed.add(node.symbol)
                self._of(node.symbol).is_known = False

    def _call(self, call: Node, callee: Function) -> None:
        self._read[call] = result = self._of(callee.name)
        result.types.add(call.type.basic)
        given = call.children[1:]
        for place, parameter in enumerate(callee.parameters):
            if len(given) == len(callee.parameters):
                self._store(parameter, given[place])
            else:
                self._of(parameter).is_known = False

    def _declaration(self, node: Node, symbol: Symbol) -> None:
        text = self._content[extent(node).start : extent(node).end]
        name = symbol.name.encode()
        # The tree leaves out a huge initialiser, and another file may initialise a global.
        is_plain = b"=" not in text and name in words(text) and text.endswith((b"]", name))
        is_own = not symbol.is_static or (
            b"static" in words(text) and self._mentions.get(symbol.name) == self._uses[symbol.name]
        )
        self._declared.add(symbol)
        self._of(symbol).is_known &= is_own and (bool(node.children) or is_plain)
        for value in node.children:
            self._store(symbol, value)

    def _store(self, symbol: Symbol, value: Node) -> None:
        if symbol.type.category is Category.INTEGER:
            self._of(symbol).values.append(value)
        elif symbol.type.category is Category.ARRAY:
            self._of(symbol).values += _elements(value)
        elif symbol.type.category is Category.POINTER and (source := _source(value)):
            self._merge(symbol, source)
        else:
            self._of(symbol).is_known = False

    def _use(self, name: Node, symbol: Symbol) -> None:
        node = name
        while _is_step(parent := self._parents[node], node):
            node = parent
        is_target = parent.kind in (Kind.ASSIGN, Kind.INCREMENT) and parent.children[0] is node
        if parent.kind is Kind.OTHER or (parent.kind is Kind.UNARY and parent.operator == "&"):
            self._addressed.add(symbol)
            is_understood = False
        elif node.type.category is Category.INTEGER:
            self._read[node] = holder = self._of(symbol)
            holder.types.add(node.type.basic)
            holder.values += parent.children[1:] if is_target else ()
            is_understood = node.type.is_plain and (not is_target or parent.operator == "=")
        elif node.type.category in _ADDRESSES and _source(node) is symbol:
            if is_target and parent.operator == "=":
                self._store(symbol, parent.children[1])
            is_understood = self._is_followed(parent, node)
        else:
            is_understood = False
        self._of(symbol).is_known &= is_understood

    def _is_followed(self, user: Node, address: Node) -> bool:
        """Whether the address goes nowhere, or else to a pointer that will share its holder."""
        if user.kind in _STATEMENTS or user.operator in _TESTS:
            return user.kind is not Kind.BLOCK or not self._has_value(user)
        if user.kind is Kind.CALL and user.callee in self._functions:
            parameters = self._functions[user.callee].parameters
            if len(parameters) != len(user.children) - 1:
                return False
            target: Symbol | None = parameters[user.children.index(address) - 1]
        elif user.kind is Kind.ASSIGN and self._parents[user].kind in _STATEMENTS:
            target = None if self._has_value(self._parents[user]) else user.children[0].symbol
        else:
            target = user.symbol if user.kind is Kind.DECLARATION else None
        return target is not None and target.type.category is Category.POINTER

    def _has_value(self, block: Node) -> bool:
        """GNU C's `({ ... })` has that of its last statement."""
        return block in self._parents and self._parents[block].kind is Kind.OTHER


def _elements(initialiser: Node) -> Iterator[Node]:
    pending = [initialiser]
    while pending:
        node = pending.pop()
        if node.kind is Kind.OTHER and node.type.category is Category.ARRAY:
            pending += node.children
        else:
            yield node


def _is_step(parent: Node, child: Node) -> bool:
    """Whether the parent is the child's element, or an address in the same array."""
    if child.type.category not in _ADDRESSES or parent.children[0] is not child:
        return False
    if parent.kind is Kind.INDEX or (parent.kind is Kind.UNARY and parent.operator == "*"):
        return parent.type.category in (Category.ARRAY, Category.INTEGER)
    is_moved = parent.kind is Kind.BINARY and parent.operator in ("+", "-")
    return (is_moved or parent.kind is Kind.INCREMENT) and parent.type.category in _ADDRESSES


def _source(address: Node) -> Symbol | None:
    """The array or pointer that an address is worked out from."""
    while address.children and _is_step(address, address.children[0]):
        address = address.children[0]
    return address.symbol if address.type.category in _ADDRESSES else None
