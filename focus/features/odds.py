"""Guesses, from the source alone, how often each side of a branch runs."""

from collections.abc import Callable

from focus.frontend.tree import Function, Kind, Node

type Lookup = Callable[[str], Function | None]
"""Finds the program's function that a name in the current file means."""

_ALWAYS_FAIL = frozenset(
    ["abort", "__assert_fail", "__builtin_trap", "__builtin_unreachable", "perror", "err", "errx"]
)
_EXITS = frozenset(["exit", "_exit", "_Exit", "quick_exit"])


def branch_odds(branch: Node, lookup: Lookup) -> tuple[float, float]:
    """The odds of an `if` and of its `else`. An error path never runs."""
    condition, then, *otherwise = branch.children
    if condition.value is not None:
        return (1.0, 0.0) if condition.value else (0.0, 1.0)
    then_fails = _is_error_path(then, lookup)
    else_fails = any(_is_error_path(side, lookup) for side in otherwise)
    if then_fails == else_fails:
        return 0.5, 0.5
    return (0.0, 1.0) if then_fails else (1.0, 0.0)


def case_odds(switch: Node) -> float:
    """The odds of each statement in a `switch`: its cases are equally likely."""
    cases = sum(statement.kind is Kind.CASE for statement in switch.children[-1].statements)
    return 1 / max(cases, 1)


def _is_error_path(side: Node, lookup: Lookup) -> bool:
    statements = side.statements
    for statement in statements:
        callee = lookup(statement.callee) if statement.callee else None
        if any(map(_fails, callee.body.statements if callee else (statement,))):
            return True
    return any(map(_complains, statements)) and statements[-1].kind is Kind.JUMP


def _fails(statement: Node) -> bool:
    if statement.callee in _EXITS:
        return bool(statement.children[-1].value)
    return statement.callee in _ALWAYS_FAIL


def _complains(statement: Node) -> bool:
    arguments = statement.children[1:] if statement.kind is Kind.CALL else ()
    return any(argument.symbol and argument.symbol.name == "stderr" for argument in arguments)
