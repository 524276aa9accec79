"""Quality and cost against the length of a recipe, for steepest descent and random search."""

from statistics import fmean

from replaying import EFFORT, TARGETS, effort, model, print_table, shares, trials, with_a_gain

from focus.enumeration.dag import Dag
from focus.enumeration.landscape import optimum

BUDGET = 50


def within_reach(dag: Dag, length: int) -> float:
    """The share of the available gain that the best recipe of up to that length gets."""
    known = zip(dag.evaluations, dag.costs, strict=True)
    lowest = min(cost for each, cost in known if cost and len(each.recipe) <= length)
    return (dag.baseline - lowest) / (dag.baseline - optimum(dag)[1])


for target in TARGETS:
    dags, rows = with_a_gain(target), []
    for length in range(1, min(dag.length for dag in dags) + 1):
        possible = f"{fmean(within_reach(dag, length) for dag in dags):.0%}"
        for searcher in ("random", "hill-steepest"):
            found = [
                trial
                for dag in dags
                for trial in trials(dag, searcher, model("none", dag), BUDGET, length=length)
            ]
            rows.append((length, possible, searcher, *shares(found, [BUDGET]), *effort(found)))
    print_table(target, ("Length", "Possible", "Searcher", f"After {BUDGET}", *EFFORT), rows)
