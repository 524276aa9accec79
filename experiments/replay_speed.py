"""How many recipes a replay evaluates in a second of CPU time: alone, and in whole searches."""

import time
from random import Random

from replaying import model, print_table, trials

from focus.enumeration.dag import shipped_dags
from focus.enumeration.replay import Replay

dag = max(shipped_dags("c6713").values(), key=lambda each: len(each.nodes))
rng, evaluator = Random(0), Replay(dag)
recipes = [tuple(rng.choices([*dag.steps], k=dag.length)) for _ in range(100_000)]
started = time.process_time()
for recipe in recipes:
    evaluator.cost(evaluator.evaluate(evaluator.canonical(recipe)))
rows = [("No searcher", f"{len(recipes) / (time.process_time() - started):,.0f}")]
for searcher in ("random", "ga", "hill", "anneal", "greedy"):
    started = time.process_time()
    found = trials(dag, searcher, model("none", dag), 200, seeds=50)
    evaluated = sum(trial.search.builds[-1] for trial in found)
    rows.append((searcher, f"{evaluated / (time.process_time() - started):,.0f}"))
print_table(dag.subject.program, ("Searcher", "Different recipes a second"), rows)
