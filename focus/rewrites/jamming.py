"""Unroll and jam: of rectangles, of triangles, and of nests whose rows must trail one another."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from focus.rewrites.accesses import is_steady
from focus.rewrites.context import Context
from focus.rewrites.counting import (
    before_stop,
    choice,
    counted_trips,
    if_it_runs,
    left_over,
    split,
    trips,
)
from focus.rewrites.dependence import conflicts, forbid, is_invariant
from focus.rewrites.expressions import INT, Expr, binary, plus
from focus.rewrites.linear import linear
from focus.rewrites.refusal import Refusal, require
from focus.rewrites.statements import (
    Body,
    If,
    Loop,
    Statement,
    copied,
    each_outermost,
    loops,
    size,
    substituted,
    walk,
)
from focus.rewrites.unrolling import copies, require_room

LONGEST_LAG = 3
"""How many iterations ahead a row may look into the row before it."""

_RAGGED = "ragged"
"""Marks a loop over what only some rows have. Its copies run one after another."""
_UNEVEN = "an inner loop's bounds change with it"


def jam(loop: Loop, context: Context) -> Body:
    """Unrolls an outer loop, and runs the copies of each inner loop as one.

    An iteration of the outer loop is a row, and the rows that run together are a group.
    """
    factor, count = context.amount, trips(loop)
    require(loop.height, "it has no inner loop")
    require(count is None or count >= factor, f"it runs fewer than {factor} times")
    require_room(size(loop.body), factor, context)
    is_direct = not any(isinstance(s, If) and s.has_loop for s in walk(loop.body))
    require(is_direct, "an inner loop is under a condition")
    may_stagger = context.is_named or context.processor.is_host
    if any(_moving_ends(inner, loop, context) for inner in loops(loop.body)):
        require(may_stagger, _UNEVEN)
        return _grouped(loop, factor, _uneven_rows(loop, context))
    try:
        _require_jammable(loop, context)
    except Refusal:
        if may_stagger and (lag := _lag(loop, context)):
            return _skewed(loop, factor, lag)
        raise
    return _grouped(loop, factor, copies(loop, factor))


def _grouped(loop: Loop, factor: int, rows: Sequence[Body]) -> Body:
    groups, rest = split(loop, factor)
    return replace(groups, body=_jammed(rows)).after("jam"), *rest


def _is_shared(statement: Statement) -> bool:
    """Whether the rows of a group run it as one loop."""
    return isinstance(statement, Loop) and _RAGGED not in statement.done


def _jammed(rows: Sequence[Body]) -> Body:
    result: list[Statement] = []
    for is_shared, run in groupby(zip(*rows, strict=True), lambda alike: _is_shared(alike[0])):
        if not is_shared:
            result += [s for row in zip(*run, strict=True) for s in row if not _is_idle(s)]
            continue
        for alike in run:
            inner = [each for each in alike if isinstance(each, Loop)]
            bodies = [substituted(each.body, {each.variable: inner[0].variable}) for each in inner]
            result.append(replace(inner[0], body=_jammed(bodies)))
    return tuple(result)


def _require_jammable(loop: Loop, context: Context) -> None:
    """Refuses if `_jammed` would put an access ahead of one in an earlier row that it meets."""
    for first, second in conflicts(loop):
        body, depth = loop.body, 0
        for mine, theirs in zip(first.loops, second.loops, strict=False):
            if mine is not theirs or not _is_shared(mine):
                break
            forbid(loop, first, second, "<" + "=" * depth + ">", context.overlap)
            body, depth = mine.body, depth + 1
        early, late = second.position[depth], first.position[depth]
        if early < late and any(map(_is_shared, body[early : late + 1])):
            forbid(loop, first, second, "<" + "=" * depth, context.overlap)


def _ragged(loop: Loop, start: Expr, stop: Expr) -> Body:
    return left_over(copied((replace(loop, start=start, stop=stop).after(_RAGGED),), {}))


def _is_idle(statement: Statement) -> bool:
    """Whether it is the ragged part of the shortest row."""
    if not isinstance(statement, Loop):
        return False
    start, stop = statement.expressions
    return (
        start == stop
        or (start.op == "bound" and start.args[0] == stop)
        or (stop.op == "bound" and stop.args[1] == start)
    )


def _moving_ends(inner: Loop, loop: Loop, context: Context) -> list[Expr]:
    return [
        end
        for end in inner.expressions
        if not is_invariant(_in_group(end, loop), loop, context.overlap)
    ]


def _in_group(end: Expr, loop: Loop) -> Expr:
    """The index of an inner loop is as good as a constant, since the rows will share it."""
    return end.substitute({each.variable: each.variable.twin() for each in loops(loop.body)})


def _uneven_rows(loop: Loop, context: Context) -> list[Body]:
    """A group's rows, with each inner loop cut into the range that they share and the rest."""
    index, factor = loop.variable, context.amount
    row, first = index.twin(), index.twin()

    def cut(inner: Loop) -> Body:
        if not _is_shared(inner):
            return (inner,)
        shared = inner.with_bodies(lambda body: each_outermost(body, cut))
        if not (moving := _moving_ends(inner, loop, context)):
            return (shared,)
        require(len(moving) == abs(inner.step) == 1, _UNEVEN)
        is_start = moving[0] is inner.start
        advances = _slope(moving[0], loop) * loop.step * inner.step > 0
        shortest = plus(first, (factor - 1) * loop.step * (advances == is_start))
        edge = moving[0].substitute({index: shortest})
        if is_start:
            formula = choice(before_stop(inner, edge), edge, inner.stop)
            stop = Expr("bound", (inner.stop, edge, formula), edge.type)
            return *_ragged(inner, inner.start, stop), replace(shared, start=edge)
        shared = replace(shared, stop=edge)
        formula = choice(before_stop(shared, inner.start), edge, inner.start)
        start = Expr("bound", (edge, inner.start, formula), edge.type)
        return shared, *_ragged(inner, start, inner.stop)

    # In a loop over the rows of one group, the group's own index is a constant to the analysis.
    body = substituted(each_outermost(loop.body, cut), {index: row, first: index})
    _require_jammable(Loop(row, index, plus(index, factor * loop.step), loop.step, body), context)
    return [copied(body, {row: plus(index, n * loop.step)}) for n in range(factor)]


def _slope(end: Expr, loop: Loop) -> int:
    index, terms = loop.variable, linear(_in_group(end, loop)).terms
    require(index in terms and all(t is index or is_steady(t, loop) for t in terms), _UNEVEN)
    return terms[index]


def _lag(loop: Loop, context: Context) -> int:
    """How far each row should trail the one before. 0 if no lag makes it legal to jam them."""
    inner = loop.inner[0]
    if not len(loop.body) == loop.height == abs(loop.step) == abs(inner.step) == 1:
        return 0
    for lag in range(1, LONGEST_LAG + 1):
        shift = binary("*", loop.variable, lag * loop.step * inner.step, inner.variable.type)
        start, stop = (binary("+", end, shift) for end in inner.expressions)
        body = substituted(inner.body, {inner.variable: binary("-", inner.variable, shift)})
        sheared = replace(inner, start=start, stop=stop, body=body)
        with suppress(Refusal):
            _require_jammable(replace(loop, body=(sheared,)), context)
            # With one more than it needs, no row waits for another within an iteration.
            return lag + 1
    return 0


def _skewed(loop: Loop, factor: int, lag: int) -> Body:
    """A wavefront: each row of a group starts, and ends, `lag` iterations after the one before."""
    (inner,), lead = loop.inner, (factor - 1) * lag
    rows = []
    for number, (row,) in enumerate(copies(loop, factor)):
        assert isinstance(row, Loop)
        behind, start = -number * lag * row.step, plus(row.start, lead * row.step)
        body = substituted(row.body, {row.variable: plus(row.variable, behind)})
        head = _ragged(row, row.start, plus(row.start, lead * row.step + behind))
        tail = _ragged(row, plus(row.stop, behind), row.stop)
        rows.append((*head, replace(row, start=start, body=body), *tail))
    skewed = _grouped(loop, factor, rows)
    if (count := trips(inner)) is not None:
        require(count > lead, "its inner loop runs too few times to skew")
        return skewed
    is_long = binary(">", counted_trips(inner), lead, INT)
    test = binary("&&", before_stop(inner, inner.start), is_long)
    return if_it_runs(loop, (If(test, skewed, left_over(copied((loop,), {}))),))
