"""How long a large Make project waits for its first evaluation, and what each one then costs.

Generates the project, times its own build, and compares a search with that:

    python experiments/large_project.py [--files 200] [--lines 500] [--compiler gcc]
"""

import argparse
import contextlib
import os
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from focus import process
from focus.evaluation.evaluator import Evaluator
from focus.evaluation.objective import Objective
from focus.options import Options
from focus.program import load
from focus.progress import QUIET
from focus.toolchains.base import effective
from focus.tuner import Tuner

HOT_FILES = 2
RECIPES = (("unroll-2",), ("unroll-4",), ("unroll-8",))

FUNCTION = """\
static unsigned {name}(unsigned *data, unsigned n)
{{
    unsigned sum = {0};
    for (unsigned i = 1; i < n; i++) {{
        unsigned value = data[i] * {1} + data[i - 1];
        if (value % {2} == 1)
            sum += value >> 3;
        else
            sum ^= value + {3};
        data[i] = value ^ sum;
    }}
    if (sum == {4})
        printf("%u\\n", n);
    return sum;
}}

"""


@dataclass
class Cost:
    cpu: float = 0
    wall: float = 0

    def against(self, other: Cost) -> str:
        return f"{self}   {self.cpu / other.cpu:.2f}x CPU, {self.wall / other.wall:.2f}x wall"

    def __str__(self) -> str:
        return f"{self.cpu:7.2f} s CPU {self.wall:7.2f} s wall"


@contextlib.contextmanager
def timed() -> Iterator[Cost]:
    def cpu() -> float:
        kinds = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
        return sum(use.ru_utime + use.ru_stime for use in map(resource.getrusage, kinds))

    cost, start = Cost(), Cost(cpu(), time.perf_counter())
    yield cost
    cost.cpu, cost.wall = cpu() - start.cpu, time.perf_counter() - start.wall


def generate(folder: Path, files: int, lines: int) -> None:
    rng = Random(0)
    for file in range(files):
        names = [f"step{file}_{at}" for at in range(lines // (FUNCTION.count("\n") + 1))]
        bodies = (FUNCTION.format(*rng.sample(range(3, 999), 5), name=name) for name in names)
        calls = "".join(f"    sum += {name}(data, n);\n" for name in names)
        (folder / f"part{file}.c").write_text(
            f'#include <stdio.h>\n#include "parts.h"\n\n{"".join(bodies)}'
            f"unsigned part{file}(unsigned *data, unsigned n)\n{{\n    unsigned sum = 0;\n"
            f"{calls}    return sum;\n}}\n"
        )
    declarations = (f"unsigned part{file}(unsigned *, unsigned);\n" for file in range(files))
    (folder / "parts.h").write_text("".join(declarations))
    calls = "".join(
        f"    sum += part{file}(data, {'200000' if file < HOT_FILES else '8'} + argc);\n"
        for file in range(files)
    )
    (folder / "main.c").write_text(
        '#include <stdio.h>\n#include "parts.h"\nstatic unsigned data[300000] = {1};\n'
        f"int main(int argc, char **argv)\n{{\n    unsigned sum = 0;\n{calls}"
        '    printf("%u\\n", sum);\n}\n'
    )
    (folder / "Makefile").write_text(
        "CFLAGS = -O2\napp: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) $(LDFLAGS) -o $@ $^\n"
    )


def median_cost(work: Callable[[tuple[str, ...]], object]) -> Cost:
    costs = []
    for recipe in RECIPES:
        with timed() as cost:
            work(recipe)
        costs.append(cost)
    return Cost(*map(statistics.median, zip(*((c.cpu, c.wall) for c in costs), strict=True)))


def measure(folder: Path, compiler: str, jobs: int) -> None:
    def make(*words: str) -> None:
        process.run(["make", f"CC={compiler}", *words], folder=folder).check()

    with timed() as own:
        make(f"-j{jobs}")
    print(f"own build            {own}")
    with timed() as recording:
        make("-B", f"-j{jobs}", f"CC={sys.executable} -m focus cc {compiler}")
    print(f"recorded build       {recording.against(own)}")

    with contextlib.ExitStack() as stack:
        with timed() as first:
            with timed() as loading:
                options = Options(target="host", compiler=compiler, jobs=jobs)
                tuner = Tuner(options, QUIET)
                program = load([folder], options.settings, tuner.target.platform)
            bench = stack.enter_context(tuner.bench(program))
            baseline, _ = tuner.examine(program, bench)
        print(f"to first evaluation  {first.against(own)}   (bar: 2x)")
        print(f"  reading the build  {loading}")
        for kind, count in bench.tally.counts.items():
            print(f"  {count} {kind}: {bench.tally.seconds[kind]:.2f} s wall")

        evaluator = Evaluator(bench, baseline, Objective.parse("speed"))
        hot = [source.path for source in bench.program.sources if source.tuned]
        before = bench.tally.counts["runs"]
        each = median_cost(
            lambda recipe: evaluator.evaluate(effective(recipe, bench.toolchain.steps))
        )
        runs = round((bench.tally.counts["runs"] - before) / len(RECIPES))

    def by_hand(recipe: tuple[str, ...], runs: int) -> None:
        flags = tuner.toolchain.flags(baseline.level, recipe)
        rebuilt = (f"-W{path.name}" for path in hot)
        make(*rebuilt, f"CFLAGS={' '.join(flags.compile)}", f"LDFLAGS={' '.join(flags.link)}")
        for _ in range(runs):
            process.run([folder / "app"]).check()

    once, repeated = (median_cost(lambda r, n=n: by_hand(r, n)) for n in (1, runs))
    print(f"hot files: {', '.join(path.name for path in hot)}; baseline {baseline.level}")
    print(f"make, and one run    {once}")
    print(f"an evaluation        {each.against(once)}   (bar: 1.1x)")
    print(f"  against {runs} runs     {each.against(repeated)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--lines", type=int, default=500, help="in each file")
    parser.add_argument("--compiler", default="gcc")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        generate(Path(folder), given.files, given.lines)
        measure(Path(folder), given.compiler, given.jobs)


if __name__ == "__main__":
    main()
