"""What every model is: a distribution over recipes, learned from good ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from random import Random
from typing import Protocol, runtime_checkable

from focus.recipe import Recipe, Space, Step

FAILED = -1.0
"""The gain that models see for a recipe that can't be the answer."""


@dataclass(frozen=True)
class Example:
    """A recipe that was good on a neighbour."""

    recipe: Recipe
    weight: float
    """The weights of all examples add up to 1."""


@dataclass(frozen=True)
class Record:
    """All that was tried on one neighbour."""

    gains: Mapping[Recipe, float]
    """The logarithm of each recipe's speed-up."""
    weight: float
    dormant: frozenset[str] = frozenset()
    """Steps that had nothing to do there."""


@dataclass(frozen=True)
class Evidence:
    """What a model may learn from."""

    space: Space
    examples: Sequence[Example] = ()
    records: Sequence[Record] = ()
    steps: Mapping[str, Step] = field(default_factory=dict)
    known: Recipe = ()
    """The best recipe of the program's own earlier searches."""
    dormant: frozenset[str] = frozenset()
    """Steps that have nothing to do in this program."""
    baseline: float = 1.0
    """The empty recipe's cost."""
    noise: float = 0.0
    """How far a measured cost may be off, as a share of it."""


class Model(Protocol):
    def odds(self, previous: str | None) -> Odds:
        """Of the step after `previous`, or of the first step."""


@runtime_checkable
class Adapts(Protocol):
    """A model that picks whole recipes, and learns from their results."""

    def choose(self, rng: Random) -> list[Recipe]: ...

    def hear(self, recipe: Recipe, cost: float | None) -> None: ...


class Odds:
    """A probability for each step."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        total = sum(weights.values())
        self.probabilities = {step: weight / total for step, weight in weights.items()}
        self._steps = [*weights]
        self._cumulative = [*accumulate(weights.values())]

    @classmethod
    def uniform(cls, steps: Iterable[str]) -> Odds:
        return cls(dict.fromkeys(steps, 1.0))

    def updated(self, counts: Mapping[str, float], trust: float) -> Odds:
        """These odds as a Dirichlet prior that weighs `trust`, after seeing `counts`."""
        prior = self.probabilities.items()
        return Odds({step: trust * chance + counts.get(step, 0) for step, chance in prior})

    def draw(self, rng: Random) -> str:
        return rng.choices(self._steps, cum_weights=self._cumulative)[0]


def sample(model: Model, length: int, rng: Random, start: Sequence[str] = ()) -> Recipe:
    """`start`, continued until it has `length` steps."""
    steps = [*start]
    while len(steps) < length:
        steps.append(model.odds(steps[-1] if steps else None).draw(rng))
    return tuple(steps)
