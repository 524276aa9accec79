"""Simulated annealing, as Kulkarni ran it. When it has cooled, it starts again."""

from focus.search.moves import mutant
from focus.search.stepwise import Stepwise, Trying

HOTTEST, COLDEST = 0.95, 0.05
"""At temperature T, a recipe that is T percent worse is taken with probability 1/e."""
COOLING = 0.8
"""After as many moves as the recipe has steps."""


class Annealing(Stepwise):
    def round(self) -> Trying[None]:
        here, temperature = self.draw(), HOTTEST
        yield from self.measure([here])
        while temperature > COLDEST:
            for _ in here:
                there = mutant(here, self.model, self.rng)
                tolerated = 1 + temperature * self.rng.expovariate(1) / 100
                if (yield from self.cost(there)) <= self.costs[here] * tolerated:
                    here = there
            temperature *= COOLING
