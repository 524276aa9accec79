"""Cooper's adaptive inliner: one fixed condition over a call site, whose constants are searched.

The constants have no upper bound, and it is their ratios that matter, so each climbs a ladder.
"""

from collections.abc import Iterator

from focus.advice.decisions import INLINE
from focus.advice.steps import Advice, function
from focus.recipe import Recipe
from focus.search.base import Brief
from focus.search.gp import require_advice
from focus.search.stepwise import Stepwise, Trying

_CALLEE = "div(unsimplified_common_instructions,5)"
"""The instructions that inlining would add. LLVM counts 5 for each."""
_CONDITION = (
    "and(lt(caller_basic_block_count,{caller}),"
    f"or(or(lt({_CALLEE},{{small}}),and(last_call_to_static_bonus,lt({_CALLEE},{{only}}))),"
    f"or(and(gt(constant_args,{{constants}}),lt({_CALLEE},{{constant}})),"
    f"and(gt(sroa_savings,0),lt({_CALLEE},{{local}})))))"
)
_SIZES = (0, 2, 3, 5, 8, 12, 20, 32, 50, 80, 128, 256, 1024, 1_000_000)
_LADDERS = {
    "small": _SIZES,  # Any callee this small.
    "only": _SIZES,  # One that has no other call.
    "constants": (0, 1, 2, 3),  # A call with more constant arguments than this ...
    "constant": _SIZES,  # ... may have a callee of this size.
    "local": _SIZES,  # One whose inlining frees the caller's local variables from memory.
    "caller": _SIZES[3:],  # Nothing goes into a caller with this many blocks.
}
_STRIDES = (4, 2, 1)

type Point = tuple[int, ...]
"""A rung of each ladder."""


class AdaptiveInliner(Stepwise):
    """Steepest descent with a shrinking stride: from the best of a sweep, then from anywhere."""

    def __init__(self, brief: Brief) -> None:
        require_advice(brief.steps)
        super().__init__(brief)
        # Most constants decide no call of a given program, so plateaus are wide.
        self.patience += 2 * len(_LADDERS) * len(_STRIDES)

    def round(self) -> Trying[None]:
        anywhere = tuple(self.rng.randrange(len(ladder)) for ladder in _LADDERS.values())
        here = yield from self._best_point([anywhere] if self.costs else [*_sweep()])
        for stride in _STRIDES:
            while (there := (yield from self._best_point([here, *_around(here, stride)]))) != here:
                here = there

    def _best_point(self, points: list[Point]) -> Trying[Point]:
        recipes = [*map(_recipe, points)]
        return points[recipes.index((yield from self.best(recipes)))]


def _sweep() -> Iterator[Point]:
    """One size for all callees, with and without a limit for those that have a single call."""
    top, any_caller = len(_SIZES) - 1, len(_LADDERS["caller"]) - 1
    for rung in range(top, 0, -2):
        for only in (top, rung):
            yield rung, only, 0, rung, rung, any_caller


def _around(point: Point, stride: int) -> Iterator[Point]:
    for axis, ladder in enumerate(_LADDERS.values()):
        for moved in (point[axis] + stride, point[axis] - stride):
            yield (*point[:axis], min(max(moved, 0), len(ladder) - 1), *point[axis + 1 :])


def _recipe(point: Point) -> Recipe:
    constants = {name: _LADDERS[name][rung] for name, rung in zip(_LADDERS, point, strict=True)}
    return (Advice(INLINE, function(INLINE, _CONDITION.format(**constants))).name,)
