"""Genetic programming (Finch): evolves the priority functions that answer LLVM's questions.

Each decision has a population of its own. A member is tried together with the best functions so
far for the other decisions, so that the three come to suit one another.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from random import Random

from focus.advice.decisions import EVICT, INLINE, OLDEST_LLVM, PRIORITY, Decision
from focus.advice.steps import Advice, advice_in, function
from focus.errors import FocusError
from focus.priority.breeding import Breeder
from focus.priority.expression import Expression, Kind, apply
from focus.priority.population import Generation, Member, Population, Settings
from focus.recipe import Recipe, Step
from focus.search.base import Brief
from focus.search.stepwise import Stepwise, Trying

SETTINGS = Settings(size=50, height=4, size_cap=30, tournament=4, mortality=50, mutation=20)
"""An evaluation costs a build, so the population is smaller and shorter-lived than Finch's."""

EVOLVED: Mapping[str, Mapping[Decision, int]] = {
    "gp": {INLINE: 24, PRIORITY: 10, EVICT: 16},
    "gp-inline": {INLINE: SETTINGS.size},
    "gp-priority": {PRIORITY: SETTINGS.size},
    "gp-evict": {EVICT: SETTINGS.size},
}
"""Each searcher's populations, by size. Training on a corpus evolves the first alone."""

_SEEDS = {
    INLINE: (
        "or(inlining_default,lt(cost_estimate,1500))",
        "and(inlining_default,not(last_call_to_static_bonus))",
        "or(last_call_to_static_bonus,lt(cost_estimate,15))",
        "true",
        "and(inlining_default,lt(caller_basic_block_count,20))",
        "lt(mul(cost_estimate,sub(callee_users,1)),60)",
        "inlining_default",
    ),
    PRIORITY: ("tern(eq(stage,2),sub(li_size,1000000),li_size)", "weight"),
    EVICT: ("use_def_density", "add(weighed_reads_by_max,weighed_writes_by_max)"),
}
"""What is nearest to LLVM's own heuristics, and the first things that a person would try."""
_JOINTS = {Kind.BOOLEAN: ("and", "or"), Kind.REAL: ("add", "sub", "mul", "div")}
_GRAFT_HEIGHT = 3


def require_advice(steps: Mapping[str, Step]) -> None:
    if f"{INLINE.prefix}:true" not in steps:
        raise FocusError(
            f"This searcher answers the questions of LLVM {OLDEST_LLVM} or later, and this "
            "toolchain asks none. Use --toolchain llvm without --compiler, or another --searcher."
        )


def found(
    decision: Decision,
    settings: Settings,
    rng: Random,
    *,
    winners: Iterable[Recipe] = (),
    baselines: Sequence[float] = (),
) -> Population:
    """A first generation. At most a third of it comes from the neighbours' winners."""
    advice = (each for winner in winners for each in advice_in(winner))
    won = [*dict.fromkeys(each.expression for each in advice if each.decision == decision)]
    seeds = [*won[: settings.size // 3], *(function(decision, text) for text in _SEEDS[decision])]
    return Population.founded(
        decision.signature,
        settings,
        rng,
        seeds=seeds,
        benchmarks=len(baselines) or 1,
        baselines=baselines,
    )


def next_generation(population: Population, settings: Settings, rng: Random) -> Generation:
    """Finch's, in which a survivor that only ties with a better one makes way for a graft.

    Most functions answer alike, so ties would soon fill the population with one behaviour.
    """
    unlike: dict[float, Expression] = {}
    for score, member in population.ranked():
        unlike.setdefault(score, member.expression)
    parents = [*unlike.values()]
    population.advance()
    generation = population.generation

    def graft() -> Expression:
        """A good function, joined to a small random one that amends some of its answers."""
        stock = parents[min(rng.choices(range(len(parents)), k=settings.tournament))]
        if (room := settings.size_cap - stock.size - 1) < 1:
            return Breeder(generation.signature, settings.size_cap, rng).mutant(stock)
        scion = Breeder(generation.signature, room, rng).founder(_GRAFT_HEIGHT)
        return apply(rng.choice(_JOINTS[stock.kind]), stock, scion)

    members = (
        Member(graft()) if each.age and each.expression not in parents else each
        for each in generation.members
    )
    return replace(generation, members=tuple(members))


class GeneticProgramming(Stepwise):
    def __init__(self, brief: Brief, sizes: Mapping[Decision, int] = EVOLVED["gp"]) -> None:
        require_advice(brief.steps)
        super().__init__(brief)
        self._settings = {each: replace(SETTINGS, size=size) for each, size in sizes.items()}
        self._populations = {
            decision: found(decision, settings, self.rng, winners=brief.winners)
            for decision, settings in self._settings.items()
        }
        self._best: Recipe = ()

    def round(self) -> Trying[None]:
        """One generation of each population, in turns, so that a small budget tries them all."""
        trials = [
            [(population, t, self._recipe(decision, t.expression)) for t in population.ask()]
            for decision, population in self._populations.items()
        ]
        in_turns = [*filter(None, chain.from_iterable(zip_longest(*trials)))]
        self._best = yield from self.best([self._best, *(recipe for _, _, recipe in in_turns)])
        for population, trial, recipe in in_turns:
            population.tell(trial, self.costs[recipe] if self.costs[recipe] < math.inf else None)
        for decision, population in self._populations.items():
            settings = self._settings[decision]
            # The others' functions may have changed. Where they haven't, the costs are known.
            afresh = _without_costs(next_generation(population, settings, self.rng))
            self._populations[decision] = Population(afresh, settings)

    def _recipe(self, decision: Decision, expression: Expression) -> Recipe:
        chosen = {advice.decision: advice for advice in advice_in(self._best)}
        chosen[decision] = Advice(decision, expression)
        return tuple(chosen[each].name for each in self._settings if each in chosen)


def _without_costs(generation: Generation) -> Generation:
    members = tuple(replace(member, costs={}) for member in generation.members)
    return replace(generation, members=members, reference=replace(generation.reference, costs={}))
