"""Searches with no compiler: a DAG stands in for the toolchain and the target."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random

from focus.driver import Driver
from focus.enumeration.dag import Dag
from focus.models.base import Model
from focus.recipe import Evaluation, Recipe
from focus.search.base import Brief, Searcher
from focus.toolchains.base import effective


class Replay:
    """An evaluator for the driver, whose answers are those of the enumeration."""

    def __init__(self, dag: Dag) -> None:
        self.builds: dict[Recipe, int] = {}
        """Each recipe's turn, from 1, among those that a real search would have built."""
        self.standard_binaries = frozenset({dag.evaluations[0].binary})
        self._dag = dag

    def canonical(self, recipe: Recipe) -> Recipe:
        return effective(recipe, self._dag.steps)

    def evaluate(self, recipe: Recipe) -> Evaluation:
        self.builds.setdefault(recipe, len(self.builds) + 1)
        known = self._dag.evaluations[self._dag.state(recipe)]
        return Evaluation(recipe, known.outcome, known.measurements, known.binary)

    def cost(self, evaluation: Evaluation) -> float | None:
        return self._dag.objective.cost(evaluation, self._dag.subject.baseline)


@dataclass(frozen=True)
class Replayed:
    evaluations: Sequence[Evaluation]
    best: Sequence[float]
    """The lowest cost after each evaluation, the baseline's included."""
    builds: Sequence[int]
    """How many it took to get to each evaluation, those of known binaries included."""


def brief(dag: Dag, model: Model, rng: Random, length: int | None = None) -> Brief:
    """What a searcher starts from on this DAG. `length` may be less than the DAG's."""
    space = replace(dag.space, length=length or dag.length)
    return Brief(space, model, rng, dag.steps, state=lambda recipe: str(dag.state(recipe)))


def replay(dag: Dag, searcher: Searcher, budget: int, *, enough: float = 0) -> Replayed:
    """The search that the real driver makes. It also ends once a cost is as low as `enough`."""
    evaluator, best, builds = Replay(dag), [dag.baseline], list[int]()
    driver = Driver(evaluator, _Forgetful(), None, 1)

    def count(evaluation: Evaluation) -> bool:
        best.append(min(best[-1], evaluator.cost(evaluation) or best[-1]))
        builds.append(evaluator.builds[evaluation.recipe])
        return best[-1] <= enough

    driver.run(searcher, budget, count)
    return Replayed(driver.evaluations, best[1:], builds)


class _Forgetful:
    def recall(self, recipe: Recipe) -> Evaluation | None:
        return None

    def record(self, evaluations: Iterable[Evaluation]) -> None:
        """A replay measures nothing new."""
