"""Cooper's greedy constructive search: a recipe grows at either end by the step that helps most."""

from focus.models.base import sample
from focus.recipe import Recipe
from focus.search.base import Brief
from focus.search.moves import neighbours, odds_at, shuffled
from focus.search.stepwise import Stepwise, Trying

MOST_TIES = 3


class Greedy(Stepwise):
    """It ends when no step helps. Later rounds grow from a few steps of the model's."""

    def round(self) -> Trying[None]:
        here = yield from self._start()
        while len(here) < self.space.length:
            there = yield from self.best([here, *self._extended(here)])
            if there == here:
                return
            here = there

    def _start(self) -> Trying[Recipe]:
        length = self.rng.randint(1, max(1, self.space.length - 1)) if self.costs else 0
        return (yield from self.best([sample(self.model, length, self.rng)]))

    def _extended(self, recipe: Recipe) -> list[Recipe]:
        weights: dict[Recipe, float] = {}
        for place in (0, len(recipe)):
            for step, chance in odds_at(recipe, place, self.model).probabilities.items():
                weights[*recipe[:place], step, *recipe[place:]] = chance
        return shuffled(weights, self.rng)


class WideGreedy(Greedy):
    """Mends greedy's two faults: it follows ties, and goes back on a step that no longer fits."""

    def __init__(self, brief: Brief) -> None:
        super().__init__(brief)
        # Recipes that tie are often one binary, and so are their extensions.
        self.patience *= MOST_TIES

    def round(self) -> Trying[None]:
        leaders = [(yield from self._start())]
        while True:
            cost = self.costs[leaders[0]]
            growing = (each for each in leaders if len(each) < self.space.length)
            tried = [longer for each in growing for longer in self._extended(each)]
            better = yield from self._leaders(tried, cost)
            if not better:
                tried = neighbours(leaders[0], self.model, self.rng)
                better = yield from self._leaders(tried, cost)
            if not better:
                return
            leaders = better

    def _leaders(self, recipes: list[Recipe], to_beat: float) -> Trying[list[Recipe]]:
        """Those that tie for the best, if that beats `to_beat`."""
        yield from self.measure(recipes)
        lowest = min(map(self.costs.__getitem__, recipes), default=to_beat)
        ties = [recipe for recipe in dict.fromkeys(recipes) if self.costs[recipe] == lowest]
        return ties[:MOST_TIES] if lowest < to_beat else []
