"""The speed-up that Polly gives on a corpus, over the same clang's baseline, on the host.

    python experiments/beside_polly.py --corpus DIR --compiler clang-22

Polly's best setting for each program counts. It needs a quiet machine.
"""

import argparse
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean, median

from focus.errors import FocusError
from focus.evaluation import screening
from focus.evaluation.baseline import build_or_refuse
from focus.evaluation.bench import Bench
from focus.evaluation.image import read_image
from focus.evaluation.ratio import FEWEST_PAIRS, Ratio
from focus.evaluation.runner import total
from focus.evaluation.sampler import Sampler, WrongRun
from focus.evaluation.timing import Timer
from focus.options import Options
from focus.program import Program, discover
from focus.progress import QUIET
from focus.toolchains.workshop import BuildFailed
from focus.tuner import Tuner

SETTINGS = {
    "plain": "",
    "stripmine": "-mllvm -polly-vectorizer=stripmine",
    # Polly often finds nothing in a kernel that has been inlined. These two overcome that.
    "no-inline": "-fno-inline",
    "unprofitable": "-mllvm -polly-process-unprofitable",
}
_REGION = b"SCoP ends here."
"""The remark on each region that Polly has taken on."""
_RACE_SECONDS = 0.2


@dataclass(frozen=True)
class Row:
    program: str
    level: str
    setting: str
    speedup: float
    regions: int
    faults: Mapping[str, str]
    """What went wrong, by setting."""


def with_polly(bench: Bench, setting: str) -> tuple[Path, int]:
    """The binary, and how many regions Polly's remarks say that it took on."""
    sources, records = [], []
    for number, source in enumerate(bench.program.sources):
        records.append(bench.folder / f"{setting}-{number}.yaml")
        remarks = f"-foptimization-record-file={records[-1]}", "-foptimization-record-passes=polly"
        flags = (*source.flags, "-mllvm", "-polly", *SETTINGS[setting].split(), *remarks)
        sources.append(replace(source, flags=flags))
    plan = bench.toolchain.plan(replace(bench.program, sources=tuple(sources)), "-O3", ())
    return bench.keep(plan).path, sum(record.read_bytes().count(_REGION) for record in records)


def fastest(timer: Timer, binaries: Mapping[str, Path]) -> str:
    distinct = {read_image(path).digest: name for name, path in reversed([*binaries.items()])}
    names = {binaries[name]: name for name in distinct.values()}
    costs = dict.fromkeys(names, lambda measured: measured["speed"])
    return names[timer.race(costs, _RACE_SECONDS)[0][0] if len(names) > 1 else next(iter(names))]


def speedup(timer: Timer, baseline: Path, rival: Path) -> float:
    """From new timings, since the winner of a race has had some luck."""
    sampler, pairs = timer.sampler, []
    places = sampler.places(held_back=False)
    for _ in range(FEWEST_PAIRS):
        with sampler.alone():
            order = timer.shuffled([baseline, rival])
            timed = {each: total(sampler.sample(each, places, fresh=True)) for each in order}
        pairs.append((timed[baseline]["speed"], timed[rival]["speed"]))
    return Ratio.of_pairs(pairs).value


def measure(tuner: Tuner, program: Program) -> Row:
    with tuner.bench(program) as bench:
        levels = {
            each: build_or_refuse(bench, each).path for each in tuner.toolchain.levels["speed"]
        }
        expected = bench.observe_all(levels["-O3"])
        screening.require_success(bench, "-O3", expected)
        timer = Timer(Sampler(bench, expected, frozenset(levels.values())))
        with ThreadPoolExecutor(tuner.options.workers) as pool:
            builds = {setting: pool.submit(with_polly, bench, setting) for setting in SETTINGS}
        binaries, regions, faults = {}, {}, {}
        for setting, build in builds.items():
            try:
                binary, regions[setting] = build.result()
                timer.sampler.sample(binary, range(len(expected)))
                binaries[setting] = binary
            except BuildFailed as failure:
                faults[setting] = str(failure).splitlines()[0]
            except WrongRun as wrong:
                faults[setting] = wrong.outcome.value
        if not binaries:
            raise FocusError(f"No build with Polly works: {faults['plain']}")
        level, setting = fastest(timer, levels), fastest(timer, binaries)
        gain = speedup(timer, levels[level], binaries[setting])
    return Row(program.name, level, setting, gain, regions[setting], faults)


def table(rows: list[Row]) -> str:
    lines = ["| Program | Baseline | Polly | Setting | Regions | Faults |", "|---" * 6 + "|"]
    for row in rows:
        faults = ", ".join(f"{setting}: {fault}" for setting, fault in row.faults.items())
        cells = row.program, row.level, f"{row.speedup:.2f}", row.setting, row.regions, faults
        lines.append(f"| {' | '.join(map(str, cells))} |")
    gains = [row.speedup for row in rows]
    for title, value in (
        ("Geometric mean", geometric_mean(gains)),
        ("Median", median(gains)),
        # As with focus, whose answer is the baseline where it finds nothing better.
        ("Geometric mean, with losses as 1", geometric_mean(max(gain, 1) for gain in gains)),
    ):
        lines.append(f"| {title} | | {value:.3f} | | | |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--compiler", required=True, help="a clang that has Polly")
    parser.add_argument("--programs", nargs="+", help="only these")
    given = parser.parse_args()
    tuner = Tuner(Options(target="host", toolchain="llvm", compiler=given.compiler), QUIET)
    rows = []
    for program in discover(given.corpus, tuner.options.settings, tuner.target.platform).programs:
        if not given.programs or program.name in given.programs:
            try:
                rows.append(measure(tuner, program))
            except (FocusError, WrongRun) as refusal:
                print(f"Refused {program.name}: {str(refusal).splitlines()[0]}", file=sys.stderr)
    if not any(row.regions for row in rows):
        sys.exit("Polly took on no region of any program.")
    print(f"{tuner.toolchain.compiler}\n\n{table(rows)}")


if __name__ == "__main__":
    main()
