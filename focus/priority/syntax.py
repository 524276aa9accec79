"""Parses the manual's syntax, such as `(cmul (barg $b0) (dconst 1.3) (darg $d1))`."""

import math
import re

from focus.priority.expression import (
    ARGUMENT_LIMIT,
    NESTING_LIMIT,
    OPCODES,
    Expression,
    Kind,
    Signature,
    argument,
    constant,
)
from focus.priority.scanner import Scanner

NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"

_OPEN, _CLOSE = re.compile(r"\("), re.compile(r"\)")
_OPCODE = re.compile(rf"(?:{'|'.join(OPCODES)})\b")
_NUMBER = re.compile(NUMBER)
_TRUTH = re.compile(r"true|false|1|0")
_ARGUMENT = {"darg": re.compile(r"\$d([0-9]{1,9})"), "barg": re.compile(r"\$b([0-9]{1,9})")}


def parse(text: str, origin: str = "expression", signature: Signature | None = None) -> Expression:
    """The one expression in a text. `origin` names the text in errors."""
    scanner = Scanner(text, origin)
    expression = read_expression(scanner, signature)
    if not scanner.at_end:
        raise scanner.unexpected("nothing after the expression")
    return expression


def read_expression(scanner: Scanner, signature: Signature | None = None) -> Expression:
    start = scanner.offset
    expression = _read(scanner, depth=1)
    if signature and (misfit := signature.misfit(expression)):
        raise scanner.error(f"this expression doesn't fit: {misfit}", start)
    return expression


def _read(scanner: Scanner, depth: int) -> Expression:
    start = scanner.expect(_OPEN, "'(' to start an expression").start()
    if depth > NESTING_LIMIT:
        raise scanner.error(f"expressions may be nested only {NESTING_LIMIT} deep", start)
    opcode = scanner.expect(_OPCODE, f"an opcode ({' '.join(OPCODES)})")[0]
    operands = []
    for position, kind in enumerate(OPCODES[opcode].operands, 1):
        start = scanner.offset
        if scanner.accept(_CLOSE):
            raise scanner.error(f"operand {position} of {opcode} is missing", start)
        operands.append(_read(scanner, depth + 1))
        if operands[-1].kind is not kind:
            cause = f"operand {position} of {opcode} must be {kind}, not {operands[-1].kind}"
            raise scanner.error(cause, start)
    expression = Expression(opcode, tuple(operands)) if operands else _read_leaf(scanner, opcode)
    scanner.expect(_CLOSE, f"')' to end {opcode}")
    return expression


def _read_leaf(scanner: Scanner, opcode: str) -> Expression:
    start = scanner.offset
    if opcode == "bconst":
        return constant(scanner.expect(_TRUTH, "true or false")[0] in ("true", "1"), Kind.BOOLEAN)
    if opcode == "dconst":
        value = float(scanner.expect(_NUMBER, "a number")[0])
        if math.isinf(value):
            raise scanner.error("this number is too large for a double", start)
        return constant(value)
    index = int(scanner.expect(_ARGUMENT[opcode], f"an argument such as ${opcode[0]}0")[1])
    if index >= ARGUMENT_LIMIT:
        raise scanner.error(f"there may be only {ARGUMENT_LIMIT} arguments of a kind", start)
    return argument(index, OPCODES[opcode].result)
