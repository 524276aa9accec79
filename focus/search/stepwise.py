"""Lets a searcher be written as a plain loop that waits for each cost."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Protocol, runtime_checkable

from focus.models.base import sample
from focus.recipe import Recipe
from focus.search.base import Brief

type Trying[T] = Generator[Sequence[Recipe], None, T]
"""It yields batches of recipes, and goes on once their costs are known."""

_MOST_IDLE_ROUNDS = 50


@runtime_checkable
class Patient(Protocol):
    patience: int
    """How many recipes in a row may give no new binary before the space counts as exhausted."""


class Stepwise(ABC):
    """Repeats `round` until the rounds find nothing new to try. No recipe is proposed twice."""

    def __init__(self, brief: Brief) -> None:
        self.space, self.model, self.rng = brief.space, brief.model, brief.rng
        # A local search tries every step at a place, and most of them may do nothing there.
        self.patience = 40 + 2 * len(brief.space.steps)
        self.costs: dict[Recipe, float] = {}
        """Of all that was tried. What can't be the answer ranks last, at infinity."""
        self._batches = self._rounds()

    @abstractmethod
    def round(self) -> Trying[None]:
        """One descent from a fresh start, or one generation."""

    def ask(self) -> Sequence[Recipe]:
        return next(self._batches, ())

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        self.costs[recipe] = math.inf if cost is None else cost

    def draw(self) -> Recipe:
        return sample(self.model, self.space.length, self.rng)

    def measure(self, recipes: Iterable[Recipe]) -> Trying[None]:
        if new := [recipe for recipe in dict.fromkeys(recipes) if recipe not in self.costs]:
            yield new

    def cost(self, recipe: Recipe) -> Trying[float]:
        if recipe not in self.costs:
            yield (recipe,)
        return self.costs[recipe]

    def best(self, recipes: Sequence[Recipe]) -> Trying[Recipe]:
        """The first of the cheapest."""
        yield from self.measure(recipes)
        return min(recipes, key=self.costs.__getitem__)

    def _rounds(self) -> Iterator[Sequence[Recipe]]:
        idle = 0
        while idle < _MOST_IDLE_ROUNDS:
            tried = len(self.costs)
            yield from self.round()
            idle = idle + 1 if len(self.costs) == tried else 0
