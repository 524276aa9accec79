"""What `focus enumerate` found, as a record and as JSON."""

from dataclasses import dataclass

from focus.enumeration.dag import Dag
from focus.enumeration.landscape import Landscape


@dataclass(frozen=True)
class Enumeration:
    dag: Dag
    landscape: Landscape
    unit: str
    builds: int
    """Those that stopped at the IR too."""
    runs: int

    def as_json(self) -> dict[str, object]:
        dag, subject, found = self.dag, self.dag.subject, self.landscape
        return {
            "program": subject.program,
            "target": subject.target,
            "toolchain": subject.toolchain,
            "compiler": subject.compiler,
            "objective": dag.objective.text,
            "steps": [*dag.steps],
            "length": dag.length,
            "baseline": {"name": subject.level, "cost": dag.baseline},
            "best": {"steps": [*found.optimum], "cost": found.cost},
            "speedup": found.speedup,
            "recipes": found.recipes,
            "nodes": found.nodes,
            "states": len(dag.evaluations),
            "failed_states": dag.costs.count(None),
            "binaries": found.binaries,
            "effective_share": found.effective_share,
            "full_length": {
                "recipes": found.full_length,
                "optimal": found.optimal,
                "local_minima": found.local_minima,
                "strict_minima": found.strict_minima,
                "distances": [*found.distances],
                "reach_optimum": found.reach_optimum,
            },
            "builds": self.builds,
            "runs": self.runs,
        }
