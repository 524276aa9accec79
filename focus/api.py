"""What the commands do, as functions. Their keyword options are the fields of `Options`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from focus import cluster
from focus.builds.scope import narrow
from focus.described import setup_file
from focus.errors import FocusError
from focus.evaluation.baseline import build_or_refuse, heat
from focus.evaluation.image import read_image
from focus.evolving import evolve
from focus.options import Options, StrPath, paths
from focus.program import Program, discover
from focus.progress import QUIET, Progress
from focus.recipe import Step
from focus.report import fragments
from focus.report.export import prepare_folder, write_folder
from focus.report.page import DEFAULT_PAGE, Report, write_report
from focus.report.recipe_file import SavedRecipe, read_recipe
from focus.result import Description, Interrupted, RunResult, SearchResult, Training
from focus.rewrites import LoopReport, explain
from focus.search.gp import EVOLVED
from focus.store.database import Store
from focus.toolchains.base import UNOPTIMISED, effective
from focus.training import train_on
from focus.tuner import Tuner, open_program
from focus.tuning import tune

type Paths = StrPath | Sequence[StrPath]

TRAINING: dict[str, Any] = {"model": "none", "searcher": "ga", "evals": 200}
"""Where training's defaults differ from a search's. It is blind so as to find what is new."""


def search(
    program: Paths, *, out: StrPath | None = None, progress: Progress = QUIET, **options: Any
) -> SearchResult:
    """Search for a recipe that beats the baseline. `out` receives the recipe and the binaries."""
    tuner, loaded = open_program(program, options, progress)
    return _search(tuner, loaded, None if out is None else prepare_folder(Path(out)))


def compare(
    program: Paths,
    targets: Sequence[str],
    *,
    out: StrPath | None = None,
    progress: Progress = QUIET,
    **options: Any,
) -> Iterator[SearchResult]:
    """The same search on each of several targets, as each ends. `out` gets a folder for each."""
    opened = [open_program(program, options | {"target": name}, progress) for name in targets]
    names = [tuner.target.name for tuner, _ in opened]
    if len({*names}) < len(names):
        raise FocusError(f"Name each target once, not {', '.join(names)}.")
    folders = [None if out is None else prepare_folder(Path(out, name)) for name in names]
    return (_search(*each, folder) for each, folder in zip(opened, folders, strict=True))


def train(corpus: StrPath, *, progress: Progress = QUIET, **options: Any) -> Training:
    """Search every program in a folder, so that later searches learn from them.

    Ctrl-C ends it early, with `interrupted` set.
    """
    tuner = Tuner(Options(**TRAINING | options), progress, setup_file(paths(corpus)))
    with Store(tuner.options.store_path) as store:
        with progress.stage("Finding the programs"):
            found = discover(Path(corpus), tuner.options.settings, tuner.target.platform)
        tuner.toolchain.set_up(progress)
        if tuner.options.searcher in EVOLVED:
            return evolve(tuner, found.programs, store, found.refused)
        training = train_on(tuner, found, store)
    if not training.results and not training.interrupted:
        reasons = "".join(f"\n{name}: {reason}" for name, reason in training.refused.items())
        raise FocusError(f"No program in {corpus} can be trained on.{reasons}")
    return training


def job_script(**options: Any) -> str:
    """What `cluster="pbs"` or `cluster="slurm"` would submit for each worker."""
    return cluster.job_script(Options(**options))


def run(
    program: Paths,
    *,
    recipe: StrPath | Sequence[str] = (),
    piped: Path | None = None,
    progress: Progress = QUIET,
    **options: Any,
) -> RunResult:
    """Build and run once. `recipe` is a `recipe.json`, or a list of steps.

    `piped` is a stream to read standard input from, unless the program's input names a file.
    """
    if isinstance(recipe, str | os.PathLike):
        saved = read_recipe(Path(recipe))
    else:
        saved = SavedRecipe(steps=[*recipe])
    tuner, loaded = open_program(program, saved.options | options, progress)
    if len(loaded.inputs) > 1:
        raise FocusError(f"{loaded.name} has {len(loaded.inputs)} inputs, and a run takes one.")
    given = replace(loaded.inputs[0], stdin=loaded.inputs[0].stdin or piped)
    toolchain = tuner.toolchain
    standard = toolchain.levels[tuner.objective.goal]
    level = saved.level_among({*standard, loaded.level}) or loaded.level or standard[0]
    steps = effective(tuple(saved.steps), toolchain.steps)
    with tuner.bench(saved.narrowing(replace(loaded, inputs=(given,)))) as bench:
        built = build_or_refuse(bench, level, steps)
        (seen,) = bench.observe_all(built.path)
        measurements = {**seen.run.measurements, "image": read_image(built.path).size}
    return RunResult(
        outcome=seen.run.outcome,
        cause=seen.run.cause,
        status=seen.result.status,
        stdout=seen.result.stdout,
        stderr=seen.result.stderr,
        files=seen.result.files,
        cost=measurements.get("speed"),
        unit=tuner.target.unit,
        measurements=measurements,
        profile=seen.run.profile,
        level=level,
        steps=steps,
        notes=tuple(saved.cautions(loaded, toolchain)),
        compiler=toolchain.compiler,
    )


def describe(program: Paths, *, progress: Progress = QUIET, **options: Any) -> Description:
    """A program's features and its neighbours, as a search would find them."""
    tuner, loaded = open_program(program, options, progress)
    with Store(tuner.options.store_path) as store:
        profile = _heat(tuner, loaded)
        portrait = tuner.portrait(loaded, profile)
        lesson = tuner.lesson(portrait, store.histories())
    estimated = ["A run gave no profile, so the hot loops are estimated."]
    notes = (*([] if profile else estimated), *lesson.notes)
    return Description(portrait.program, portrait.features, lesson, notes)


def steps(**options: Any) -> list[Step]:
    """The steps of a toolchain's space."""
    tuner = Tuner(Options(**options), QUIET)
    return [tuner.toolchain.steps[name] for name in tuner.space.steps]


def loops(program: Paths, *, progress: Progress = QUIET, **options: Any) -> list[LoopReport]:
    """Each of a program's loops, with the rewrites that apply to it and why the others don't."""
    tuner, loaded = open_program(program, options, progress)
    platform = tuner.target.platform
    return explain(narrow(loaded, _heat(tuner, loaded), None, platform), platform)


def export(
    recipe: StrPath, format: str = "flags", compiler: str | None = None, out: StrPath | None = None
) -> fragments.Export:
    """A saved recipe as `flags`, or as a `make` or `cmake` fragment, for a build without focus."""
    return fragments.export(Path(recipe), format, compiler, None if out is None else Path(out))


def report(
    program: Paths = (),
    *,
    target: str | None = None,
    store: StrPath | None = None,
    out: StrPath = DEFAULT_PAGE,
    plots: str | None = None,
) -> Report:
    """Write a program's latest search as one HTML page."""
    kept = None if store is None else Path(store)
    return write_report(paths(program), target=target, store=kept, out=Path(out), plots=plots)


def _search(tuner: Tuner, program: Program, folder: Path | None) -> SearchResult:
    with Store(tuner.options.store_path) as store:
        try:
            result = tune(tuner, program, store)
        except Interrupted as interruption:
            _save(interruption.result, folder)
            raise
    _save(result, folder)
    return result


def _save(result: SearchResult, folder: Path | None) -> None:
    if folder:
        write_folder(result, folder)


def _heat(tuner: Tuner, program: Program) -> dict[str, float] | None:
    with tuner.bench(program) as bench:
        return heat(bench.observe_all(build_or_refuse(bench, UNOPTIMISED).path))
