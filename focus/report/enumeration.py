"""What `focus enumerate` shows on the terminal."""

from rich.console import RenderableType

from focus.enumeration.result import Enumeration
from focus.report.summary import amount, facts


def enumeration_summary(result: Enumeration) -> RenderableType:
    dag, subject, found = result.dag, result.dag.subject, result.landscape

    def share(count: int) -> str:
        return f"{count:,} ({count / found.full_length:.2%})"

    distances = (f"{moves}: {n / found.full_length:.1%}" for moves, n in enumerate(found.distances))
    return facts(
        {
            "Program": f"{subject.program} on {subject.target}, {subject.compiler}",
            "Baseline": f"{amount(dag.baseline)} {result.unit} ({subject.level})",
            "Optimum": f"{amount(found.cost)} {result.unit}, {found.speedup:.3f}x",
            "Recipe": " ".join(found.optimum) or "none: the baseline is the optimum",
            "Space": f"{found.recipes:,} recipes of {len(dag.steps)} steps, to length {dag.length}",
            "Effective space": (
                f"{found.nodes:,} nodes ({found.effective_share:.2%}), {len(dag.evaluations):,} "
                f"states ({dag.costs.count(None):,} failed), {found.binaries:,} binaries"
            ),
            "Of full length": f"{found.full_length:,} recipes, optimal: {share(found.optimal)}",
            "Local minima": f"{share(found.local_minima)}, strict: {found.strict_minima:,}",
            "Moves to a minimum": f"{found.mean_distance:.2f} on average ({', '.join(distances)})",
            "Descents to the optimum": share(found.reach_optimum),
            "Work": f"{result.builds:,} builds, {result.runs:,} runs",
        }
    )
