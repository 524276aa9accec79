"""Blind, oracle and learned search: the share of the available gain against evaluations.

An oracle is the model learned from the program's own DAG. The others never see the program.
"""

from replaying import SEEDS, TARGETS, lesson, model, print_table, shares, trials, with_a_gain

from focus.enumeration.dag import shipped_dags

BUDGETS = (1, 2, 5, 10, 20)
SLOW_SEEDS = 3
"""`auto` fits a surrogate to choose each recipe, which takes far longer than a replay."""
# Each row's searcher, model and source of lessons.
ROWS = [
    *((searcher, "none", "blind") for searcher in ("random", "ga")),
    *(
        ("random", name, source)
        for source in ("oracle", "nearest program", "all others")
        for name in ("iid", "markov")
    ),
    ("random", "auto", "all others"),
    *(("ga", "iid", source) for source in ("oracle", "all others")),
]

for target in TARGETS:
    dags, everyone = with_a_gain(target), shipped_dags(target).values()
    lessons = {
        "blind": [None] * len(dags),
        "oracle": [lesson(dag, [dag]) for dag in dags],
        "nearest program": [lesson(dag, everyone, neighbours=1) for dag in dags],
        "all others": [lesson(dag, everyone) for dag in dags],
    }
    rows = []
    for searcher, name, source in ROWS:
        seeds = SLOW_SEEDS if name == "auto" else SEEDS
        found = [
            trial
            for dag, taught in zip(dags, lessons[source], strict=True)
            for trial in trials(dag, searcher, model(name, dag, taught), max(BUDGETS), seeds=seeds)
        ]
        rows.append((searcher, name, source, *shares(found, BUDGETS)))
    print_table(f"{target}, {len(dags)} programs", ("Searcher", "Model", "From", *BUDGETS), rows)
