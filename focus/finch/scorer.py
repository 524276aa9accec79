"""Finds the fitnesses of a generation's trials, on the driver's loop and through the store."""

from collections.abc import Sequence
from dataclasses import dataclass

from focus.driver import Driver
from focus.finch.protocol import Job
from focus.finch.training_set import TrainingSet
from focus.priority.population import Trial
from focus.priority.simplify import simplify
from focus.progress import Progress
from focus.recipe import Evaluation, Recipe
from focus.search.listed import Listed
from focus.store.database import Store
from focus.store.records import Subject

FINCH = "finch"
"""The toolchain and the target in the store. Models learn only from their own toolchain's rows."""


def subject(name: str, run: str) -> Subject:
    """Nothing tells when the user's compiler has changed, so each run has a subject of its own."""
    return Subject(
        program=name,
        family=name,
        digest=run,
        target=FINCH,
        toolchain=FINCH,
        goal="fitness",
        features={},
        key=f"{FINCH}-{run}",
        compiler="",
        level="",
        baseline={},
    )


def _recipe(trial: Trial) -> Recipe:
    """The benchmark's number, then the function's words. Simplified, so that equals coincide."""
    return str(trial.benchmark), *str(simplify(trial.expression)).split()


@dataclass(frozen=True)
class _Evaluator:
    training_set: TrainingSet
    config: str
    keep_going: bool
    standard_binaries: frozenset[str] = frozenset()

    def canonical(self, recipe: Recipe) -> Recipe:
        return recipe

    def evaluate(self, recipe: Recipe) -> Evaluation:
        number, *words = recipe
        job = Job(self.training_set.benchmarks[int(number)], " ".join(words), self.config)
        found = self.training_set.run(job, may_fail=self.keep_going)
        measured = {} if found.fitness is None else {"fitness": found.fitness}
        return Evaluation(recipe, found.outcome, measured, cause=found.cause)

    def cost(self, evaluation: Evaluation) -> float | None:
        return evaluation.measurements.get("fitness")


class Scorer:
    def __init__(
        self,
        training_set: TrainingSet,
        config: str,
        store: Store,
        subject: Subject,
        *,
        keep_going: bool,
    ) -> None:
        self.measured = self.recalled = 0
        self._training_set = training_set
        self._evaluator = _Evaluator(training_set, config, keep_going)
        self._journal = store.begin(subject, {})
        self.fitnesses = {
            evaluation.recipe: self._evaluator.cost(evaluation)
            for history in store.histories()
            if history.subject.key == subject.key
            for evaluation in history.evaluations()
        }
        """All that the run has measured, before a restart too. None is a failure."""

    def score(self, trials: Sequence[Trial], title: str, progress: Progress) -> list[float | None]:
        recipes = [*map(_recipe, trials)]
        batch, training_set = Listed(recipes), self._training_set
        driver = Driver(self._evaluator, self._journal, training_set.pool, training_set.jobs)
        with progress.stage(title, len(batch.recipes)) as advance:
            driver.run(batch, len(batch.recipes), lambda evaluation: advance(""))
        self.measured += len(batch.costs) - driver.recalled
        self.recalled += driver.recalled
        self.fitnesses |= batch.costs
        return [batch.costs[recipe] for recipe in recipes]

    def finish(self) -> None:
        self._journal.finish()
