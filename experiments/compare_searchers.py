"""Every searcher of sequences against the optimum, by quality and cost: blind, and with a model."""

from replaying import (
    EFFORT,
    TARGETS,
    effort,
    lesson,
    model,
    print_table,
    shares,
    trials,
    with_a_gain,
)

from focus.enumeration.dag import shipped_dags
from focus.search import SEQUENCE_SEARCHERS

BUDGETS = (5, 20, 50, 200)

for target in TARGETS:
    dags, everyone = with_a_gain(target), shipped_dags(target).values()
    for name in ("none", "iid"):
        models = [(dag, model(name, dag, lesson(dag, everyone))) for dag in dags]
        rows = []
        for searcher in SEQUENCE_SEARCHERS:
            found = [
                trial for dag, made in models for trial in trials(dag, searcher, made, max(BUDGETS))
            ]
            rows.append((searcher, *shares(found, BUDGETS), *effort(found)))
        title = f"{target}, {len(dags)} programs, model {name}"
        print_table(title, ("Searcher", *BUDGETS, *EFFORT), rows)
