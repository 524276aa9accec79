"""Agakov's table of nearest neighbours, and what the neighbour's optimum is worth on a program."""

from replaying import TARGETS, print_table

from focus.enumeration.dag import shipped_dags
from focus.enumeration.landscape import optimum
from focus.nn import FeatureSpace

PAPER = {
    "fft": "lpc",
    "fir": "compress",
    "iir": "fir",
    "latnrm": "iir",
    "lmsfir": "iir",
    "mult": "compress",
    "adpcm": "fir",
    "compress": "fir",
    "edge": "iir",
    "histogram": "fir",
    "lpc": "spectral",
    "spectral": "lpc",
}
HEADINGS = ("Program", "Nearest", "In the paper", "With its best recipe", "Optimum")

for target in TARGETS:
    dags, rows = shipped_dags(target), []
    for name, dag in dags.items():
        others = {other: each.subject.features for other, each in dags.items() if other != name}
        (nearest,) = FeatureSpace(others).nearest(dag.subject.features, 1)
        cost = dag.cost(optimum(dags[nearest.key])[0][: dag.length])
        borrowed = f"{dag.baseline / cost:.3f}" if cost else "fails"
        rows.append(
            (name, nearest.key, PAPER[name], borrowed, f"{dag.baseline / optimum(dag)[1]:.3f}")
        )
    agreeing = sum(row[1] == row[2] for row in rows)
    print_table(f"{target}: {agreeing} of {len(rows)} as in the paper", HEADINGS, rows)
