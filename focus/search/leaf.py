"""Kulkarni's leaf searches: every step of a recipe is active, and no further step would be.

The space's length is only a cap, so nobody has to guess how long a good recipe is.
"""

from collections.abc import Iterator
from functools import cache

from focus.recipe import Recipe
from focus.search.base import Brief
from focus.search.ga import Genetic
from focus.search.moves import odds_at, shuffled


class Leaves:
    def __init__(self, brief: Brief) -> None:
        self._model, self._rng, self._cap = brief.model, brief.rng, brief.space.length
        self._groups = {name: step.group for name, step in brief.steps.items() if step.group}
        self._state = cache(brief.state)

    def leaf(self, attempted: Recipe = ()) -> Recipe:
        """The active steps of `attempted`, and then active steps of the model's."""
        recipe: Recipe = ()
        for step in attempted:
            if self.is_active(recipe, step):
                recipe += (step,)
        while len(recipe) < self._cap:
            offered = shuffled(odds_at(recipe, len(recipe), self._model).probabilities, self._rng)
            active = next((step for step in offered if self.is_active(recipe, step)), None)
            if active is None:
                break
            recipe += (active,)
        return recipe

    def is_active(self, recipe: Recipe, step: str) -> bool:
        """A step that overrides or undoes earlier ones is not, or there would be no leaves."""
        if step in self._groups and self._groups[step] in map(self._groups.get, recipe):
            return False
        state = self._state((*recipe, step))
        return all(state != self._state(recipe[:end]) for end in range(len(recipe) + 1))


class LeafRandom:
    def __init__(self, brief: Brief) -> None:
        self._leaves = Leaves(brief)

    def ask(self) -> Iterator[Recipe]:
        while True:
            yield self._leaves.leaf()

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        """Results change nothing."""


class LeafGenetic(Genetic):
    """The genetic algorithm, with each child made into a leaf."""

    def __init__(self, brief: Brief) -> None:
        super().__init__(brief)
        self._leaves = Leaves(brief)

    def _child(self, parents: list[Recipe]) -> Recipe:
        return self._leaves.leaf(super()._child(parents))
