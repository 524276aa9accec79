"""Gathers all that a report shows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from focus.described.built_in import SIMULATORS
from focus.errors import FocusError
from focus.evaluation.objective import Objective
from focus.learning import is_variant
from focus.recipe import Outcome
from focus.report.page.program_map import ProgramMap, program_map
from focus.report.page.random_search import RandomSearch, is_random, random_search
from focus.report.page.record import Candidate, Interval, Record
from focus.store.archive import read_archives
from focus.store.searches import Searches, StoredSearch

_FUNCTIONS_SHOWN = 8


class Numbered(NamedTuple):
    number: int
    candidate: Candidate
    improved: bool
    """Whether it was the best so far."""


@dataclass(frozen=True)
class Worth:
    """What one of the winner's steps contributes."""

    step: str
    rise: float | None
    """How much more the winner costs without it, as a share. None if it then fails."""
    interval: Interval | None


@dataclass(frozen=True)
class FunctionCost:
    name: str
    baseline: float
    tuned: float
    """Each is 0 where the function is not among that build's costliest."""


@dataclass(frozen=True)
class Findings:
    search: Record
    ended: str
    blind: bool
    """Whether the search is itself a random search."""
    random: RandomSearch | None
    map: ProgramMap | None

    @property
    def simulated(self) -> bool:
        return self.search.target in SIMULATORS

    @property
    def speed_unit(self) -> str:
        """A search records its objective's unit, which is speed's only if that is the objective."""
        if self.measure == "speed":
            return self.search.unit
        return "simulated cycles" if self.simulated else "time"

    @property
    def measure(self) -> str | None:
        """What the objective makes small, or None for a mix."""
        (name, _), *others = Objective.parse(self.search.objective).weights
        return None if others else name

    @property
    def ratio_name(self) -> str:
        return "Speed-up" if self.measure == "speed" else "Improvement"

    @cached_property
    def right(self) -> list[Candidate]:
        return [each for each in self.search.evaluations if each.outcome is Outcome.OK]

    @cached_property
    def numbered(self) -> list[Numbered]:
        curve = [1.0, *self.search.curve]
        return [
            Numbered(number, candidate, curve[number] > curve[number - 1])
            for number, candidate in enumerate(self.search.evaluations, start=1)
        ]

    @cached_property
    def worths(self) -> list[Worth]:
        """The largest first, and before them the steps without which the winner fails."""
        best = self.search.best.cost
        worths = [
            Worth(
                each.step,
                None if each.cost is None else each.cost / best - 1,
                each.interval and (each.interval[0] / best - 1, each.interval[1] / best - 1),
            )
            for each in self.search.contributions
        ]
        return sorted(worths, key=lambda worth: (worth.rise is not None, -(worth.rise or 0)))

    @cached_property
    def functions(self) -> list[FunctionCost]:
        """The costliest in either build."""
        before, after = self.search.baseline.profile, self.search.best.profile
        if not (before and after):
            return []
        costs = [FunctionCost(n, before.get(n, 0), after.get(n, 0)) for n in before | after]
        costs.sort(key=lambda cost: (-max(cost.baseline, cost.tuned), cost.name))
        return costs[:_FUNCTIONS_SHOWN]


def gather(searches: Searches, search: StoredSearch) -> Findings:
    try:
        record = Record.model_validate(searches.summary(search))
    except ValueError as error:
        raise FocusError(
            f"The search of {search.program} in {searches.path} is in a form that this focus can't "
            "read. Repeat the search: it recalls its evaluations from the store."
        ) from error
    known = [*read_archives(toolchain=record.toolchain), *searches.histories()]
    subject = searches.portrait(search)
    if search.settings.get("held_out"):
        known = [history for history in known if not is_variant(subject, history.subject)]
    return Findings(
        search=record,
        ended=search.ended,
        blind=is_random(search),
        random=random_search(searches, search, len(record.curve)),
        map=program_map(subject, known, [(n.program, n.distance) for n in record.neighbours]),
    )
