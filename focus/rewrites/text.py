"""What a function's text shows beyond its tree: where macros, directives and statements end."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from focus.frontend.tree import IN_MACRO, Extent, Function, Kind, Node
from focus.rewrites.refusal import require

_SEPARATORS = bytes(c if chr(c).isalnum() or c == ord("_") else ord(" ") for c in range(256))
_HARMLESS_PRAGMAS = ([b"pragma", b"scop"], [b"pragma", b"endscop"])
_LONGEST_OPERATION = 400
_KEYWORDS = frozenset(b"if for while switch return else do".split())
_BRACKETS = re.compile(
    rb"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\b(\w+)\s*\(|[()]""", re.DOTALL
)


def words(text: bytes) -> list[bytes]:
    return text.translate(_SEPARATORS).split()


def has_directive(text: bytes) -> bool:
    """Whether it has one that may change what the code means."""
    lines = (line for line in text.splitlines() if line.lstrip().startswith(b"#"))
    return b"_Pragma" in text or any(words(line) not in _HARMLESS_PRAGMAS for line in lines)


def extent(node: Node) -> Extent:
    assert node.extent
    return node.extent


class Page:
    """One file's text, and how it is laid out."""

    def __init__(self, content: bytes, flags: Sequence[str]) -> None:
        self.content = content
        self.words = frozenset(words(content))
        self.newline = "\r\n" if b"\r\n" in content else "\n"
        dialects = [flag for flag in flags if flag.startswith("-std=") or flag == "-ansi"]
        self.is_c89 = bool(dialects) and dialects[-1].endswith(("89", "90", "199409", "ansi"))

    def margin(self, offset: int) -> str:
        """The blanks that start the line."""
        line = self.content[self.content.rfind(b"\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip(b" \t"))].decode()

    def indent(self, start: int, end: int) -> str:
        """By how much a statement's second line is indented beyond its first."""
        outer = self.margin(start)
        for line in self.content[start:end].splitlines()[1:2]:
            inner = line[: len(line) - len(line.lstrip(b" \t"))].decode()
            if inner.startswith(outer) and inner != outer:
                return inner.removeprefix(outer)
        return "\t" if "\t" in outer else "    "


class Text:
    """One function's text."""

    def __init__(self, content: bytes, function: Function) -> None:
        self.content, self._body = content, function.body
        nodes = list(function.body.walk())
        self._leaves = sorted(n.extent.start for n in nodes if n.extent and not n.children)
        symbols = [*function.parameters, *(n.symbol for n in nodes if n.kind is Kind.DECLARATION)]
        self._locals = {symbol.name.encode() for symbol in symbols if symbol}
        self.unseen = {word for node in nodes for word in self._unseen(node)}
        """The words in what the tree leaves out: the lengths of arrays, and huge initialisers."""

    def _unseen(self, node: Node) -> list[bytes]:
        if node.kind is not Kind.DECLARATION or not node.symbol:
            return []
        text = b"" if node.children else self.content[extent(node).start : extent(node).end]
        return words(node.symbol.type.spelling.encode() + b" " + text.partition(b"{")[2])

    def loop(self, node: Node) -> Extent:
        """All of a `for` statement's text, which must hold nothing else."""
        start, end = extent(node).start, extent(node).end
        is_written = node.text != IN_MACRO and words(self.content[start : start + 4]) == [b"for"]
        require(is_written, "its header is hidden in a macro")
        last = node
        while last.kind in (Kind.LOOP, Kind.IF) and last.operator != "?:":
            last = last.children[-1]
        if last.kind not in (Kind.BLOCK, Kind.EMPTY):
            # The tree leaves out the semicolon, and the brackets that close a macro's arguments.
            semicolon = self.content.find(b";", end)
            require(not self.content[end:semicolon].strip(b") \t\r\n"), "it ends in a macro")
            end = semicolon + 1
        text = self.content[start:end]
        is_whole = text.endswith((b";", b"}")) and text.count(b"(") == text.count(b")")
        leaves = sum(1 for part in node.walk() if part.extent and not part.children)
        require(is_whole and self._count(start, end) == leaves, "it ends in a macro")
        require(not has_directive(text), "it holds a preprocessor directive")
        require(b"\\\n" not in text.replace(b"\r", b""), "it has a spliced line")
        require(not self._follows_pragma(start), "a pragma applies to it")
        return Extent(start, end)

    def _follows_pragma(self, start: int) -> bool:
        """Whether there is one since the previous statement."""
        previous = max(self.content.rfind(mark, max(start - 400, 0), start) for mark in b";{}")
        gap = self.content[max(previous, start - 400, 0) : start]
        return b"pragma" in gap.lower() and has_directive(gap)

    def shows_operator(self, node: Node) -> bool:
        """Whether the node's operator stands in the text, and not in a macro."""
        parts = [extent(part) for part in node.children]
        gaps = [self.content[a.end : b.start].strip() for a, b in pairwise(parts)]
        match node.kind:
            case Kind.BINARY | Kind.ASSIGN:
                return gaps == [node.operator.encode()]
            case Kind.INDEX:
                return gaps == [b"["]
            case Kind.IF:
                return gaps == [b"?", b":"]
            case Kind.CALL:
                return gaps == [b"(", *[b","] * (len(gaps) - 1)]
            case Kind.DECLARATION:
                return self.content[extent(node).start : parts[0].start].rstrip().endswith(b"=")
        return True

    def shows_operands(self, node: Node) -> bool:
        """Whether text may be put around each operand of a binary operator.

        A macro within an operand must stand for a whole operand, or it could end elsewhere.
        """
        whole = extent(node)
        text = self.content[whole.start : whole.end]
        if whole.end - whole.start > _LONGEST_OPERATION or b"#" in text:
            return False
        return (
            self.shows_operator(node)
            and self._is_outside_macros(extent(node.children[0]).end)
            and all(self._stands_alone(part) for part in node.children)
        )

    def _stands_alone(self, node: Node) -> bool:
        start, end = extent(node).start, extent(node).end
        text = self.content[start:end]
        leaves = sum(1 for part in node.walk() if part.extent and not part.children)
        return (
            bool(text)
            and text.count(b"(") == text.count(b")")
            and self._count(start, end) == leaves
        )

    def _is_outside_macros(self, offset: int) -> bool:
        """A macro may use its argument twice, or make a string of it."""
        return not any(start <= offset < end for start, end in self._macro_arguments)

    @cached_property
    def _macro_arguments(self) -> list[tuple[int, int]]:
        """The brackets after each name that is neither a keyword nor a function that is called."""
        found, opened = [], []
        body = extent(self._body)
        called = {n.callee.encode() for n in self._body.walk() if n.callee} | _KEYWORDS
        for match in _BRACKETS.finditer(self.content, body.start, body.end):
            if match[0].endswith(b"("):
                opened.append(match.end() if match[1] and match[1] not in called else None)
            elif match[0] == b")" and opened and (start := opened.pop()):
                found.append((start, match.end()))
        return found

    def quote(self, constant: Node) -> str:
        """An operand of such a node as it is written, or nothing if that can't be moved."""
        start, end = extent(constant).start, extent(constant).end
        text = self.content[start:end]
        is_whole = self._count(start, end) == 1 and text.count(b"(") == text.count(b")")
        is_movable = self._locals.isdisjoint(words(text)) and b"__" not in text
        is_simple = text.isascii() and b"\n" not in text and b"," not in text
        return text.decode() if is_whole and is_movable and is_simple else ""

    def _count(self, start: int, end: int) -> int:
        return bisect_left(self._leaves, end) - bisect_left(self._leaves, start)
