"""Cuts a recipe down to the steps that matter."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import compress

from focus.recipe import Recipe


@dataclass(frozen=True)
class Shrunk:
    recipe: Recipe
    lesser: tuple[Recipe, ...]
    """For each of its steps, the recipe without it that showed it to be needed."""


def shrink(recipe: Recipe, holds: Callable[[Recipe], bool], pool: Executor) -> Shrunk:
    """The recipe, less the steps that `holds` can do without, each alone and all together."""

    def without(places: set[int]) -> Recipe:
        return tuple(step for place, step in enumerate(recipe) if place not in places)

    lesser = {place: without({place}) for place in range(len(recipe))}
    spare = [*compress(lesser, pool.map(holds, lesser.values()))]
    dropped = {*spare}
    if len(spare) > 1 and not holds(without(dropped)):
        # Some of them stand in for each other, so not all can go.
        dropped = {spare[0]}
        for place in spare[1:]:
            lesser[place] = without(dropped | {place})
            if holds(lesser[place]):
                dropped.add(place)
    return Shrunk(without(dropped), tuple(lesser[p] for p in lesser if p not in dropped))
