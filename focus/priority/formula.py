"""An expression as people write it: `(1.3 if is_predictable else 1) * num_branches`."""

from collections.abc import Sequence

from focus.priority.expression import Expression, apply, constant
from focus.priority.simplify import simplify

_CHOICE, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _ATOM = range(8)
_INFIX = {
    "or": ("or", _OR),
    "and": ("and", _AND),
    "lt": ("<", _COMPARISON),
    "gt": (">", _COMPARISON),
    "eq": ("==", _COMPARISON),
    "add": ("+", _SUM),
    "sub": ("-", _SUM),
    "mul": ("*", _PRODUCT),
    "div": ("/", _PRODUCT),
}


def formula(expression: Expression, reals: Sequence[str] = (), booleans: Sequence[str] = ()) -> str:
    """Simplified, in Python's notation, with constants to six digits.

    An argument that is given no name is called `d0` or `b0`.
    """

    def written(node: Expression, context: int) -> str:
        text, binding = bare(node)
        return text if binding >= context else f"({text})"

    def bare(node: Expression) -> tuple[str, int]:
        match node.opcode, node.operands:
            case "dconst", _:
                return f"{node.value:g}", _ATOM
            case "bconst", _:
                return str(bool(node.value)), _ATOM
            case "darg" | "barg", _:
                names, index = reals if node.opcode == "darg" else booleans, int(node.value)
                return names[index] if index < len(names) else f"{node.opcode[0]}{index}", _ATOM
            case "sqrt", (a,):
                return f"sqrt({written(a, _CHOICE)})", _ATOM
            case "not", (a,):
                return f"not {written(a, _SUM)}", _NOT
            case "cmul", (condition, a, b):
                return bare(apply("mul", apply("tern", condition, a, constant(1)), b))
            case "tern", (condition, a, b):
                choice = f"{written(a, _OR)} if {written(condition, _OR)}"
                return f"{choice} else {written(b, _CHOICE)}", _CHOICE
        (symbol, binding), (a, b) = _INFIX[node.opcode], node.operands
        return f"{written(a, binding)} {symbol} {written(b, binding + 1)}", binding

    return written(simplify(expression), _CHOICE)
