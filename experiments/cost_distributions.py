"""Cooper's pictures of a space: how costs lie against the best, and sweeps of two numbers."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from replaying import TARGETS, print_table

from focus.enumeration.dag import read_dags, shipped_dags
from focus.enumeration.landscape import all_costs, optimum

PERCENTS = (1, 2, 5, 10, 20, 50)
BANDS = ("Best", "To 1%", *(f"{a}-{b}%" for a, b in pairwise(PERCENTS)), "Worse", "Failed")

for target in TARGETS:
    rows = []
    for name, dag in shipped_dags(target).items():
        above = 100 * (all_costs(dag, dag.length) / optimum(dag)[1] - 1)
        bands = np.searchsorted([0, *PERCENTS, np.finfo(float).max], above)
        counts = np.bincount(bands, minlength=len(BANDS))
        rows.append((name, *(f"{count / len(above):.1%}" for count in counts)))
    print_table(f"{target}: recipes of full length, by cost above the best", ("", *BANDS), rows)

for name, dag in read_dags(Path(__file__).with_name("fusion")).items():
    tiles, factors = (
        [(), *((step,) for step in dag.steps if step.startswith(stem))]
        for stem in ("c-tile", "c-unroll")
    )
    for start in ((), ("c-fuse",)):
        rows = [
            (
                *(tile or ["none"]),
                *(f"{dag.baseline / dag.cost(start + tile + f):.2f}" for f in factors),
            )
            for tile in tiles
        ]
        headings = ["", *(step for factor in factors for step in factor or ["none"])]
        print_table(f"{name}, {'fused' if start else 'not fused'}: speed-up", headings, rows)
