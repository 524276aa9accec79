"""`focus fanalyzer`: which parts of a priority function vary, and which of them move its value."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from focus.errors import FocusError
from focus.finch.files import write_file
from focus.finch.options import require_within, split, split_names
from focus.finch.protocol import Job
from focus.finch.spec import read_spec
from focus.finch.state import read_state
from focus.finch.training_set import open_training_set, read_config
from focus.options import StrPath
from focus.priority.arrays import Values, evaluate_many
from focus.priority.evaluator import LARGEST
from focus.priority.expression import Expression, Place, Signature
from focus.priority.formula import formula
from focus.progress import QUIET, Progress
from focus.report.files import is_marked, require_writable

_MARK = "// focus fanalyzer"
_OPTION = "-dotfname"
_DARK = 0.5
"""On a darker node the text is white."""


@dataclass(frozen=True)
class Node:
    place: Place
    label: str
    variance: float
    covariance: float
    """With the root."""
    shade: float
    """The covariance's magnitude as a share of the root's variance: 0 is white, 1 is black."""


@dataclass(frozen=True)
class Analysis:
    formula: str
    samples: int
    nodes: Sequence[Node]
    """The root first."""
    graph: Path

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"nodes": [*map(vars, self.nodes)], "graph": str(self.graph)}


def analyze(
    expr: StrPath,
    benches: StrPath,
    *,
    srate: int = 100,
    dotfname: StrPath | None = None,
    names: str | Sequence[str] = (),
    progress: Progress = QUIET,
    **options: Any,
) -> Analysis:
    """Profile the function in the file `expr` while the benchmarks compile, and write a graph."""
    require_within("srate", srate, 1, 100)
    function, *others = read_state(Path(expr)).expressions
    if others:
        raise FocusError(f"{expr} holds {1 + len(others)} expressions, and -expr takes one.")
    graph = Path(dotfname or f"{Path(expr).stem}.dot")
    if not dotfname and graph.exists() and not is_marked(graph, _MARK, option=_OPTION):
        raise FocusError(
            f"{graph} exists, and focus didn't write it. Name the graph with {_OPTION}."
        )
    require_writable(graph, ours=True, option=_OPTION)
    benchmarks, found = read_spec(Path(benches)), []
    with (
        open_training_set(benchmarks, split(options)[1], progress) as training_set,
        progress.stage("Sampling the benchmarks", len(benchmarks)) as advance,
    ):
        jobs = [Job(benchmark, str(function), sample_rate=srate) for benchmark in benchmarks]
        for findings in training_set.run_all(jobs):
            found.append(findings)
            advance("")
    config = next((each.config for each in found if each.config), "")
    if not (config and (notes := b"".join(each.notes for each in found))):
        raise FocusError(
            "No evaluation of the priority function was sampled. Raise -srate, and see that the "
            "compiler is linked with the libfinch that `focus libfinch` builds."
        )
    named = split_names(names, read_config(config, function.kind))
    reals, booleans = _arguments(notes, function)
    nodes = _profile(function, reals, booleans, named)
    write_file(graph, dot(nodes), option=_OPTION)
    return Analysis(formula(function, *named), reals.shape[1], nodes, graph)


def _arguments(notes: bytes, function: Expression) -> tuple[Values, Values]:
    """A row for each argument, and a column for each sample."""
    needed = Signature.of(function)
    width = 1 + needed.reals + needed.booleans
    if len(notes) % (width * np.float64().nbytes) == 0:
        columns = np.frombuffer(notes, np.float64).reshape(-1, width).T
        reals, booleans = columns[1 : 1 + needed.reals], columns[1 + needed.reals :]
        if np.all(evaluate_many(function, reals, booleans) == columns[0]):
            return reals, booleans
    raise FocusError(
        "The samples in $FINCH_HOME/notes are not this function's. Link the compiler with the "
        "libfinch that `focus libfinch` builds."
    )


def _profile(
    function: Expression, reals: Values, booleans: Values, names: tuple[list[str], list[str]]
) -> list[Node]:
    def deviations(node: Expression) -> Any:
        # Long doubles have room for the square of any double.
        values = np.atleast_1d(evaluate_many(node, reals, booleans)).astype(np.longdouble)
        values -= values[0].copy()  # So that a constant's mean is exact.
        return values - values.mean()

    root, nodes = deviations(function), []
    total = np.mean(root * root)
    for place, node in function.nodes():
        own = deviations(node)
        moments = np.array([np.mean(own * own), np.mean(own * root)])
        shade = float(min(1, abs(moments[1]) / total)) if total else 0.0
        variance, covariance = map(float, moments.clip(-LARGEST, LARGEST))
        label = node.opcode if node.operands else formula(node, *names)
        nodes.append(Node(place, label, variance, covariance, shade))
    return nodes


def dot(nodes: Sequence[Node]) -> str:
    numbers = {node.place: number for number, node in enumerate(nodes)}
    lines = [_MARK, "digraph priority {", "  ordering=out;", "  node [style=filled];"]
    for number, node in enumerate(nodes):
        label = node.label.replace("\\", "\\\\").replace('"', '\\"')
        grey, ink = round(100 * (1 - node.shade)), "white" if node.shade > _DARK else "black"
        lines.append(
            f'  n{number} [label="{label}\\nvariance {node.variance:.4g}", '
            f"fillcolor=gray{grey}, fontcolor={ink}];"
        )
        if node.place:
            lines.append(f"  n{numbers[node.place[:-1]]} -> n{number};")
    return "\n".join([*lines, "}\n"])
