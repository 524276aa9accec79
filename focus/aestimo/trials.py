"""Trains and times on each input. What fails for one is noted, and the others go on."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from focus.aestimo.builds import Build, Builder, Unusable
from focus.aestimo.inputs import label
from focus.aestimo.timing import Cell, Method, Row, Stopwatch
from focus.aestimo.vectors import Vectors
from focus.errors import FocusError
from focus.evaluation.bench import Bench
from focus.progress import Progress


class Trials:
    def __init__(self, bench: Bench, only: str | None, progress: Progress) -> None:
        self._bench, self._progress = bench, progress
        self._inputs = bench.program.inputs
        self.builder = Builder(bench, only)
        self.labels = [label(given) for given in self._inputs]
        self.builds: dict[int, Build] = {}
        self.failures: dict[int, str] = {}
        self.notes: list[str] = []
        if "-flto" in (bench.program.level or ""):
            self.notes.append("The builds leave out -flto, under which the records are not whole.")

    def train(self, jobs: int) -> None:
        with (
            self._bench.cutting_short(ThreadPoolExecutor(jobs)) as pool,
            self._progress.stage("Training on each input", len(self._inputs)) as advance,
        ):
            futures = [pool.submit(self.builder.trained_on, given) for given in self._inputs]
            for at, future in enumerate(futures):
                try:
                    self.builds[at] = future.result()
                except Unusable as why:
                    self.failures[at] = str(why)
                advance(self.labels[at])
        if not self.builds:
            causes = "".join(f"\n{self._name(at)}: {why}" for at, why in self.failures.items())
            raise FocusError(f"No input trains a profile.{causes}")

    def logs(self) -> Iterator[Vectors]:
        for at, build in self.builds.items():
            status, log = build.training()
            if status and self._bench.program.check.exit_status:
                self.notes.append(
                    f"{self._name(at)} exits with status {status}. If that is an error, then its "
                    "profile is of the error path."
                )
            yield Vectors.of(self.labels[at], log)

    def time(self, chosen: Sequence[int], method: Method) -> list[Row]:
        """A row for each build, and then one for a build that the chosen inputs train together."""
        builds = [*self.builds.values()]
        if len(chosen) > 1:
            try:
                with self._progress.stage("Training on the representatives together"):
                    builds.append(self.builder.trained_on(*(self._inputs[at] for at in chosen)))
            except Unusable as why:
                self.notes.append(f"The representatives train no profile together: {why}")
        watch = Stopwatch(self._bench, self.builder, method)
        columns: list[dict[str, Cell]] = []
        with self._progress.stage("Timing every build on each input", len(self.builds)) as advance:
            for at in self.builds:
                try:
                    columns.append(watch.column(self._inputs[at], builds))
                except Unusable as why:
                    columns.append({})
                    self.notes.append(f"{self._name(at)} is not timed: {why}")
                advance(self.labels[at])
        return [[column.get(b.digest) for column in columns] for b in builds if any(columns)]

    def _name(self, at: int) -> str:
        return f"Input {at + 1} ({self.labels[at]})"
