"""Evaluates an expression for many candidates at once, exactly as `evaluator` does for one."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from focus.priority.evaluator import LARGEST
from focus.priority.expression import Expression

type Values = NDArray[np.float64]

_OPERATIONS: Mapping[str, Callable[..., ArrayLike]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": lambda a, b: np.where(b, np.divide(a, b), 0.0),
    "sqrt": lambda a: np.sqrt(np.abs(a)),
    "tern": np.where,
    "cmul": lambda condition, a, b: np.where(condition, a * b, b),
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "lt": np.less,
    "gt": np.greater,
    "eq": np.equal,
}


def evaluate_many(
    expression: Expression, reals: Iterable[ArrayLike], booleans: Iterable[ArrayLike] = ()
) -> Values:
    """Each argument is an array with a value for each candidate, or one value for them all."""
    real_columns = [np.asarray(each, np.float64) for each in reals]
    boolean_columns = [np.asarray(each) for each in booleans]

    def values(node: Expression) -> ArrayLike:
        match node.opcode:
            case "dconst" | "bconst":
                return np.float64(node.value)
            case "darg":
                column = real_columns[int(node.value)]
                return _saturated(np.where(np.isnan(column), 0.0, column))
            case "barg":
                return boolean_columns[int(node.value)].astype(bool)
        return _saturated(_OPERATIONS[node.opcode](*map(values, node.operands)))

    shape = np.broadcast_shapes(*{each.shape for each in (*real_columns, *boolean_columns)})
    with np.errstate(all="ignore"):
        result: Values = np.add(np.zeros(shape), values(expression))
    return result


def _saturated(values: ArrayLike) -> ArrayLike:
    # Several times quicker than np.clip on the few dozen candidates of a compiler's decision.
    bounded: Values = np.minimum(np.maximum(values, -LARGEST), LARGEST)
    return bounded
