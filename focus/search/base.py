"""What every searcher is: something that proposes recipes and hears results."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Protocol

from focus.models.base import Model
from focus.recipe import Recipe, Space, Step


@dataclass(frozen=True)
class Brief:
    """What a searcher starts from."""

    space: Space
    model: Model
    rng: Random
    steps: Mapping[str, Step] = field(default_factory=dict)
    """The toolchain's, which finds a step with a number or a function in its name too."""
    winners: Sequence[Recipe] = ()
    """The best recipes of the neighbours, the nearest first."""
    state: Callable[[Recipe], str] = " ".join
    """Equal for recipes that leave the program in the same state. It may cost a build."""


class Searcher(Protocol):
    def ask(self) -> Iterable[Recipe]:
        """The next recipes to try, which may be endless. None at all ends the search.

        They are tried in parallel, so they must not depend on what is told meanwhile. Each is told,
        in order, before the next `ask`. That is why a search doesn't depend on the number of jobs.
        """

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        """The cost is None if the recipe can't be the answer."""
