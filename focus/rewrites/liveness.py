"""Which local variables may be read after each loop before they are assigned again."""

from collections.abc import Collection

from focus.frontend.tree import Function, Kind, Node, Symbol

type _Symbols = frozenset[Symbol]
_NONE: _Symbols = frozenset()


class Liveness:
    def __init__(self, function: Function, unseen: Collection[bytes]) -> None:
        """`unseen` names the variables that may be read where the tree doesn't show it."""
        self._unseen = unseen
        self._exposed: dict[Node, _Symbols] = {}
        self._assigned: dict[Node, _Symbols] = {}
        self._entered: set[Node] = set()
        """The statements with a label or a case within, where control can enter part way."""
        self._after: dict[Node, _Symbols] = {}
        nodes = list(function.body.walk())
        for node in reversed(nodes):
            self._summarise(node)
        jumps = any(node.operator == "goto" for node in nodes)
        self._spread(function.body, self._exposed[function.body] if jumps else _NONE)

    def is_private(self, symbol: Symbol, loop: Node) -> bool:
        """Whether no value of the variable passes into, between or out of the loop's iterations."""
        parts = loop.children[1:]
        return not self.is_read_after(symbol, loop) and all(
            symbol not in self._exposed[p] for p in parts
        )

    def is_read_after(self, symbol: Symbol, loop: Node) -> bool:
        if symbol.is_static or symbol.name.encode() in self._unseen:
            return True
        return loop not in self._after or symbol in self._after[loop]

    def _summarise(self, node: Node) -> None:
        parts = node.children
        if node.kind in (Kind.CASE, Kind.OTHER) or not self._entered.isdisjoint(parts):
            is_expression = node.type.size > 0
            if not is_expression:
                self._entered.add(node)
        exposed = assigned = _NONE
        if node.kind is Kind.NAME and node.symbol:
            exposed = _NONE if node.symbol.is_static else frozenset([node.symbol])
        elif node.operator == "=" and parts[0].symbol:
            exposed, assigned = self._exposed[parts[1]], frozenset([parts[0].symbol])
        elif node in self._entered:
            exposed = _NONE.union(*(self._exposed[part] for part in parts))
        elif node.kind is Kind.BLOCK or node.operator == ",":
            for part in reversed(parts):
                exposed = self._exposed[part] | (exposed - self._assigned[part])
            if node.operator == ",":
                assigned = self._assigned[parts[0]] | self._assigned[parts[1]]
        elif node.kind is Kind.LOOP:
            assigned = self._assigned[parts[0]]
            exposed = self._exposed[parts[0]] | (self._repeated(node) - assigned)
        else:
            exposed = _NONE.union(*(self._exposed[part] for part in parts))
            if node.kind is Kind.DECLARATION and node.symbol:
                assigned = frozenset([node.symbol])
        if node.kind is Kind.BLOCK and all(part.kind is Kind.DECLARATION for part in parts):
            assigned = _NONE.union(*(self._assigned[part] for part in parts))
        self._exposed[node], self._assigned[node] = exposed, assigned

    def _repeated(self, loop: Node) -> _Symbols:
        return _NONE.union(*(self._exposed[part] for part in loop.children[1:]))

    def _spread(self, body: Node, always: _Symbols) -> None:
        # `floor` is what is live wherever a jump from within the statement may land.
        pending = [(body, always, always)]
        while pending:
            node, live, floor = pending.pop()
            if node.kind is Kind.BLOCK:
                for part in reversed(node.children):
                    pending.append((part, live, floor))
                    live = self._exposed[part] | (live - self._assigned[part]) | floor
            elif node.kind is Kind.LOOP:
                self._after[node] = live
                again = live | self._repeated(node)
                pending.append((node.children[3], again, again))
            elif node.kind in (Kind.IF, Kind.SWITCH, Kind.CASE):
                inner = live if node.kind is Kind.SWITCH else floor
                pending += [(part, live, inner) for part in node.children]
