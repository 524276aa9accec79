"""Makes the recipes that the model chooses among. Nothing here is built."""

from collections.abc import Iterable, Sequence
from random import Random

from focus.models.base import Evidence, Odds
from focus.recipe import Recipe, Step
from focus.toolchains.base import effective

_KEPT_OF_PARENT = 0.7
_TAKEN_OF_MATE = 0.4


class Breeder:
    def __init__(self, evidence: Evidence, odds: Odds, seeds: Iterable[Recipe]) -> None:
        """`seeds` are the neighbours' best recipes."""
        self._length, self._odds = evidence.space.length, odds
        self._active = [step for step in evidence.space.steps if step not in evidence.dormant]
        self._steps = {n: evidence.steps.get(n) or Step(n, "", ()) for n in self._active}
        self.seeds = [*dict.fromkeys(self.tidy(seed)[: self._length] for seed in seeds)]

    def tidy(self, steps: Iterable[str]) -> Recipe:
        """Without the steps that can do nothing."""
        return effective(tuple(steps), self._steps)

    def fresh(self, rng: Random) -> Recipe:
        return self.tidy(self._step(rng) for _ in range(self._length))

    def child(self, parents: Sequence[Recipe], rng: Random) -> Recipe:
        steps = [*rng.choice(parents)]
        if rng.random() < 0.5:
            mate = rng.choice(rng.choice([parents, self.seeds or parents]))
            added = [step for step in mate if step not in steps and rng.random() < _TAKEN_OF_MATE]
            steps = [step for step in steps if step in mate or rng.random() < _KEPT_OF_PARENT]
        else:
            added = [self._step(rng) for _ in range(rng.randrange(4))]
            _cut(steps, len(steps) - rng.randrange(3), rng)
        for step in added:
            steps.insert(rng.randint(0, len(steps)), step)
        steps = [*self.tidy(steps)]
        _cut(steps, self._length, rng)
        return tuple(steps)

    def _step(self, rng: Random) -> str:
        """Half are blind, or nothing new would ever be found."""
        blind = self._active and rng.random() < 0.5
        return rng.choice(self._active) if blind else self._odds.draw(rng)


def _cut(steps: list[str], length: int, rng: Random) -> None:
    while len(steps) > max(length, 0):
        steps.pop(rng.randrange(len(steps)))
