"""Has the driver score recipes that were chosen elsewhere, such as a generation's."""

from collections.abc import Iterable, Sequence

from focus.recipe import Recipe


class Listed:
    """Proposes each recipe once, however many of them give the same binary."""

    def __init__(self, recipes: Iterable[Recipe]) -> None:
        self.recipes = [*dict.fromkeys(recipes)]
        self.patience = len(self.recipes) + 1
        self.costs: dict[Recipe, float | None] = {}

    def ask(self) -> Sequence[Recipe]:
        return [recipe for recipe in self.recipes if recipe not in self.costs]

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        self.costs[recipe] = cost
