"""A genetic algorithm. The model gives its first generation and its mutations."""

from collections.abc import Iterator
from itertools import zip_longest

from focus.models.base import sample
from focus.recipe import Recipe
from focus.search.base import Brief

POPULATION = 12
MUTATION_RATE = 0.1
_TRIES = 100


class Genetic:
    """Each generation's parents are the best recipes so far, one for each cost."""

    def __init__(self, brief: Brief) -> None:
        self._space, self._model, self._rng = brief.space, brief.model, brief.rng
        self._proposed: set[Recipe] = set()
        # Recipes of equal cost are nearly always one binary, and would crowd out the others.
        self._by_cost: dict[float, Recipe] = {}

    def ask(self) -> Iterator[Recipe]:
        self._by_cost = dict(sorted(self._by_cost.items())[:POPULATION])
        parents = [*self._by_cost.values()]
        children = (self._new_child(parents) for _ in range(POPULATION))
        return (child for child in children if child is not None)

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        if cost is not None:
            self._by_cost[cost] = recipe

    def _new_child(self, parents: list[Recipe]) -> Recipe | None:
        for _ in range(_TRIES):
            if (child := self._child(parents)) not in self._proposed:
                self._proposed.add(child)
                return child
        return None

    def _child(self, parents: list[Recipe]) -> Recipe:
        if len(parents) < 2:
            return sample(self._model, self._space.length, self._rng)
        return self._mutated(self._crossed(self._pick(parents), self._pick(parents)))

    def _pick(self, ranked: list[Recipe]) -> Recipe:
        """The better of two."""
        return ranked[min(self._rng.choices(range(len(ranked)), k=2))]

    def _crossed(self, first: Recipe, second: Recipe) -> Recipe:
        return tuple(filter(None, map(self._rng.choice, zip_longest(first, second))))

    def _mutated(self, recipe: Recipe) -> Recipe:
        mutant: Recipe = ()
        for step in recipe:
            if self._rng.random() < MUTATION_RATE:
                mutant = sample(self._model, len(mutant) + 1, self._rng, start=mutant)
            else:
                mutant += (step,)
        return mutant
