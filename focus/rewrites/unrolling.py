"""The rewrites that copy a loop's body: unroll and peel."""

from dataclasses import replace

from focus.rewrites.context import Context
from focus.rewrites.counting import if_it_runs, iteration, left_over, split, trips
from focus.rewrites.expressions import plus
from focus.rewrites.growth import weight
from focus.rewrites.refusal import require
from focus.rewrites.statements import Body, Loop, size

LARGEST_BODY = 700
"""In nodes. More would only spill registers and fill the instruction cache."""
TINY = 4
"""Iterations. Compilers unroll such a loop themselves, after they have chosen what to inline."""


def unroll(loop: Loop, context: Context) -> Body:
    factor, count = context.amount, trips(loop)
    require(context.is_named or count is None or count > TINY, "it runs too few times")
    if count is not None and count <= factor:
        return unroll_fully(loop, context)
    require_room(weight(loop.body, context.overlap.origins), factor, context)
    groups, rest = split(loop, factor)
    body = tuple(statement for copy in copies(loop, factor) for statement in copy)
    return replace(groups, body=body).after("unroll"), *rest


def unroll_fully(loop: Loop, context: Context) -> Body:
    count = trips(loop)
    require(count is not None, "its trip count is not a constant")
    assert count is not None
    require(count <= context.amount, f"it runs more than {context.amount} times")
    require_room(size(loop.body), count, context)
    indices = (plus(loop.start, n * loop.step) for n in range(count))
    return tuple(statement for index in indices for statement in iteration(loop, index))


def peel(loop: Loop, context: Context) -> Body:
    """Runs the first iterations ahead of the loop."""
    require_room(size(loop.body), context.amount, context)
    if not context.amount:
        return (loop.after("peel"),)
    rest = replace(loop, start=plus(loop.start, loop.step))
    later = peel(rest, replace(context, amount=context.amount - 1))
    return if_it_runs(loop, (*left_over(iteration(loop, loop.start)), *later))


def copies(loop: Loop, factor: int) -> list[Body]:
    return [iteration(loop, plus(loop.variable, n * loop.step)) for n in range(factor)]


def require_room(nodes: int, times: int, context: Context) -> None:
    largest = LARGEST_BODY * (8 if context.is_named else 1)
    require(nodes * times <= largest, "its body would grow too large")
