"""The loop that every search runs: budget, duplicates, parallel work, storage and progress."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from itertools import islice
from queue import SimpleQueue
from typing import Protocol

from focus.evaluation.timing import rescale
from focus.recipe import Evaluation, Recipe
from focus.search.base import Searcher
from focus.search.stepwise import Patient

PATIENCE = 40
"""After this many different recipes in a row give no new binary, the space counts as exhausted."""
_PATIENCE_WITH_REPEATS = 5000
_AHEAD_PER_JOB = 16
"""How far workers may run ahead of one slow evaluation."""


class Evaluates(Protocol):
    @property
    def standard_binaries(self) -> frozenset[str]:
        """The digests of the binaries measured before the search."""

    def canonical(self, recipe: Recipe) -> Recipe: ...

    def evaluate(self, recipe: Recipe) -> Evaluation: ...

    def cost(self, evaluation: Evaluation) -> float | None: ...


class Remembers(Protocol):
    def recall(self, recipe: Recipe) -> Evaluation | None: ...

    def record(self, evaluations: Iterable[Evaluation]) -> None: ...


@dataclass(frozen=True)
class Rescaled:
    """A noisy target's journal, whose timings stay on the scale of the first baseline stored."""

    journal: Remembers
    stored: Evaluation
    today: Evaluation

    @classmethod
    def of(cls, journal: Remembers, baseline: Evaluation) -> Rescaled:
        journal.record([baseline])  # Only the first record of a recipe is kept.
        return cls(journal, journal.recall(()) or baseline, baseline)

    def recall(self, recipe: Recipe) -> Evaluation | None:
        found = self.journal.recall(recipe)
        return found and _rescaled(found, self.stored, self.today)

    def record(self, evaluations: Iterable[Evaluation]) -> None:
        self.journal.record([_rescaled(each, self.today, self.stored) for each in evaluations])


def _rescaled(evaluation: Evaluation, old: Evaluation, new: Evaluation) -> Evaluation:
    measured = rescale(evaluation.measurements, old.measurements, new.measurements)
    return replace(evaluation, measurements=measured)


class Driver:
    """Evaluations finish in any order and are stored at once, but count in the order proposed."""

    def __init__(
        self, evaluator: Evaluates, journal: Remembers, pool: Executor | None, jobs: int
    ) -> None:
        """With no `pool` it evaluates in line, which suits a replay."""
        self.evaluations: list[Evaluation] = []
        """Those that used up the budget. They stay valid if `run` is cut short."""
        self.recalled = 0
        self._evaluator, self._journal, self._pool = evaluator, journal, pool
        self._ahead = _AHEAD_PER_JOB * jobs
        self._results: dict[Recipe, Evaluation | None] = {}
        self._running: set[Future[Evaluation]] = set()
        self._finished: SimpleQueue[Future[Evaluation]] = SimpleQueue()
        self._counted: set[Recipe | str] = {*evaluator.standard_binaries}

    def run(
        self, searcher: Searcher, budget: int, count: Callable[[Evaluation], bool | None]
    ) -> bool:
        """Search until the budget is used or the space is exhausted.

        `count` hears each evaluation that uses up budget, and may end the search by returning True.
        Returns whether it did.
        """
        fruitless, fruitless_recipes = 0, set[Recipe]()
        patience = searcher.patience if isinstance(searcher, Patient) else PATIENCE
        most_repeats = max(_PATIENCE_WITH_REPEATS, patience)
        try:
            for proposal, evaluation in self._in_order(searcher, budget):
                searcher.tell(proposal, self._evaluator.cost(evaluation))
                # What failed to build has no binary, so it is known by its recipe.
                identity = evaluation.binary or evaluation.recipe
                if identity not in self._counted:
                    self._counted.add(identity)
                    self.evaluations.append(evaluation)
                    fruitless = 0
                    fruitless_recipes.clear()
                    if count(evaluation):
                        return True
                    continue
                fruitless += 1
                fruitless_recipes.add(evaluation.recipe)
                if len(fruitless_recipes) >= patience or fruitless >= most_repeats:
                    break
            return False
        finally:
            for future in self._running:
                future.cancel()
            self.store_stragglers()

    def store_stragglers(self) -> None:
        """Store what was still under way when `run` ended, and has finished since."""
        self._store(filter(Future.done, self._running))

    def _in_order(self, searcher: Searcher, budget: int) -> Iterator[tuple[Recipe, Evaluation]]:
        waiting: deque[tuple[Recipe, Recipe]] = deque()
        proposals: Iterator[Recipe] = iter(())
        while (left := budget - len(self.evaluations)) > 0:
            # No more are started than the budget has left, so none is wasted.
            room = min(left, self._ahead) - len(waiting)
            waiting += map(self._start, islice(proposals, room))
            if not waiting:
                proposals = iter(searcher.ask())
                waiting += map(self._start, islice(proposals, room))
            if not waiting:
                return
            proposal, recipe = waiting.popleft()
            while (evaluation := self._results[recipe]) is None:
                self._collect()
            yield proposal, evaluation

    def _start(self, proposal: Recipe) -> tuple[Recipe, Recipe]:
        recipe = self._evaluator.canonical(proposal)
        if recipe in self._results:
            return proposal, recipe
        if known := self._journal.recall(recipe):
            self.recalled += 1
        elif self._pool is None:
            known = self._evaluator.evaluate(recipe)
            self._journal.record([known])
        else:
            future = self._pool.submit(self._evaluator.evaluate, recipe)
            self._running.add(future)
            future.add_done_callback(self._finished.put)
        self._results[recipe] = known
        return proposal, recipe

    def _collect(self) -> None:
        """Wait for an evaluation, and store all that are done. If one raised, so does this."""
        done = [self._finished.get()]
        while not self._finished.empty():
            done.append(self._finished.get())
        self._store(done)
        self._running.difference_update(done)
        for evaluation in map(Future.result, done):
            self._results[evaluation.recipe] = evaluation

    def _store(self, futures: Iterable[Future[Evaluation]]) -> None:
        finished = [f.result() for f in futures if not f.cancelled() and f.exception() is None]
        if finished:
            self._journal.record(finished)
