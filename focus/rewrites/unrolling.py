"""The rewrites that copy a loop's body: unroll, unroll and jam, and peel."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from focus.rewrites.context import Context
from focus.rewrites.counting import if_it_runs, iteration, left_over, split, trips
from focus.rewrites.dependence import conflicts, forbid, is_invariant
from focus.rewrites.expressions import plus
from focus.rewrites.growth import weight
from focus.rewrites.refusal import require
from focus.rewrites.statements import Body, If, Loop, Statement, loops, size, substituted, walk

LARGEST_BODY = 700
"""In nodes. More would only spill registers and fill the instruction cache."""
TINY = 4
"""Iterations. Compilers unroll such a loop themselves, after they have chosen what to inline."""


def unroll(loop: Loop, context: Context) -> Body:
    factor, count = context.amount, trips(loop)
    require(context.is_named or count is None or count > TINY, "it runs too few times")
    if count is not None and count <= factor:
        return unroll_fully(loop, context)
    _require_room(weight(loop.body, context.overlap.origins), factor, context)
    groups, rest = split(loop, factor)
    body = tuple(statement for copy in _copies(loop, factor) for statement in copy)
    return replace(groups, body=body).after("unroll"), *rest


def unroll_fully(loop: Loop, context: Context) -> Body:
    count = trips(loop)
    require(count is not None, "its trip count is not a constant")
    assert count is not None
    require(count <= context.amount, f"it runs more than {context.amount} times")
    _require_room(size(loop.body), count, context)
    indices = (plus(loop.start, n * loop.step) for n in range(count))
    return tuple(statement for index in indices for statement in iteration(loop, index))


def peel(loop: Loop, context: Context) -> Body:
    """Runs the first iterations ahead of the loop."""
    _require_room(size(loop.body), context.amount, context)
    if not context.amount:
        return (loop.after("peel"),)
    rest = replace(loop, start=plus(loop.start, loop.step))
    later = peel(rest, replace(context, amount=context.amount - 1))
    return if_it_runs(loop, (*left_over(iteration(loop, loop.start)), *later))


def jam(loop: Loop, context: Context) -> Body:
    """Unrolls an outer loop, and runs the copies of each inner loop as one."""
    factor, count = context.amount, trips(loop)
    require(loop.height, "it has no inner loop")
    require(count is None or count >= factor, f"it runs fewer than {factor} times")
    _require_room(size(loop.body), factor, context)
    is_direct = not any(isinstance(s, If) and s.has_loop for s in walk(loop.body))
    require(is_direct, "an inner loop is under a condition")
    # A bound may use the index of another inner loop, since the copies will share that.
    shared_indices = {each.variable: each.variable.twin() for each in loops(loop.body)}
    ends = (end.substitute(shared_indices) for each in loops(loop.body) for end in each.expressions)
    is_same = all(is_invariant(end, loop, context.overlap) for end in ends)
    require(is_same, "an inner loop's bounds change with it")
    for first, second in conflicts(loop):
        shared = [a for a, b in zip(first.loops, second.loops, strict=False) if a is b]
        depth = len(shared)
        for level in range(depth):
            forbid(loop, first, second, "<" + "=" * level + ">", context.overlap)
        is_interleaved = (shared[-1] if shared else loop).height
        if is_interleaved and second.position[depth] < first.position[depth]:
            forbid(loop, first, second, "<" + "=" * depth, context.overlap)
    groups, rest = split(loop, factor)
    return replace(groups, body=_jammed(_copies(loop, factor))).after("jam"), *rest


def _jammed(copies: Sequence[Body]) -> Body:
    result: list[Statement] = []
    for is_loop, run in groupby(zip(*copies, strict=True), lambda row: isinstance(row[0], Loop)):
        rows = list(run)
        if not is_loop:
            result += [statement for column in zip(*rows, strict=True) for statement in column]
            continue
        for row in rows:
            inner = [each for each in row if isinstance(each, Loop)]
            bodies = [substituted(each.body, {each.variable: inner[0].variable}) for each in inner]
            result.append(replace(inner[0], body=_jammed(bodies)))
    return tuple(result)


def _copies(loop: Loop, factor: int) -> list[Body]:
    return [iteration(loop, plus(loop.variable, n * loop.step)) for n in range(factor)]


def _require_room(nodes: int, copies: int, context: Context) -> None:
    largest = LARGEST_BODY * (8 if context.is_named else 1)
    require(nodes * copies <= largest, "its body would grow too large")
