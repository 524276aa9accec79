"""An enumerated space, and its file: xz-compressed JSON."""

import json
import lzma
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from focus.errors import FocusError
from focus.evaluation.objective import MEASURES, Objective
from focus.recipe import Evaluation, Outcome, Recipe, Space, Step
from focus.store.records import Subject

SHIPPED = Path(__file__).with_name("shipped")
SUFFIX = ".dag.xz"

_FORMAT = 1


@dataclass(frozen=True)
class Node:
    state: int
    """Two nodes share a state if one holds a step that is dormant now and wakes later."""
    children: tuple[int, ...]
    """A node for each step of the space. None at all if only recipes of full length end here."""


@dataclass(frozen=True)
class Dag:
    """Every recipe is a path from node 0. A step that never has an effect stays at its node."""

    subject: Subject
    objective: Objective
    steps: Mapping[str, Step]
    length: int
    nodes: Sequence[Node]
    evaluations: Sequence[Evaluation]
    """Of each state, by one of its shortest recipes. The first is the baseline's."""

    @property
    def space(self) -> Space:
        return Space(tuple(self.steps), self.length)

    @cached_property
    def costs(self) -> list[float | None]:
        """Of each state."""
        return [self.objective.cost(each, self.subject.baseline) for each in self.evaluations]

    @cached_property
    def baseline(self) -> float:
        return self.objective.value(self.subject.baseline)

    def state(self, recipe: Recipe) -> int:
        if len(recipe) > self.length:
            raise FocusError(f"{self.subject.program} is enumerated to length {self.length} only.")
        nodes, places = self.nodes, self._places
        node = nodes[0]
        try:
            for step in recipe:
                node = nodes[node.children[places[step]]]
        except KeyError as error:
            raise FocusError(f"The enumerated space has no step {error}.") from None
        return node.state

    def cost(self, recipe: Recipe) -> float | None:
        return self.costs[self.state(recipe)]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {step: place for place, step in enumerate(self.steps)}


def write_dag(dag: Dag, path: Path) -> None:
    content = {
        "format": _FORMAT,
        "subject": asdict(dag.subject),
        "objective": dag.objective.text,
        "steps": [asdict(step) for step in dag.steps.values()],
        "length": dag.length,
        "nodes": [[node.state, *node.children] for node in dag.nodes],
        "evaluations": [
            [" ".join(e.recipe), e.outcome, e.binary, _kept(e.measurements)]
            for e in dag.evaluations
        ],
    }
    try:
        path.write_bytes(lzma.compress(json.dumps(content, separators=(",", ":")).encode()))
    except OSError as error:
        raise FocusError(f"Can't write {path}: {error.strerror}.") from error


def read_dag(path: Path) -> Dag:
    try:
        content = json.loads(lzma.decompress(path.read_bytes()))
        if content["format"] != _FORMAT:
            raise FocusError(f"{path} is from another version of focus. Enumerate again.")
        return _dag(content)
    except OSError as error:
        raise FocusError(f"Can't read {path}: {error.strerror}.") from error
    except (lzma.LZMAError, ValueError, KeyError, TypeError) as error:
        raise FocusError(f"{path} is not a DAG that `focus enumerate --out` wrote.") from error


def shipped_dags(target: str) -> dict[str, Dag]:
    """The DSP programs' small spaces on `au1500` or `c6713`."""
    return read_dags(SHIPPED / target)


def read_dags(folder: Path) -> dict[str, Dag]:
    """By program."""
    dags = map(read_dag, sorted(folder.glob(f"*{SUFFIX}")))
    return {dag.subject.program: dag for dag in dags}


def _kept(measurements: Mapping[str, float]) -> dict[str, float]:
    return {name: measurements[name] for name in MEASURES if name in measurements}


def _dag(content: Mapping[str, Any]) -> Dag:
    steps = (Step(**row | {"arguments": tuple(row["arguments"])}) for row in content["steps"])
    return Dag(
        subject=Subject(**content["subject"]),
        objective=Objective.parse(content["objective"]),
        steps={step.name: step for step in steps},
        length=content["length"],
        nodes=[Node(state, tuple(children)) for state, *children in content["nodes"]],
        evaluations=[
            Evaluation(tuple(recipe.split()), Outcome(outcome), measurements, binary)
            for recipe, outcome, binary, measurements in content["evaluations"]
        ],
    )
