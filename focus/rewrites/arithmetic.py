"""Multiplication and division for a processor whose multiplier takes only 16 bits.

These rewrites put text around two operands and leave the rest as it is, so they reach any
statement, in a loop or not. Each operand is still evaluated once.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from focus.frontend.tree import Function, Kind, Node
from focus.rewrites.expressions import SIGNED, UNSIGNED
from focus.rewrites.ranges import Range, Ranges, limits
from focus.rewrites.text import Page, Text, extent

_OPERATORS = ("*", "/", "%", "/=", "%=")
_HALVES = {"short": Range(-(1 << 15), (1 << 15) - 1), "unsigned short": Range(0, (1 << 16) - 1)}
_WORD, _UNSIGNED_WORD = Range(-(1 << 31), (1 << 31) - 1), Range(0, (1 << 32) - 1)

_FUNCTIONS = {
    "focus_high": """unsigned focus_high(unsigned a, unsigned b)
{
    unsigned short a0 = a, a1 = a >> 16, b0 = b, b1 = b >> 16;
    unsigned middle = (unsigned)a1 * b0 + ((unsigned)a0 * b0 >> 16);
    return (unsigned)a1 * b1 + (middle >> 16) + (((unsigned)a0 * b1 + (middle & 0xffff)) >> 16);
}""",
    "focus_product": """unsigned long long focus_product(unsigned a, unsigned b)
{
    return (unsigned long long)focus_high(a, b) << 32 | a * b;
}""",
    "focus_signed_product": """long long focus_signed_product(int a, int b)
{
    unsigned high = focus_high(a, b) - (a >> 31 & b) - (b >> 31 & a);
    return (unsigned long long)high << 32 | (unsigned)a * b;
}""",
    "focus_long_product": """unsigned long long focus_long_product(
    unsigned long long a, unsigned long long b)
{
    unsigned high = focus_high(a, b) + (unsigned)(a >> 32) * (unsigned)b;
    high += (unsigned)a * (unsigned)(b >> 32);
    return (unsigned long long)high << 32 | (unsigned)a * (unsigned)b;
}""",
    "focus_divide": """unsigned focus_divide(
    unsigned a, unsigned b, unsigned magic, int shift, int rest)
{
    unsigned high = focus_high(a, magic), quotient = (((a - high) >> 1) + high) >> shift;
    return rest ? a - quotient * b : quotient;
}""",
    "focus_signed_divide": """int focus_signed_divide(
    int a, unsigned b, unsigned magic, int shift, int rest)
{
    unsigned sign = a >> 31;
    return (focus_divide((a ^ sign) - sign, b, magic, shift, rest) ^ sign) - sign;
}""",
}
"""Each calls only those above it. `unsigned` has 32 bits wherever they are used."""


class Spelling(NamedTuple):
    """What goes before, between and after an operator's operands."""

    before: str
    between: str
    after: str


def narrow(node: Node, ranges: Ranges) -> Spelling | None:
    """One multiplication in place of three, where both operands are known to fit 16 bits."""
    if node.operator != "*" or any(each.value is not None for each in node.children):
        return None
    if all(each.type.size <= 2 for each in node.children):
        return None
    left, right = (
        next((name for name, half in _HALVES.items() if ranges.of(each).within(half)), None)
        for each in node.children
    )
    if not (left and right):
        return None
    word = "unsigned" if left == right == "unsigned short" else "int"
    return Spelling(f"(({node.type.basic})(({word})({left})(", f") * ({right})(", ")))")


def multiply(node: Node, ranges: Ranges) -> Spelling | None:
    """A 64-bit product without the library's call, and with less work if the operands fit 32."""
    if node.operator != "*" or node.type.size != 8 or any(map(_is_shift, node.children)):
        return None
    shorter = (
        name
        for name, word in (("focus_product", _UNSIGNED_WORD), ("focus_signed_product", _WORD))
        if all(ranges.of(each).within(word) for each in node.children)
    )
    return Spelling(f"(({node.type.basic}){next(shorter, 'focus_long_product')}(", ", ", "))")


def divide(node: Node, ranges: Ranges) -> Spelling | None:
    """By a constant, as a product with its reciprocal (Granlund and Montgomery, 1994)."""
    dividend, divisor = node.children
    amount, basic = divisor.value or 0, node.type.basic
    if node.operator[0] not in "/%" or node.type.size != 4 or _is_shift(divisor):
        return None
    if not 2 < amount <= limits(node.type).high:
        return None
    shift = amount.bit_length()
    magic = (((1 << shift) - amount) << 32) // amount + 1
    is_signed = basic in SIGNED and ranges.of(dividend).low < 0
    call = f"({basic})focus_{'signed_' * is_signed}divide("
    rest = f", {magic}u, {shift - 1}, {int(node.operator[0] == '%')})"
    if node.kind is Kind.BINARY:
        return Spelling(f"({call}", ", ", f"{rest})")
    if dividend.symbol and node.type.is_plain and divisor.type.basic in ("int", basic):
        return Spelling("", f" = {call}{dividend.symbol.name}, ", rest)
    return None


def _is_shift(operand: Node) -> bool:
    return operand.value is not None and operand.value.bit_count() <= 1


RULES: Mapping[str, Callable[[Node, Ranges], Spelling | None]] = {
    "narrow": narrow,
    "multiply": multiply,
    "divide": divide,
}
"""The first that applies to an operator prevails."""


class _Edit(NamedTuple):
    start: int
    end: int
    turn: int
    """Among those at one place. An outer operator opens first and closes last."""
    text: str


def respelled(
    page: Page, functions: Sequence[Function], ranges: Ranges, rules: Collection[str]
) -> bytes | None:
    """The file with those rules applied throughout the functions, or None if none applies."""
    if not page.words.isdisjoint(name.encode() for name in _FUNCTIONS):
        return None
    # C89 has no `long long`.
    barred = multiply if page.is_c89 else None
    chosen = [rule for name, rule in RULES.items() if name in rules and rule is not barred]
    edits: list[_Edit] = []
    for turn, node in enumerate(_operators(page, functions), 1):
        if spelling := next(filter(None, (rule(node, ranges) for rule in chosen)), None):
            left, right = map(extent, node.children)
            lines = page.newline * page.content.count(b"\n", left.end, right.start)
            edits += [
                _Edit(left.start, left.start, turn, spelling.before),
                _Edit(left.end, right.start, turn, spelling.between + lines),
                _Edit(right.end, right.end, -turn, spelling.after),
            ]
    if not edits:
        return None
    if definitions := _definitions("".join(edit.text for edit in edits), page):
        at = min(function.start for function in functions)
        if b"__LINE__" in page.words:
            line = 1 + page.content.count(b"\n", 0, at)
            definitions += f"#line {line}{page.newline}"
        edits.append(_Edit(at, at, 0, definitions))
    parts, done = [], 0
    for edit in sorted(edits):
        parts += [page.content[done : edit.start], edit.text.encode()]
        done = edit.end
    return b"".join([*parts, page.content[done:]])


def _operators(page: Page, functions: Sequence[Function]) -> Iterator[Node]:
    """Those on integers that stand in the text with both their operands, outermost first."""
    for function in functions:
        text = Text(page.content, function)
        for node in function.body.walk():
            is_wanted = node.kind in (Kind.BINARY, Kind.ASSIGN) and node.operator in _OPERATORS
            if is_wanted and node.type.basic in SIGNED + UNSIGNED and text.shows_operands(node):
                yield node


def _definitions(used: str, page: Page) -> str:
    text = ""
    for name, definition in reversed(_FUNCTIONS.items()):
        if f"{name}(" in used + text:
            text = f"static __inline {definition}\n\n{text}"
    return text.replace("\n", page.newline)
