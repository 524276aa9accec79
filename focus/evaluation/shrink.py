"""Cuts a recipe down to the steps that matter."""

from collections.abc import Callable
from concurrent.futures import Executor

from focus.recipe import Recipe


def shrink(recipe: Recipe, holds: Callable[[Recipe], bool], pool: Executor) -> Recipe:
    """The recipe, less the steps that `holds` can do without, each alone and all together."""

    def without(places: set[int]) -> Recipe:
        return tuple(step for place, step in enumerate(recipe) if place not in places)

    places = range(len(recipe))
    alone = pool.map(lambda place: holds(without({place})), places)
    spare = [place for place, dispensable in zip(places, alone, strict=True) if dispensable]
    if len(spare) < 2 or holds(without({*spare})):
        return without({*spare})
    # Some of them stand in for each other, so not all can go.
    dropped = {spare[0]}
    for place in spare[1:]:
        if holds(without(dropped | {place})):
            dropped.add(place)
    return without(dropped)
