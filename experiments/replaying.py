"""What the experiments on recorded DAGs share: the models, many seeded searches, and tables."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean

from focus.enumeration.dag import Dag, shipped_dags
from focus.enumeration.landscape import optimum
from focus.enumeration.replay import Replayed, brief, replay
from focus.learning import NEIGHBOURS, Lesson, learn
from focus.models import MODELS
from focus.models.base import Evidence, Model
from focus.search import SEARCHERS
from focus.store.records import History

TARGETS = ("au1500", "c6713")
SEEDS = 20
LEAST_SPEEDUP = 1.01
"""A share of a smaller gain would be a share of noise in the code's layout."""
BUILDS_PER_EVALUATION = 4
"""Duplicate binaries are free, but what took more builds than this to find does not count."""


def with_a_gain(target: str) -> list[Dag]:
    dags = shipped_dags(target).values()
    return [dag for dag in dags if dag.baseline / optimum(dag)[1] >= LEAST_SPEEDUP]


def lesson(dag: Dag, teachers: Collection[Dag], neighbours: int = NEIGHBOURS) -> Lesson:
    """From the nearest of the teachers. The program is held out unless it is the only one."""
    histories = [History(each.subject, [*each.evaluations[1:]].copy) for each in teachers]
    held_out = len(teachers) > 1
    return learn(
        dag.subject, histories, dag.objective, dag.space, held_out=held_out, neighbours=neighbours
    )


def model(name: str, dag: Dag, taught: Lesson | None = None) -> Callable[[], Model]:
    """Makes one for each search, since `auto` changes as it hears results."""
    taught = taught or Lesson()
    evidence = Evidence(
        dag.space, taught.examples, taught.records, dag.steps, baseline=dag.baseline
    )
    return lambda: MODELS[name](evidence)


@dataclass(frozen=True)
class Trial:
    """One search, which ended at the optimum if it got there."""

    baseline: float
    lowest: float
    search: Replayed

    def share(self, budget: int) -> float:
        """Of the available gain, after that many evaluations."""
        found = zip(self.search.best[:budget], self.search.builds, strict=False)
        allowed = (cost for cost, builds in found if builds <= BUILDS_PER_EVALUATION * budget)
        return (self.baseline - min(allowed, default=self.baseline)) / (self.baseline - self.lowest)

    @property
    def is_optimal(self) -> bool:
        return self.lowest in self.search.best[-1:]


def trials(
    dag: Dag,
    searcher: str,
    made: Callable[[], Model],
    budget: int,
    *,
    seeds: int = SEEDS,
    length: int | None = None,
) -> list[Trial]:
    lowest = optimum(dag)[1]
    rngs = (Random(f"{seed} {dag.subject.digest}") for seed in range(seeds))
    searchers = (SEARCHERS[searcher](brief(dag, made(), rng, length)) for rng in rngs)
    return [Trial(dag.baseline, lowest, replay(dag, s, budget, enough=lowest)) for s in searchers]


def shares(found: Sequence[Trial], budgets: Iterable[int]) -> list[str]:
    return [f"{fmean(trial.share(budget) for trial in found):.0%}" for budget in budgets]


EFFORT = ("Optimal", "Evaluations", "Builds")


def effort(found: Sequence[Trial]) -> list[str]:
    """How many searches reached the optimum, and the mean work until the last evaluation."""
    return [
        f"{fmean(trial.is_optimal for trial in found):.0%}",
        f"{fmean(len(trial.search.best) for trial in found):.0f}",
        f"{fmean(max(trial.search.builds, default=0) for trial in found):.0f}",
    ]


def print_table(title: str, headings: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(str, row)), "|")
