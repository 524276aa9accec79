"""Writes statements as C, in the dialect and with the indentation of the code around them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count

from focus.frontend.tree import Symbol
from focus.rewrites.counting import tile_end
from focus.rewrites.expressions import (
    ASSIGNMENTS,
    EXACT,
    IMPURE,
    SIGNED,
    SUFFIXES,
    Expr,
    Variable,
    fits,
    plus,
)
from focus.rewrites.statements import Body, Declare, Do, If, Loop, Statement

_LEVELS = (
    {","}, ASSIGNMENTS, {"?:"}, {"||"}, {"&&"}, {"|"}, {"^"}, {"&"}, {"==", "!="},
    {"<", "<=", ">", ">="}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"},
)  # fmt: skip
_PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS) for op in ops}
_ASSIGNMENT, _PRODUCT, _PREFIX, _POSTFIX = 1, len(_LEVELS) - 1, len(_LEVELS), len(_LEVELS) + 1
# Compilers warn of these operators' operands unless they are in brackets.
_OPERAND_LEVELS = {"||": _PRECEDENCE["|"], **dict.fromkeys(["|", "^", "&", "<<", ">>"], _PRODUCT)}


@dataclass(frozen=True)
class Style:
    indent: str
    """One level of it."""
    mixes_declarations: bool
    """False in C89, where declarations only open a block."""
    words: Collection[bytes]
    """Every word in the file, which a new name must avoid."""


def declarator(spelling: str, name: str) -> str:
    """A declaration of a name, given how its type is written on its own."""
    place = min((spelling.find(mark) for mark in ")[" if mark in spelling), default=len(spelling))
    head, tail = spelling[:place].rstrip(), spelling[place:]
    if name.startswith("*") and tail.startswith("["):
        name = f"({name})"
    return f"{head}{'' if head.endswith('*') else ' '}{name}{tail}"


class Printer:
    def __init__(
        self, style: Style, free: Collection[Variable], outside: Collection[Symbol]
    ) -> None:
        """`outside` has the indices that are declared before the nest, and that it may reuse."""
        self._style, self._outside = style, outside
        self._names: dict[Variable, str] = {variable: variable.name for variable in free}
        self._taken = set(self._names.values())
        self._bounds: dict[Expr, str] = {}

    def lines(self, body: Body) -> list[str]:
        """The inside of a block."""
        taken, bounds = set(self._taken), dict(self._bounds)
        result: list[str] = []
        depth, may_declare = 0, True
        for statement in body:
            for line, declares in self._statement(statement):
                if declares and not may_declare and not self._style.mixes_declarations:
                    result.append(self._style.indent * depth + "{")
                    depth += 1
                result.append(self._style.indent * depth + line)
                may_declare = declares
            self._forget_bounds(statement)
        self._taken, self._bounds = taken, bounds
        return result + [self._style.indent * level + "}" for level in reversed(range(depth))]

    def versions(
        self, declarations: Body, test: Expr, body: Body, fallback: list[str]
    ) -> list[str]:
        """The body where a conjunction holds, and otherwise the lines of the fallback."""
        lines = [line for each in declarations for line, _ in self._statement(each)]
        tests = self.text(test).split(" && ")
        lines += [f"{'    ' if n else 'if ('}{each} &&" for n, each in enumerate(tests)]
        lines[-1] = lines[-1].removesuffix(" &&") + ") {"
        return [*lines, *self.indented(self.lines(body)), "} else {", *self.indented(fallback), "}"]

    def indented(self, lines: list[str]) -> list[str]:
        return [self._style.indent + line for line in lines]

    def _statement(self, statement: Statement) -> Iterator[tuple[str, bool]]:
        """Each line, and whether it is a declaration."""
        if statement.has_loop:
            for expr in statement.expressions:
                yield from ((line, True) for line in self._named_bounds(expr))
        match statement:
            case Do(expr=expr):
                yield f"{self.text(expr)};", False
            case Declare(variable=variable, value=value):
                initial = f" = {self.text(value, _ASSIGNMENT)}" if value else ""
                yield (
                    f"{declarator(variable.type.spelling, self._declare(variable))}{initial};",
                    True,
                )
            case If(condition=condition, then=then, otherwise=otherwise):
                then = _without_retest(condition, then)
                lines = [f"if ({self.text(condition)}) {{", *self.indented(self.lines(then))]
                if otherwise:
                    lines += ["} else {", *self.indented(self.lines(otherwise))]
                yield from ((line, False) for line in (*lines, "}"))
            case Loop():
                yield from ((line, False) for line in self._loop(statement))

    def _named_bounds(self, expr: Expr) -> Iterator[str]:
        if expr in self._bounds:
            return
        for arg in expr.args:
            yield from self._named_bounds(arg)
        if expr.op == "bound":
            value = self.text(expr, _ASSIGNMENT)
            name = self._declare(Variable("end", expr.type))
            self._bounds[expr] = name
            yield f"{declarator(expr.type.spelling, name)} = {value};"

    def _forget_bounds(self, statement: Statement) -> None:
        """A bound keeps its name until a statement may have changed its value."""
        self._bounds = {
            end: name
            for end, name in self._bounds.items()
            if not (end.loads or statement.calls) and end.variables.isdisjoint(statement.written)
        }

    def _loop(self, loop: Loop) -> list[str]:
        index = loop.variable
        is_declared = index.symbol in self._outside and index.name not in self._taken
        start = self.text(loop.start, _ASSIGNMENT)
        name = self._declare(index)
        declaration = declarator(index.type.spelling, name)
        is_inline = not is_declared and self._style.mixes_declarations
        sign = "+" if loop.step > 0 else "-"
        step = name + sign * 2 if abs(loop.step) == 1 else f"{name} {sign}= {abs(loop.step)}"
        if loop.is_tiles:
            step = f"{name} = {self.text(tile_end(loop))}"
        test = "" if loop.between else " " + self._test(loop, index)
        self._forget_bounds(loop)
        body = self.lines(loop.body)
        if loop.between:
            again = self._test(loop, plus(index, loop.step))
            body += [f"if (!({again}))", *self.indented(["break;"]), *self.lines(loop.between)]
        header = f"for ({declaration if is_inline else name} = {start};{test}; {step}) {{"
        lines = [*["#pragma GCC unroll 1"] * loop.is_sealed, header, *self.indented(body), "}"]
        self._taken.remove(name)
        return (
            lines
            if is_declared or is_inline
            else ["{", *self.indented([f"{declaration};", *lines]), "}"]
        )

    def _test(self, loop: Loop, index: Expr) -> str:
        op, sign, stop = ("<", 1, loop.stop) if loop.step > 0 else (">", -1, loop.stop)
        if stop.text == EXACT and stop.op == ("+" if sign > 0 else "-") and stop.args[1].value == 1:
            op, stop = op + "=", stop.args[0]
        elif stop.value == -1 and sign < 0 and fits(-1, index.type):
            op, stop = ">=", plus(stop, 1)
        return f"{self.text(index)} {op} {self.text(stop, _PRECEDENCE['<<'])}"

    def _declare(self, variable: Variable) -> str:
        for number in count():
            name = f"{variable.name}_{number}" if number else variable.name
            is_own = variable.symbol and not number
            if name not in self._taken and (is_own or name.encode() not in self._style.words):
                break
        self._taken.add(name)
        self._names[variable] = name
        return name

    def text(self, expr: Expr, least: int = 0) -> str:
        """In brackets if it binds less tightly than `least`."""
        if isinstance(expr, Variable):
            return self._names[expr]
        if expr.op == "bound" and expr in self._bounds:
            return self._bounds[expr]
        if expr.op in ("convert", "bound"):
            return self.text(expr.args[-1], least)
        text, level = self._operation(expr)
        return f"({text})" if level < least else text

    def _operation(self, expr: Expr) -> tuple[str, int]:
        op, args, text = expr.op, expr.args, self.text
        if op == "const":
            return _literal(expr)
        if op == "[]" and expr.text:
            return f"*{text(args[0], _PREFIX)}", _PREFIX
        if op == "[]":
            return f"{text(args[0], _POSTFIX)}[{text(args[1])}]", _POSTFIX
        if op == "." and args[0].op == "[]" and args[0].text:
            return f"{text(args[0].args[0], _POSTFIX)}->{expr.text}", _POSTFIX
        if op == ".":
            return f"{text(args[0], _POSTFIX)}.{expr.text}", _POSTFIX
        if op in ("call", IMPURE):
            return f"{expr.text}({', '.join(text(arg, _ASSIGNMENT) for arg in args)})", _POSTFIX
        if op == "cast":
            return f"({expr.type.spelling}){text(args[0], _PREFIX)}", _PREFIX
        if op == "sizeof":
            return f"sizeof {text(args[0], _PREFIX)}", _PREFIX
        if op.startswith("x"):
            return text(args[0], _POSTFIX) + op[1:], _POSTFIX
        if op.endswith("x"):
            return op[:-1] + text(args[0], _POSTFIX), _PREFIX
        level = _PRECEDENCE[op]
        if op == "?:":
            return "{} ? {} : {}".format(*(text(arg, level + 1) for arg in args)), level
        inner = _OPERAND_LEVELS.get(op, level)
        left = text(args[0], level if args[0].op == op else inner)
        return f"{left} {op} {text(args[1], max(inner, level + (op not in ASSIGNMENTS)))}", level


def _without_retest(condition: Expr, body: Body) -> Body:
    """Each rewrite of a loop may have asked again whether it runs at all."""
    match body:
        case [*before, If(condition=again, then=then, otherwise=())] if again == condition:
            are_inert = all(
                isinstance(s, Declare) and not (s.value and s.value.writes) for s in before
            )
            if are_inert and not condition.writes:
                return (*before, *_without_retest(condition, then))
    return body


def _literal(constant: Expr) -> tuple[str, int]:
    value, type_ = constant.value, constant.type
    if constant.text or value is None:
        return constant.text, _PREFIX if constant.text.startswith("-") else _POSTFIX
    suffix = SUFFIXES.get(type_.basic, "")
    if type_.basic in SIGNED and not fits(value, type_):
        return f"({value + 1}{suffix} - 1)", _POSTFIX
    return f"{value}{suffix}", _PREFIX if value < 0 else _POSTFIX
