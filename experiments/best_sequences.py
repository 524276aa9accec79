"""Agakov's table of best sequences, with each space's effective size and its local minima."""

from statistics import geometric_mean

from replaying import TARGETS, print_table

from focus.enumeration.dag import shipped_dags
from focus.enumeration.landscape import survey

HEADINGS = (
    *("Program", "Length", "Speed-up", "Best recipe", "Nodes", "Effective", "Binaries"),
    *("Optimal", "Local minima", "Moves"),
)

for target in TARGETS:
    dags = shipped_dags(target)
    found = {name: survey(dag) for name, dag in dags.items()}
    rows = [
        (
            *(name, dags[name].length, f"{each.speedup:.3f}", " ".join(each.optimum) or "none"),
            *(each.nodes, f"{each.effective_share:.3%}", each.binaries),
            f"{each.optimal / each.full_length:.2%}",
            f"{each.local_minima / each.full_length:.1%}",
            f"{each.mean_distance:.1f}",
        )
        for name, each in found.items()
    ]
    mean = geometric_mean(each.speedup for each in found.values())
    strict = sum(each.strict_minima for each in found.values())
    print_table(f"{target}: {mean:.3f}x (geometric mean), {strict} strict minima", HEADINGS, rows)
