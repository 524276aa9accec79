"""Random search: every recipe comes straight from the model."""

from collections.abc import Iterable
from itertools import count

from focus.models.base import Adapts, sample
from focus.recipe import Recipe
from focus.search.base import Brief


class RandomSearch:
    def __init__(self, brief: Brief) -> None:
        self._space, self._model, self._rng = brief.space, brief.model, brief.rng

    def ask(self) -> Iterable[Recipe]:
        if isinstance(self._model, Adapts):
            return self._model.choose(self._rng)
        return (sample(self._model, self._space.length, self._rng) for _ in count())

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        if isinstance(self._model, Adapts):
            self._model.hear(recipe, cost)
