"""The CPU time of rewriting: for random recipes on a corpus, and as one file grows."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

from focus.frontend.platform import AU1500, C6713, Platform
from focus.program.records import Program, Source
from focus.rewrites import explain, rewrite
from focus.rewrites.catalogue import ARITHMETIC, SPACE

RECIPES = 50
REWRITES_IN_A_RECIPE = 6
"""About as many as 20 draws from a large space hold."""

KERNEL = """
void filter{0}(const short *x, const short *h, int *y, int count, int taps)
{{
    for (int n = 0; n < count; n++) {{
        int sum = {0};
        for (int k = 0; k < taps; k++)
            sum += h[k] * x[n + k];
        y[n] = sum;
    }}
}}
"""


def milliseconds(task: Callable[[], object]) -> float:
    start = time.process_time()
    task()
    return 1000 * (time.process_time() - start)


def measure(path: Path, platform: Platform) -> tuple[Program, float, list[float]]:
    """The first step, which parses the program, and then each of a search's recipes."""
    program, rng = Program(path.stem, path.stem, (Source(path),), str(path)), Random(path.stem)
    first = milliseconds(partial(rewrite, program, ("c-pad",), platform))
    steps = SPACE + ARITHMETIC * (platform is C6713)
    recipes = (tuple(rng.choices(steps, k=REWRITES_IN_A_RECIPE)) for _ in range(RECIPES))
    return program, first, [milliseconds(partial(rewrite, program, r, platform)) for r in recipes]


def measure_corpus(corpus: Path, platform: Platform) -> None:
    results = {path.stem: measure(path, platform)[1:] for path in sorted(corpus.rglob("*.c"))}
    parsing = statistics.median(first for first, _ in results.values())
    times = [each for _, recipes in results.values() for each in recipes]
    means = sorted((statistics.mean(recipes), name) for name, (_, recipes) in results.items())
    print(f"{platform.name}, {len(results)} programs: parsing {parsing:.0f} ms")
    print(f"a recipe: mean {statistics.mean(times):.1f} ms, median {statistics.median(times):.1f}")
    print("the slowest:", ", ".join(f"{name} {mean:.1f} ms" for mean, name in means[:-4:-1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path(__file__).parents[1] / "corpus")
    for platform in (AU1500, C6713):
        measure_corpus(parser.parse_args().corpus, platform)
    print(" lines  parse ms  recipe ms  explain ms")
    with tempfile.TemporaryDirectory() as folder:
        for lines in (1250, 2500, 5000, 10_000):
            path = Path(folder, f"lines{lines}.c")
            path.write_text("".join(map(KERNEL.format, range(lines // KERNEL.count("\n")))))
            program, first, recipes = measure(path, AU1500)
            whole = milliseconds(partial(explain, program, AU1500))
            print(f"{lines:6} {first:9.0f} {statistics.mean(recipes):10.1f} {whole:11.0f}")


if __name__ == "__main__":
    main()
