"""What an expression is worth, for one candidate. The value is always finite.

Division by zero gives 0, `sqrt` takes the magnitude, and what overflows becomes the largest double
of its sign. An argument that is not a number counts as 0. A Boolean value is 1.0 or 0.0.
"""

import math
import operator
import sys
from collections.abc import Callable, Mapping, Sequence

from focus.priority.expression import Expression

LARGEST = sys.float_info.max

Function = Callable[[Sequence[float], Sequence[float]], float]
"""Takes the real arguments and the Boolean ones."""

_OPERATIONS: Mapping[str, Callable[..., float]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: a / b if b else 0.0,
    "sqrt": lambda a: math.sqrt(abs(a)),
    "tern": lambda condition, a, b: a if condition else b,
    "cmul": lambda condition, a, b: a * b if condition else b,
    "and": lambda a, b: a and b,
    "or": lambda a, b: a or b,
    "not": operator.not_,
    "lt": operator.lt,
    "gt": operator.gt,
    "eq": operator.eq,
}


def evaluate(
    expression: Expression, reals: Sequence[float] = (), booleans: Sequence[float] = ()
) -> float:
    return as_function(expression)(reals, booleans)


def as_function(expression: Expression) -> Function:
    """For many calls: the tree is walked once, here."""
    value, index = float(expression.value), int(expression.value)
    match expression.opcode:
        case "dconst" | "bconst":
            return lambda reals, booleans: value
        case "darg":
            return lambda reals, booleans: _finite(float(reals[index]))
        case "barg":
            return lambda reals, booleans: 1.0 if booleans[index] else 0.0
    operation = _OPERATIONS[expression.opcode]
    operands = tuple(map(as_function, expression.operands))
    return lambda reals, booleans: _finite(operation(*[each(reals, booleans) for each in operands]))


def _finite(value: float) -> float:
    if -LARGEST <= value <= LARGEST:
        return value + 0.0  # There is one zero, and a truth value becomes a float.
    return 0.0 if math.isnan(value) else math.copysign(LARGEST, value)
