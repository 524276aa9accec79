"""Shortens an expression without changing its value, to the last bit, for any arguments.

So nothing is reassociated, and `x / x` stays: it is 0 where x is.
"""

from focus.priority.evaluator import evaluate
from focus.priority.expression import Expression, Kind, apply, constant

_ZERO, _ONE = constant(0), constant(1)
_FALSE, _TRUE = constant(False, Kind.BOOLEAN), constant(True, Kind.BOOLEAN)
_COMMUTATIVE = ("add", "mul", "and", "or", "eq")


def simplify(expression: Expression) -> Expression:
    """A canonical form too: expressions that differ only in the order of a sum become equal."""
    if not expression.operands:
        return expression
    return _reduced(expression.opcode, *map(simplify, expression.operands))


def _reduced(opcode: str, *operands: Expression) -> Expression:
    """The opcode applied to operands that are simple already."""
    if all(each.is_constant for each in operands):
        folded = apply(opcode, *operands)
        return constant(evaluate(folded), folded.kind)
    if opcode in _COMMUTATIVE:
        operands = tuple(sorted(operands, key=lambda each: (each.is_constant, str(each))))
    return _shorter(opcode, operands) or apply(opcode, *operands)


def _shorter(opcode: str, operands: tuple[Expression, ...]) -> Expression | None:
    match opcode, operands:
        case "add" | "sub", (a, b) if b == _ZERO:
            return a
        case "mul" | "div", (a, b) if b == _ONE:
            return a
        case "mul" | "div", (a, b) if _ZERO in (a, b):
            return _ZERO
        case "sub", (a, b) if a == b:
            return _ZERO
        case "lt" | "gt" | "eq", (a, b) if a == b:
            return _TRUE if opcode == "eq" else _FALSE
        case "lt" | "gt", (a, b) if (a.is_constant, str(a)) > (b.is_constant, str(b)):
            return apply("gt" if opcode == "lt" else "lt", b, a)
        case "not", (Expression("not", (a,)),):
            return a
        case "and" | "or", (a, b) if a == b or b == (_TRUE if opcode == "and" else _FALSE):
            return a
        case "and" | "or", (_, b) if b.is_constant:
            return b
        case "and" | "or", (a, b) if a == apply("not", b) or b == apply("not", a):
            return _FALSE if opcode == "and" else _TRUE
        case "tern" | "cmul", (condition, a, b):
            return _shorter_choice(opcode, condition, a, b)
    return None


def _shorter_choice(
    opcode: str, condition: Expression, a: Expression, b: Expression
) -> Expression | None:
    if condition == _FALSE:
        return b
    if opcode == "cmul":
        if condition == _TRUE:
            return _reduced("mul", a, b)
        return b if a == _ONE or b == _ZERO else None
    if condition == _TRUE or a == b:
        return a
    if condition.opcode == "not":
        return _reduced("tern", *condition.operands, b, a)
    if a.opcode == "tern" and a.operands[0] == condition:
        return _reduced("tern", condition, a.operands[1], b)
    if b.opcode == "tern" and b.operands[0] == condition:
        return _reduced("tern", condition, a, b.operands[2])
    return None
