"""Random search: every recipe is a fresh sample from the model."""

from collections.abc import Iterator

from focus.models.base import sample
from focus.recipe import Recipe
from focus.search.base import Brief


class RandomSearch:
    def __init__(self, brief: Brief) -> None:
        self._space, self._model, self._rng = brief.space, brief.model, brief.rng

    def ask(self) -> Iterator[Recipe]:
        while True:
            yield sample(self._model, self._space.length, self._rng)

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        """Results change nothing."""
