"""The driver's side of a search on a cluster."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from focus.cluster.engine import Call
from focus.cluster.outpost import Outpost, Report
from focus.evaluation.baseline import Baseline
from focus.evaluation.bench import Bench
from focus.evaluation.evaluator import Evaluator
from focus.evaluation.objective import Objective
from focus.recipe import Evaluation, Recipe


class RemoteEvaluator(Evaluator):
    """Workers build. Those whose target is the driver's run too, and the rest send the binary."""

    def __init__(
        self, bench: Bench, baseline: Baseline, objective: Objective, call: Call[Outpost], jobs: int
    ) -> None:
        """`jobs` is how many runs at a time this machine can take."""
        super().__init__(bench, baseline, objective)
        self._call = call
        self._cores = threading.Semaphore(jobs)

    def binary(self, recipe: Recipe) -> str | None:
        return self._ask(Outpost.binary, recipe)

    def _evaluate(self, recipe: Recipe) -> Evaluation:
        answer = self._ask(Outpost.evaluate, recipe)
        if isinstance(answer, Evaluation):
            return answer
        with self._cores, tempfile.TemporaryDirectory(dir=self._bench.folder) as folder:
            binary = Path(folder, "candidate")
            binary.write_bytes(answer)
            binary.chmod(0o700)
            return self.measure(recipe, binary)

    def _ask[Answer](
        self, question: Callable[[Outpost, Recipe], Report[Answer]], recipe: Recipe
    ) -> Answer:
        self._bench.limits.raise_if_stopped()
        report = self._call(question, recipe)
        self._bench.tally.merge(report.work)
        return report.answer
