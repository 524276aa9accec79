"""One study from start to end: logs, their comparison, timings, and the files."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from focus.aestimo.decisions import TRANSFORMATIONS
from focus.aestimo.inputs import search_command, spelled_out
from focus.aestimo.logs import read_logs
from focus.aestimo.result import Comparison, Experiment, Study
from focus.aestimo.saving import prepare_folder, save
from focus.aestimo.timing import Method
from focus.aestimo.trials import Trials
from focus.aestimo.vectors import Vectors, require_size
from focus.errors import FocusError, choose
from focus.evaluation.ratio import FEWEST_PAIRS
from focus.frontend.platform import HOST
from focus.guided.profilers import OwnClang, find_profiler
from focus.options import Options, StrPath, paths
from focus.progress import QUIET, Progress
from focus.tuner import open_program

MOST_PAIRS = 200


@dataclass(frozen=True)
class _Question:
    only: str | None
    within: float | None
    pairs: int
    retime: bool

    def __post_init__(self) -> None:
        if self.only is not None:
            choose("transformation", self.only, dict.fromkeys(TRANSFORMATIONS))
        if self.within is not None and not 0 <= self.within < float("inf"):
            raise FocusError(f"--within is a difference, so 0 or more, not {self.within}.")
        if self.pairs and not FEWEST_PAIRS <= self.pairs <= MOST_PAIRS:
            raise FocusError(f"--pairs is {FEWEST_PAIRS} to {MOST_PAIRS}, or 0 to time nothing.")

    def compare(self, vectors: Vectors) -> Comparison:
        return Comparison.of(vectors.only(self.only) if self.only else vectors, self.within)


def aestimo(
    program: StrPath | Sequence[StrPath] = (),
    *,
    inputs: StrPath | None = None,
    logs: StrPath | Sequence[StrPath] = (),
    only: str | None = None,
    within: float | None = None,
    pairs: int = FEWEST_PAIRS,
    retime: bool = False,
    out: StrPath | None = None,
    progress: Progress = QUIET,
    **options: Any,
) -> Study:
    """Compare a program's inputs by the profile-guided builds that they train."""
    question = _Question(only, within, pairs, retime)
    named, brought = paths(program), paths(logs)
    if bool(named) == bool(brought) or (brought and (inputs or options.keys() & {"args", "stdin"})):
        raise FocusError("Give either a program and its inputs, or logs with --log.")
    folder = None if out is None else prepare_folder(Path(out))
    if brought:
        vectors = Vectors.joined(map(read_logs, brought))
        study = Study(vectors.labels, question.compare(vectors), only)
    else:
        chosen = spelled_out(Options(**options), None if inputs is None else Path(inputs))
        study = _study_program(named, chosen, question, progress)
    study = replace(study, notes=(*study.notes, *_cautions(study)))
    if folder:
        save(study, folder)
    return study


def _study_program(
    named: Sequence[Path], options: Options, question: _Question, progress: Progress
) -> Study:
    if options.target not in (None, HOST.name):
        raise FocusError(f"Profiles are trained on the host, not on {options.target}.")
    options = replace(options, target=HOST.name)
    tuner, program = open_program(named, vars(options), progress)
    try:
        find_profiler(tuner.toolchain)
    except OwnClang:
        if options.toolchain:
            raise
        options = replace(options, toolchain="gcc")
        tuner, program = open_program(named, vars(options), progress)
    require_size(len(program.inputs))
    method = Method(question.pairs, question.retime, options.seed)
    with tuner.bench(program, threading.Event()) as bench:
        with progress.stage(f"Building {program.name} without a profile"):
            trials = Trials(bench, question.only, progress)
        trials.train(options.workers)
        comparison = question.compare(Vectors.joined(trials.logs()))
        usable = [*trials.builds]
        tuned_on = [usable[row] for row in comparison.choice.representatives]
        speedups = trials.time(tuned_on, method) if method.pairs else []
    experiment = Experiment(
        program=program.name,
        compiler=tuner.toolchain.compiler,
        level=trials.builder.level,
        binaries=[build.digest for build in trials.builds.values()],
        speedups=speedups[: len(usable)],
        together=speedups[-1] if len(speedups) > len(usable) else None,
        search=search_command(named, options, usable, tuned_on),
        builds=bench.tally.counts["builds"],
        runs=bench.tally.counts["runs"],
    )
    return Study(
        trials.labels, comparison, question.only, trials.failures, experiment, trials.notes
    )


def _cautions(study: Study) -> Iterator[str]:
    if len(study.numbers) == 1:
        remedy = "--args, --stdin or --inputs" if study.experiment else "--log"
        yield f"One input has nothing to be compared with. Give two or more, with {remedy}."
    if not study.comparison.vectors.decisions:
        wanted = f" to {study.only}" if study.only else ""
        yield f"The logs hold no decision{wanted}, so they can't tell the inputs apart."
