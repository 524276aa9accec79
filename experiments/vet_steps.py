"""Differential testing of a toolchain's steps.

Builds programs with random recipes, compares each result with the unoptimised build's, and shrinks
every miscompile and compiler crash to the steps at fault. On the Au1500 each unoptimised and each
standard build is also run under qemu-mipsel, which checks the simulator. Steps that each unroll can
together pass the limit on a build's time. That is counted, and is no step's fault.

    python experiments/vet_steps.py --csmith 300 --corpus corpus
"""

import argparse
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from focus import process
from focus.errors import FocusError
from focus.evaluation.baseline import Baseline, build_or_refuse, establish
from focus.evaluation.bench import Bench
from focus.evaluation.evaluator import Evaluator
from focus.evaluation.shrink import shrink
from focus.folders import scratch
from focus.models import Uniform
from focus.models.base import sample
from focus.options import Options
from focus.program import Program, Settings, discover, load
from focus.progress import QUIET
from focus.recipe import Evaluation, Outcome
from focus.toolchains.base import UNOPTIMISED
from focus.tuner import Tuner

CSMITH_FLAGS = "-I/usr/include/csmith -w"
CSMITH_OPTIONS = ("--no-argc", "--max-funcs", "4", "--max-block-depth", "3", "--no-packed-struct")
"""Csmith takes the address of packed members, which traps on processors that need alignment."""
CSMITH_SECONDS = 0.5
"""About one Csmith program in eight never ends."""
_STOPPED = "was stopped after"


@dataclass
class Findings:
    programs: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)
    emulated: int = 0


def csmith_programs(folder: Path, first_seed: int, tuner: Tuner) -> Iterator[Program]:
    for seed in range(first_seed, sys.maxsize):
        source = folder / f"csmith{seed}.c"
        command = ["csmith", "--seed", str(seed), *CSMITH_OPTIONS, "-o", source.name]
        process.run(command, folder=folder).check()
        yield load([source], Settings(cflags=CSMITH_FLAGS), tuner.target.platform)


def compare_with_qemu(bench: Bench, baseline: Baseline, findings: Findings) -> None:
    expected = baseline.observations[0].result
    for level in (UNOPTIMISED, *baseline.levels):
        done = process.run(["qemu-mipsel", "-cpu", "4Kc", build_or_refuse(bench, level).path])
        findings.emulated += 1
        if (done.stdout, done.status) != (expected.stdout, expected.status):
            findings.faults.append(f"{bench.program.name}: QEMU differs at {level}")


def vet(tuner: Tuner, program: Program, recipes: int, findings: Findings) -> None:
    rng = Random(f"{tuner.options.seed} {program.name}")
    with tuner.bench(program) as bench, ThreadPoolExecutor(tuner.options.workers) as pool:
        try:
            (plain,) = bench.observe_all(build_or_refuse(bench, UNOPTIMISED).path)
            if plain.run.outcome is Outcome.TIMEOUT:
                return
            baseline = establish(bench, tuner.objective)
        except FocusError as refusal:
            findings.faults.append(f"{program.name}: refused: {refusal}")
            return
        findings.programs += 1
        if tuner.target.name == "au1500" and shutil.which("qemu-mipsel"):
            compare_with_qemu(bench, baseline, findings)
        bench.limits = replace(bench.limits, seconds=Options().timeout)
        evaluator = Evaluator(bench, baseline, tuner.objective)
        drawn = (sample(Uniform(tuner.space), tuner.space.length, rng) for _ in range(recipes))
        for evaluation in [*pool.map(evaluator.evaluate, map(evaluator.canonical, drawn))]:
            slow = evaluation.outcome is Outcome.BUILD_FAILED and _STOPPED in evaluation.cause
            findings.outcomes["too slow to build" if slow else evaluation.outcome] += 1
            if evaluation.outcome is not Outcome.OK and not slow:
                findings.faults.append(f"{program.name}: {blame(evaluation, evaluator, pool)}")


def blame(failed: Evaluation, evaluator: Evaluator, pool: ThreadPoolExecutor) -> str:
    steps = failed.recipe
    if _STOPPED not in failed.cause:  # Shrinking would take many times as long.
        alike = shrink(steps, lambda part: evaluator.evaluate(part).outcome is failed.outcome, pool)
        steps = alike.recipe
    return f"{failed.outcome} by [{' '.join(steps)}]: {' '.join(failed.cause.split())[:200]}"


def report(title: str, findings: Findings) -> None:
    tried = findings.outcomes.total()
    shares = ", ".join(f"{n} {name} ({n / tried:.1%})" for name, n in findings.outcomes.items())
    print(f"{title}: {findings.programs} programs, {tried} random recipes: {shares}")
    if findings.emulated:
        print(f"{title}: {findings.emulated} binaries also ran under QEMU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--target", default="au1500")
    parser.add_argument("--toolchain")
    parser.add_argument("--compiler")
    parser.add_argument("--objective", default="speed")
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--csmith", type=int, default=0, help="how many programs that end")
    parser.add_argument("--recipes", type=int, default=4, help="for each program")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    given = vars(parser.parse_args())
    corpus, csmith, recipes = given.pop("corpus"), given.pop("csmith"), given.pop("recipes")
    faults = 0

    def run(title: str, tuner: Tuner, programs: Iterator[Program], most: int) -> None:
        nonlocal faults
        findings = Findings()
        while findings.programs < most and (program := next(programs, None)):
            vet(tuner, program, recipes, findings)
            faults += len(findings.faults)
            while findings.faults:
                print(findings.faults.pop(0), flush=True)
        report(title, findings)

    if corpus:
        tuner = Tuner(Options(**given), QUIET)
        programs = discover(corpus, Settings(), tuner.target.platform).programs
        run("Corpus", tuner, iter(programs), len(programs))
    if csmith:
        tuner = Tuner(Options(**given, timeout=CSMITH_SECONDS), QUIET)
        with scratch() as folder:
            run("Csmith", tuner, csmith_programs(folder, given["seed"], tuner), csmith)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
