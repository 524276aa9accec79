"""The table of rewrites, and the names of the steps that apply them.

A step is `c-REWRITE[-AMOUNT][@WHERE]`. WHERE is a rank, such as `1`, or a loop's name, such as
`fir.2`. Without it, the step applies to all the hot loops.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum, auto

from focus.recipe import Step
from focus.rewrites import (
    conditions,
    jamming,
    pipelining,
    reordering,
    scalars,
    splitting,
    unrolling,
    walking,
)
from focus.rewrites.context import Context
from focus.rewrites.statements import Body, Loop

KIND = "rewrite"


class Stage(IntEnum):
    """A stage's steps run in the recipe's order. Each obscures the loop for those before it."""

    ARITHMETIC = auto()
    NEST = auto()
    UNROLL = auto()
    PIPELINE = auto()
    SCALARS = auto()
    POINTERS = auto()
    COUNT = auto()
    WHOLE = auto()


@dataclass(frozen=True)
class Rewrite:
    name: str
    summary: str
    stage: Stage
    apply: Callable[[Loop, Context], Body] | None
    """None for those that take more than one loop, which `Nests` and `Survey` apply."""
    heights: tuple[int, ...] = (0,)
    """Of the loops that it applies to, unless the step names one. 0 is an innermost loop."""
    amounts: range = range(0)
    """The factors or sizes that a step may carry."""
    family: str = ""
    """A loop gets only one rewrite of a family."""

    @property
    def mark(self) -> str:
        return self.family or self.name


_FACTORS, _ANY = range(2, 65), tuple(range(8))

REWRITES = {
    rewrite.name: rewrite
    for rewrite in (
        Rewrite("unroll", "Unroll by {}", Stage.UNROLL, unrolling.unroll, amounts=_FACTORS),
        Rewrite(
            "unroll-full",
            "Replace a loop of up to {} iterations by its iterations",
            Stage.NEST,
            unrolling.unroll_fully,
            amounts=range(1, 257),
        ),
        Rewrite(
            "jam",
            "Unroll the loop around the innermost by {}, and jam",
            Stage.NEST,
            jamming.jam,
            (1,),
            _FACTORS,
        ),
        Rewrite(
            "jam-outer",
            "Unroll the loop two above the innermost by {}, and jam",
            Stage.NEST,
            jamming.jam,
            (2,),
            _FACTORS,
            "jam",
        ),
        Rewrite(
            "interchange",
            "Swap the two innermost loops where that shortens the strides",
            Stage.NEST,
            reordering.interchange,
            (1,),
        ),
        Rewrite(
            "swap",
            "Swap the two innermost loops, whatever the strides",
            Stage.NEST,
            reordering.swap,
            (1,),
            family="interchange",
        ),
        Rewrite(
            "tile", "Tile with sides of {}", Stage.NEST, reordering.tile, (1, 2), range(2, 4097)
        ),
        Rewrite("fuse", "Fuse neighbouring loops with the same bounds", Stage.NEST, None, _ANY),
        Rewrite(
            "distribute",
            "Give each independent statement a loop of its own",
            Stage.NEST,
            splitting.distribute,
            (0, 1),
        ),
        Rewrite(
            "peel",
            "Run the first {} iteration(s) ahead of the loop",
            Stage.NEST,
            unrolling.peel,
            amounts=range(1, 9),
        ),
        Rewrite(
            "flatten",
            "Make one loop of two with constant trip counts",
            Stage.NEST,
            reordering.flatten,
            (1,),
        ),
        Rewrite(
            "unswitch",
            "Move a test that never changes out of the loop",
            Stage.NEST,
            splitting.unswitch,
            (0, 1),
        ),
        Rewrite(
            "eager",
            "Evaluate both sides of && and ||, where that is safe",
            Stage.NEST,
            conditions.eager,
        ),
        Rewrite("narrow", "Multiply in 16 bits what is known to fit", Stage.ARITHMETIC, None),
        Rewrite("multiply", "Form 64-bit products without a call", Stage.ARITHMETIC, None),
        Rewrite("divide", "Divide by constants by multiplying", Stage.ARITHMETIC, None),
        Rewrite(
            "pipeline",
            "Software-pipeline, {} stage(s) deep",
            Stage.PIPELINE,
            pipelining.pipeline,
            amounts=range(1, 3),
        ),
        Rewrite(
            "scalars",
            "Keep array elements in variables, across iterations too",
            Stage.SCALARS,
            scalars.replace_scalars,
        ),
        Rewrite(
            "hoist",
            "Keep array elements in variables, and load them ahead of the stores",
            Stage.SCALARS,
            scalars.hoist_loads,
            family="scalars",
        ),
        Rewrite(
            "pointers", "Walk pointers in place of indexing", Stage.POINTERS, walking.walk_pointers
        ),
        Rewrite("count-down", "Count down to zero", Stage.COUNT, walking.count_down),
        Rewrite(
            "restrict",
            "Tell the compiler that pointers don't overlap, checking at run time",
            Stage.WHOLE,
            None,
            _ANY,
        ),
        Rewrite(
            "pad",
            "Lengthen the rows of arrays whose columns collide in the cache",
            Stage.WHOLE,
            None,
            _ANY,
        ),
    )
}

SPACE = tuple(
    f"c-{name}"
    for names in (
        "unroll-2 unroll-3 unroll-4 unroll-8 unroll-2@1 unroll-4@1 unroll-8@1 unroll-4@2",
        "unroll-full-4 unroll-full-8 unroll-full-20 unroll-full-64",
        "jam-2 jam-3 jam-4 jam-8 jam-2@1 jam-4@1 jam-4@2 jam-outer-2 jam-outer-4",
        "interchange interchange@1 swap@1 tile-32 tile-64 tile-256",
        "fuse distribute peel-1 flatten unswitch eager",
        "pipeline-1 pipeline-2 pipeline-1@1 pipeline-2@1",
        "scalars scalars@1 hoist hoist@1 pointers count-down restrict pad",
    )
    for name in names.split()
)

ARITHMETIC = tuple(f"c-{name}" for name, each in REWRITES.items() if each.stage is Stage.ARITHMETIC)

SMALL_SPACE = tuple(
    f"c-{name}"
    for names in (
        "unroll-2 unroll-3 unroll-4 unroll-8 unroll-full-20 jam-2",
        "flatten distribute unswitch pipeline-1 scalars hoist pointers count-down",
    )
    for name in names.split()
)
"""The nearest that the rewrites come to the paper's 14 steps."""

_LEAN = frozenset({"fuse", "flatten", "pointers", "count-down"})
"""The rewrites that copy no statement, and so may make a program smaller."""

_NAME = re.compile(
    r"c-([a-z]+(?:-[a-z]+)?)(?:-([1-9][0-9]{0,3}))?(?:@([1-9][0-9]{0,5}|[^\s@]+\.[0-9]+))?"
)


@dataclass(frozen=True)
class Request:
    """What a step's name asks for."""

    rewrite: Rewrite
    amount: int = 0
    rank: int = 0
    loop: str = ""

    def __hash__(self) -> int:
        return hash((self.rewrite.name, self.amount, self.rank, self.loop))


def parse(name: str) -> Request | None:
    match = _NAME.fullmatch(name)
    if not match or match[1] not in REWRITES:
        return None
    rewrite, amount, where = REWRITES[match[1]], int(match[2] or 0), match[3] or ""
    if amount not in (rewrite.amounts or [0]) or (where and rewrite.stage is Stage.ARITHMETIC):
        return None
    return (
        Request(rewrite, amount, int(where))
        if where.isdecimal()
        else Request(rewrite, amount, loop=where)
    )


class Steps(Mapping[str, Step]):
    """A toolchain's steps and the rewrites. Lists the space's, but finds any well-formed name."""

    def __init__(self, others: Mapping[str, Step]) -> None:
        self._others = others
        self._listed = {**others, **{name: _step(name) for name in SPACE + ARITHMETIC}}

    def __getitem__(self, name: str) -> Step:
        return self._listed.get(name) or self._others.get(name) or _step(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)


def _step(name: str) -> Step:
    request = parse(name)
    if request is None:
        raise KeyError(name)
    rewrite, summary = request.rewrite, request.rewrite.summary.format(request.amount)
    where = request.loop or (f"the nest of rank {request.rank}" if request.rank else "")
    # A loop is unrolled, jammed, tiled or pipelined once, so the last such step says how.
    overrides = rewrite.stage is not Stage.NEST or (
        rewrite.amounts and rewrite.name != "unroll-full"
    )
    family = rewrite.name if rewrite.stage is Stage.NEST else rewrite.mark
    group = f"c-{family}@{name.partition('@')[2]}" if overrides else ""
    summary += f" ({where})" if where else ""
    return Step(name, summary, (), KIND, group, grows=rewrite.name not in _LEAN)
