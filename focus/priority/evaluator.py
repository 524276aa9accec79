"""What an expression is worth, for one candidate. The value is always finite.

Division by zero gives 0, `sqrt` takes the magnitude, and what overflows becomes the largest double
of its sign. An argument that is not a number counts as 0. A Boolean value is 1.0 or 0.0.
"""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from focus.priority.expression import Expression

LARGEST = sys.float_info.max

type Function = Callable[[Sequence[float], Sequence[float]], float]
"""Takes the real arguments and the Boolean ones."""

_PYTHON: Mapping[str, str] = {
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "div": "{0} / {1} if {1} else 0.0",
    "sqrt": "sqrt(abs({0}))",
    "tern": "{1} if {0} else {2}",
    "cmul": "{1} * {2} if {0} else {2}",
    "dconst": "{value!r}",
    "darg": "float(reals[{value:.0f}])",
    "and": "{0} and {1}",
    "or": "{0} or {1}",
    "not": "not {0}",
    "lt": "{0} < {1}",
    "gt": "{0} > {1}",
    "eq": "{0} == {1}",
    "bconst": "{value!r}",
    "barg": "True if booleans[{value:.0f}] else False",
}
_UNBOUNDED = ("add", "sub", "mul", "div", "cmul", "darg")


def evaluate(
    expression: Expression, reals: Sequence[float] = (), booleans: Sequence[float] = ()
) -> float:
    return as_function(expression)(reals, booleans)


def as_function(expression: Expression) -> Function:
    """For many calls. It is compiled to straight-line Python, each distinct subtree once.

    The source holds only `_PYTHON`'s text and numbers.
    """
    variables: dict[Expression, str] = {}
    lines = ["def function(reals, booleans):"]

    def variable(node: Expression) -> str:
        if node not in variables:
            code = _PYTHON[node.opcode].format(
                *map(variable, node.operands), value=float(node.value)
            )
            name = variables[node] = f"v{len(variables)}"
            lines.append(f"{name} = {code}")
            if node.opcode in _UNBOUNDED:
                lines.append(f"if not {-LARGEST} <= {name} <= {LARGEST}: {name} = bounded({name})")
        return variables[node]

    # Adding zero leaves one zero, and makes a truth value a float.
    lines.append(f"return {variable(expression)} + 0.0")
    namespace: dict[str, Any] = {"sqrt": math.sqrt, "bounded": _bounded}
    exec("\n    ".join(lines), namespace)
    function: Function = namespace["function"]
    return function


def _bounded(value: float) -> float:
    return 0.0 if math.isnan(value) else math.copysign(LARGEST, value)
