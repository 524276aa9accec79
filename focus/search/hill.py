"""Cooper's hill climbers. Each walks downhill from a recipe of the model's, then starts again."""

import math

from focus.recipe import Recipe
from focus.search.moves import neighbours
from focus.search.stepwise import Stepwise, Trying


class RandomDescent(Stepwise):
    """Moves to the first neighbour that is better."""

    share = 1.0
    """Of the neighbours, which are tried before the recipe counts as a local minimum."""

    def round(self) -> Trying[None]:
        here = self.draw()
        yield from self.measure([here])
        while True:
            around = neighbours(here, self.model, self.rng)
            there = yield from self._move(here, around[: math.ceil(self.share * len(around))])
            if there == here:
                return
            here = there

    def _move(self, here: Recipe, around: list[Recipe]) -> Trying[Recipe]:
        for there in around:
            if (yield from self.cost(there)) < self.costs[here]:
                return there
        return here


class ImpatientDescent(RandomDescent):
    """Gives up early, and spends what it saves on more starts."""

    share = 0.1


class SteepestDescent(RandomDescent):
    """Moves to the best of all the neighbours."""

    def _move(self, here: Recipe, around: list[Recipe]) -> Trying[Recipe]:
        return (yield from self.best([here, *around]))
