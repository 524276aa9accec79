"""The model `auto`: tries what is most likely to raise the best gain, and learns from each result.

Each neighbour's evaluations give a surrogate of that neighbour. The program is taken to be an
unknown blend of them, plus something of its own. So the first recipes complement one another
across the neighbours, and later ones stay near the program's own best.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from random import Random

import numpy as np

from focus.models.auto.belief import Belief, Points, Prior
from focus.models.auto.breeding import Breeder
from focus.models.base import FAILED, Evidence, Odds
from focus.models.encoding import Encoding
from focus.models.iid import Iid
from focus.recipe import Recipe

LEAST_BATCH = 2
BATCH_GROWTH = 8
"""A batch holds one recipe for every so many tried, so that long searches can use many cores."""
SEEDS = 4
"""How many of each neighbour's best recipes breeding starts from."""
GENERATIONS, FIRST_GENERATIONS = 4, 12
CHILDREN, SURVIVORS, NEWCOMERS, LEADERS = 150, 40, 30, 8


class Auto:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._odds = Iid(evidence.space, evidence.examples).odds(None)
        self._encoding = Encoding(evidence.space.steps, evidence.steps)
        self._gains: dict[Recipe, float] = {(): 0.0}
        self._tried: Points | None = None
        self._survivors: list[Recipe] = []

    def odds(self, previous: str | None) -> Odds:
        """For the searchers that make recipes by themselves."""
        return self._odds

    def hear(self, recipe: Recipe, cost: float | None) -> None:
        self._gains[recipe] = math.log(self._evidence.baseline / cost) if cost else FAILED

    def choose(self, rng: Random) -> list[Recipe]:
        known = self._breeder.tidy(self._evidence.known)
        if known not in self._gains and len(known) <= self._evidence.space.length:
            return [known]
        belief = self._belief()
        recipes, points = self._breed(belief, rng)
        chosen: list[int] = []
        for _ in range(min(max(LEAST_BATCH, len(self._gains) // BATCH_GROWTH), len(recipes))):
            hopes = belief.improvement(points)
            hopes[chosen] = -np.inf
            chosen.append(int(hopes.argmax()))
            belief.suppose(points[np.array(chosen[-1:])])
        return [recipes[place] for place in chosen]

    def _belief(self) -> Belief:
        if self._tried is None:
            self._tried = self._points([*self._gains])
        self._tried += self._points([*self._gains][len(self._tried.rows) :])
        gains = np.array([*self._gains.values()])
        return Belief(self._prior, self._tried, gains, self._evidence.noise)

    def _breed(self, belief: Belief, rng: Random) -> tuple[list[Recipe], Points]:
        """Untried recipes, evolved for their expected improvement."""
        breeder, leaders = self._breeder, _best(self._gains, LEADERS)
        first, seeds = not self._survivors, breeder.seeds
        brood: Iterable[Recipe] = [
            *self._survivors,
            *(seeds if first else rng.sample(seeds, min(len(seeds), NEWCOMERS))),
            *(breeder.fresh(rng) for _ in range(NEWCOMERS)),
            *(breeder.child(leaders, rng) for _ in range(CHILDREN // 2)),
        ]
        hopes: dict[Recipe, float] = {}
        points = self._points([])
        for _ in range(FIRST_GENERATIONS if first else GENERATIONS):
            new = [r for r in dict.fromkeys(brood) if r not in hopes and r not in self._gains]
            placed = self._points(new)
            points += placed
            hopes |= zip(new, belief.improvement(placed).tolist(), strict=True)
            self._survivors = _best(hopes, SURVIVORS)
            brood = (breeder.child(self._survivors or leaders, rng) for _ in range(CHILDREN))
        return [*hopes], points

    def _points(self, recipes: Sequence[Recipe]) -> Points:
        return self._prior.at(self._encoding.rows(recipes))

    @cached_property
    def _prior(self) -> Prior:
        return Prior(self._evidence.records, self._encoding)

    @cached_property
    def _breeder(self) -> Breeder:
        seeds = (seed for record in self._evidence.records for seed in _best(record.gains, SEEDS))
        return Breeder(self._evidence, self._odds, seeds)


def _best(scores: Mapping[Recipe, float], count: int) -> list[Recipe]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]
