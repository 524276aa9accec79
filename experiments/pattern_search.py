"""Qasem's comparison on fusion, tiling, unrolling and padding: pattern search against others."""

from pathlib import Path

from replaying import EFFORT, effort, model, print_table, shares, trials

from focus.enumeration.dag import read_dags
from focus.enumeration.landscape import optimum

BUDGETS = (10, 30, 60, 90)

for name, dag in read_dags(Path(__file__).with_name("fusion")).items():
    rows = []
    for searcher in ("pattern", "random", "anneal", "hill", "ga"):
        found = trials(dag, searcher, model("none", dag), max(BUDGETS), seeds=50)
        rows.append((searcher, *shares(found, BUDGETS), *effort(found)))
    recipe, cost = optimum(dag)
    title = (
        f"{name}: {len(dag.evaluations)} states, {dag.baseline / cost:.3f}x by {' '.join(recipe)}"
    )
    print_table(title, ("Searcher", *BUDGETS, *EFFORT), rows)
