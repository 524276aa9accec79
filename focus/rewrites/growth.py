"""Keeps the code that stacked steps make from growing until it is slow to build and to run."""

from dataclasses import replace

from focus.rewrites.counting import trips
from focus.rewrites.expressions import SHORT_CIRCUITS
from focus.rewrites.origins import Origins
from focus.rewrites.statements import Body, Loop, each_outermost, loops, size

LONG_BODY = 250
"""In nodes. The branch that closes such a loop costs little."""
FEW_TRIPS = 8


def weight(body: Body, origins: Origins) -> int:
    """Its nodes, once the compiler has inlined all that it can."""
    return size(body) + sum(origins.bulk(name) for each in body for name in each.callees)


def sealed(body: Body, original: Body, origins: Origins) -> Body:
    """With the new loops marked that the compiler would gain nothing by unrolling."""
    old = set(loops(original))

    def seal(loop: Loop) -> Body:
        if loop in old:
            return (loop,)
        if loop.height:
            return (loop.with_bodies(lambda inner: each_outermost(inner, seal)),)
        count = trips(loop)
        is_left_over = not loop.rank and count is None and loop.start.op == "bound"
        has_copied_calls = bool(loop.callees) and "unroll" in loop.done
        is_long = has_copied_calls or weight(loop.body, origins) > LONG_BODY
        # GCC warns that it ignores the request where a loop's test is missing or branches.
        branches = any(part.op in SHORT_CIRCUITS for part in loop.stop.walk())
        is_simple = not loop.between and (loop.stop.op == "bound" or not branches)
        is_wanted = is_left_over or (is_long and (count is None or count > FEW_TRIPS))
        return (replace(loop, is_sealed=True) if is_wanted and is_simple else loop,)

    return each_outermost(body, seal)
