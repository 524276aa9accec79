"""Checks pruning: builds and runs each recipe on its own, and compares its cost with the DAG's.

python experiments/brute_force.py corpus/dsp/fir.c --target c6713 --length 3
python experiments/brute_force.py corpus/dsp/lpc.c --length 5 --sample 300
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from random import Random

from focus.enumeration.exploring import enumerate_space
from focus.evaluation.evaluator import Evaluator
from focus.progress import QUIET
from focus.tuner import open_program


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--target", default="au1500")
    parser.add_argument("--length", type=int, default=3)
    parser.add_argument("--sample", type=int, help="Check only this many recipes, at random.")
    parser.add_argument("--store")
    given = parser.parse_args()
    options = {"target": given.target, "length": given.length, "store": given.store}
    dag = enumerate_space(given.program, **options).dag
    recipes = [r for length in range(dag.length) for r in product(dag.steps, repeat=length + 1)]
    recipes = Random(0).sample(recipes, min(len(recipes), given.sample or len(recipes)))

    tuner, program = open_program(given.program, options, QUIET)
    with tuner.bench(program) as bench, ThreadPoolExecutor(tuner.options.workers) as pool:
        evaluator = Evaluator(bench, tuner.examine(program, bench)[0], tuner.objective)
        # Only recipes that give the very same commands share a build.
        plans = {r: bench.plan(dag.subject.level, evaluator.canonical(r)).key for r in recipes}
        distinct = {key: evaluator.canonical(recipe) for recipe, key in plans.items()}
        built = dict(zip(distinct, pool.map(evaluator.evaluate, distinct.values()), strict=True))
    wrong = [r for r in recipes if evaluator.cost(built[plans[r]]) != dag.cost(r)]
    for recipe in wrong:
        print(*recipe, "costs", evaluator.cost(built[plans[recipe]]), "not", dag.cost(recipe))
    print(
        f"{dag.subject.program} on {given.target}: {len(recipes):,} recipes, {len(built):,} builds "
        f"against the DAG's {len(dag.evaluations):,} states; {len(wrong)} costs differ"
    )
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
