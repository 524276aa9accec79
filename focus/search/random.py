"""Random search: every recipe comes straight from the model."""

from collections.abc import Iterable
from itertools import count

from focus.models.base import Adapts, sample
from focus.recipe import Recipe
from focus.search.base import Brief


class RandomSearch:
    def __init__(self, brief: Brief) -> None:
        self._space, self._model, self._rng = brief.space, brief.model, brief.rng
        self._adapting = brief.model if isinstance(brief.model, Adapts) else None

    def ask(self) -> Iterable[Recipe]:
        if self._adapting:
            return self._adapting.choose(self._rng)
        return (sample(self._model, self._space.length, self._rng) for _ in count())

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        if self._adapting:
            self._adapting.hear(recipe, cost)
