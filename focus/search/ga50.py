"""Cooper's GA-50: the best tenth survives, and every child is a recipe that was never tried."""

import math

from focus.recipe import Recipe
from focus.search.base import Brief
from focus.search.moves import mutant
from focus.search.stepwise import Stepwise, Trying

POPULATION = 50
SURVIVORS = POPULATION // 10
_MOST_MUTATIONS = 20


class Ga50(Stepwise):
    def __init__(self, brief: Brief) -> None:
        super().__init__(brief)
        self._population: list[Recipe] = []

    def round(self) -> Trying[None]:
        ranked = sorted(self._population, key=self.costs.__getitem__)
        fitness = self._fitness(ranked)
        generation = dict.fromkeys(ranked[:SURVIVORS])
        for _ in range(POPULATION - len(generation)):
            child = self._crossed(ranked, fitness) if any(fitness) else self.draw()
            for _ in range(_MOST_MUTATIONS):
                if child not in self.costs and child not in generation:
                    break
                child = mutant(child, self.model, self.rng)
            generation[child] = None
        self._population = [*generation]
        yield from self.measure(generation)

    def _fitness(self, recipes: list[Recipe]) -> list[float]:
        """What each saves over the slowest. Costs themselves differ too little to be weights."""
        costs = [self.costs[recipe] for recipe in recipes]
        worst = max(filter(math.isfinite, costs), default=0)
        return [max(0, worst - cost) for cost in costs]

    def _crossed(self, recipes: list[Recipe], fitness: list[float]) -> Recipe:
        first, second = self.rng.choices(recipes, fitness, k=2)
        cut = self.rng.randint(1, max(1, self.space.length - 1))
        return first[:cut] + second[cut:]
