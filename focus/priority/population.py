"""The evolution: a population that asks for costs, is told them, and breeds the next generation."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple, Self

from focus.priority.breeding import Breeder
from focus.priority.expression import Expression, Signature
from focus.priority.subsets import Standing, choose_subset

_TRIES_FOR_NOVELTY = 8
_SEED_BITS = 64


@dataclass(frozen=True)
class Settings:
    """The defaults are the Finch manual's."""

    size: int = 400
    height: int = 3
    """Of the tallest expressions in the first generation."""
    size_cap: int = 180
    """The most nodes in an expression that is bred."""
    tournament: int = 7
    mortality: int = 22
    """The percentage replaced by crossover after each generation."""
    mutation: int = 8
    """The percentage mutated after each generation."""
    elite: int = 1
    """How many of the best survive unchanged."""
    sunset: int = 1
    """For how many generations one that has been the best survives unchanged."""
    subset: int = 6
    """About how many benchmarks a generation meets."""


class Trial(NamedTuple):
    expression: Expression
    benchmark: int = 0


@dataclass(frozen=True)
class Member:
    expression: Expression
    age: int = 0
    """The generations that it has survived."""
    shelter: int = 0
    """How many more it is sure to survive, for having been the best."""
    costs: Mapping[int, float | None] = field(default_factory=dict)
    """By benchmark. Lower is better, and None is a failure."""


@dataclass(frozen=True)
class Generation:
    """All that the rest of an evolution depends on, apart from the settings."""

    number: int
    signature: Signature
    members: tuple[Member, ...]
    reference: Member
    """The best of the last generation, which scores are relative to."""
    standings: tuple[Standing, ...]
    subset: tuple[int, ...]
    seed: int
    """For breeding the next generation."""


class Population:
    """Each generation is: `ask`, `tell` for every trial in any order, then `advance`.

    Scores are relative to the last generation's best, or to `baselines`, a cost for each benchmark.
    """

    def __init__(
        self, generation: Generation, settings: Settings, baselines: Sequence[float] = ()
    ) -> None:
        self._settings, self._baselines = settings, baselines
        self._enter(generation)

    @classmethod
    def founded(
        cls,
        signature: Signature,
        settings: Settings,
        rng: Random,
        *,
        seeds: Iterable[Expression] = (),
        benchmarks: int | Sequence[Standing] = 1,
        baselines: Sequence[float] = (),
    ) -> Self:
        """Generation 0: the seeds, then random expressions. `benchmarks` may be just a count."""
        breeder = Breeder(signature, settings.size_cap, rng)
        expressions = list(dict.fromkeys(seeds))[: settings.size]
        taken = set(expressions)
        while len(expressions) < settings.size:
            expressions.append(_novel(taken, breeder.founder, settings.height))
        members = tuple(map(Member, expressions))
        standings = (Standing(),) * benchmarks if isinstance(benchmarks, int) else (*benchmarks,)
        subset, seed = choose_subset(standings, settings.subset, rng), rng.getrandbits(_SEED_BITS)
        first = Generation(0, signature, members, members[0], standings, subset, seed)
        return cls(first, settings, baselines)

    @property
    def generation(self) -> Generation:
        """With all that was told so far. A population made from it carries on exactly alike."""
        members = tuple(map(self._informed, self._start.members))
        return replace(
            self._start, members=members, reference=self._informed(self._start.reference)
        )

    def ask(self) -> list[Trial]:
        """What this generation has yet to be told. No trial is there twice."""
        return [
            Trial(expression, benchmark)
            for expression, costs in self._costs.items()
            for benchmark in self._start.subset
            if benchmark not in costs
        ]

    def tell(self, trial: Trial, cost: float | None) -> None:
        self._costs[trial.expression][trial.benchmark] = cost

    def ranked(self) -> list[tuple[float, Member]]:
        """Scores and members, the best first. Of two that do equally well, the smaller wins.

        A score is the mean, over the subset, of the cost divided by the reference's. It is
        infinite after a failure, or while a cost is yet to be told.
        """
        references = self._references()

        def rank(member: Member) -> tuple[int, float, float, int]:
            known = {b: cost for b in references if (cost := member.costs.get(b)) is not None}
            ratios = sum(_relative(cost, references[b]) for b, cost in known.items())
            # The plain sum tells apart two costs that round to one ratio.
            return len(references) - len(known), ratios, sum(known.values()), member.expression.size

        ranks = sorted(((rank(each), each) for each in self.generation.members), key=lambda r: r[0])
        return [
            (math.inf if failures else ratios / len(references), member)
            for (failures, ratios, _, _), member in ranks
        ]

    def advance(self) -> None:
        """Breed the next generation, and choose its benchmarks."""
        last, rng = self._start, Random(self._start.seed)
        ranked = [member for _, member in self.ranked()]
        ranked[0] = replace(ranked[0], shelter=self._settings.sunset)
        members = self._bred(ranked, Breeder(last.signature, self._settings.size_cap, rng))
        standings = self._standings(ranked)
        subset = choose_subset(standings, self._settings.subset, rng)
        seed = rng.getrandbits(_SEED_BITS)
        self._enter(
            Generation(last.number + 1, last.signature, members, ranked[0], standings, subset, seed)
        )

    def _enter(self, generation: Generation) -> None:
        self._start = generation
        self._costs: dict[Expression, dict[int, float | None]] = {}
        for member in (generation.reference, *generation.members):
            self._costs.setdefault(member.expression, {}).update(member.costs)

    def _informed(self, member: Member) -> Member:
        return replace(member, costs=dict(self._costs[member.expression]))

    def _references(self) -> dict[int, float]:
        """For each benchmark of the subset. Where the reference failed, the next in line serves."""
        if self._baselines:
            return {benchmark: self._baselines[benchmark] for benchmark in self._start.subset}
        own = self._costs[self._start.reference.expression]

        def reference(benchmark: int) -> float:
            if (cost := own.get(benchmark)) is not None:
                return cost
            others = (costs.get(benchmark) for costs in self._costs.values())
            return min((cost for cost in others if cost is not None), default=1)

        return {benchmark: reference(benchmark) for benchmark in self._start.subset}

    def _standings(self, members: Sequence[Member]) -> tuple[Standing, ...]:
        standings = [replace(each, age=each.age + 1) for each in self._start.standings]
        for benchmark, reference in self._references().items():
            costs = [member.costs.get(benchmark) for member in members]
            worse = sum(cost is None or cost > reference for cost in costs)
            standings[benchmark] = Standing(difficulty=100 * worse / len(members))
        return tuple(standings)

    def _bred(self, ranked: Sequence[Member], breeder: Breeder) -> tuple[Member, ...]:
        """The worst make way for children, and then some are mutated. The sheltered are spared."""
        settings, rng = self._settings, breeder.rng

        def winner() -> Expression:
            return ranked[min(rng.choices(range(len(ranked)), k=settings.tournament))].expression

        def share(percentage: int) -> int:
            return math.ceil(len(ranked) * percentage / 100)

        members = [replace(m, age=m.age + 1, shelter=max(0, m.shelter - 1)) for m in ranked]
        exposed = [i for i in range(settings.elite, len(ranked)) if not ranked[i].shelter]
        taken = set(self._costs)
        for i in exposed[::-1][: share(settings.mortality)]:
            members[i] = Member(_novel(taken, lambda: breeder.crossover(winner(), winner())))
        for i in rng.sample(exposed, min(len(exposed), share(settings.mutation))):
            members[i] = Member(_novel(taken, breeder.mutant, members[i].expression))
        return tuple(members)


def _novel(taken: set[Expression], make: Callable[..., Expression], *given: object) -> Expression:
    """One that is not taken yet, if a few tries find one: copies crowd out variety."""
    for _ in range(_TRIES_FOR_NOVELTY):
        if (expression := make(*given)) not in taken:
            break
    taken.add(expression)
    return expression


def _relative(cost: float, reference: float) -> float:
    if reference > 0:
        return cost / reference
    return 1 + (cost - reference) / (-reference or 1)  # A ratio would be undefined, or upside down.
