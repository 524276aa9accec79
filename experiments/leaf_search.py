"""Kulkarni's leaves: how good they are, and searches among them against plain searches."""

from random import Random
from statistics import fmean

from replaying import EFFORT, TARGETS, effort, model, print_table, shares, trials, with_a_gain

from focus.enumeration.dag import Dag
from focus.enumeration.landscape import optimum
from focus.enumeration.replay import brief
from focus.models import Uniform
from focus.search.leaf import Leaves

BUDGETS = (5, 20, 50)


def leaf_states(dag: Dag) -> set[int]:
    """Those with no active step left, and those at the cap."""
    leaves = Leaves(brief(dag, Uniform(dag.space), Random(0)))
    found, growing = set(), [()]
    for _ in range(dag.length):
        active = {r: [(*r, s) for s in dag.steps if leaves.is_active(r, s)] for r in growing}
        found |= {dag.state(recipe) for recipe, longer in active.items() if not longer}
        # Recipes that differ only in order, and pass the same states, grow alike.
        alike = {
            (frozenset(each), dag.state(each), dag.state(recipe)): each
            for recipe, longer in active.items()
            for each in longer
        }
        growing = [*alike.values()]
    return found | {*map(dag.state, growing)}


for target in TARGETS:
    dags = with_a_gain(target)
    leaves = [(dag, leaf_states(dag)) for dag in dags]
    share = fmean(len(states) / len(dag.evaluations) for dag, states in leaves)
    optimal = sum(optimum(dag)[1] in {dag.costs[s] for s in states} for dag, states in leaves)
    rows = []
    for searcher in ("random", "leaf-random", "ga", "leaf-ga"):
        found = [t for dag in dags for t in trials(dag, searcher, model("none", dag), max(BUDGETS))]
        rows.append((searcher, *shares(found, BUDGETS), *effort(found)))
    title = (
        f"{target}: {share:.0%} of states are leaves; one is optimal in {optimal} of {len(dags)}"
    )
    print_table(title, ("Searcher", *BUDGETS, *EFFORT), rows)
