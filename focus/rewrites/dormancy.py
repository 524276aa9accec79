"""Finds, with no build, the rewrites that have nothing to do in a program."""

from collections.abc import Iterable

from focus.frontend.platform import Platform
from focus.program.records import Program
from focus.recipe import Recipe
from focus.rewrites import rewrite
from focus.rewrites.catalogue import parse

_WAKERS = ("c-distribute", "c-interchange", "c-unroll-full-20")
"""They change a nest's shape, and so may give another rewrite something to do."""


def dormant(program: Program, steps: Iterable[str], platform: Platform) -> list[str]:
    def texts(recipe: Recipe) -> list[bytes | None]:
        return [source.text for source in rewrite(program, recipe, platform).sources]

    plain = texts(())
    starts = {(): plain} | {(step,): now for step in _WAKERS if (now := texts((step,))) != plain}
    return [
        step
        for step in filter(parse, steps)
        if all(texts((*start, step)) == before for start, before in starts.items())
    ]
