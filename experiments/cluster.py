"""What a cluster costs, on real `dask scheduler` and `dask worker` processes on loopback.

    python experiments/cluster.py cost [--corpus DIR] [--evals 24]
    python experiments/cluster.py kill [--corpus DIR] [--evals 24]
    python experiments/cluster.py replay [--evals 5000]

`cost` times `focus train` with two local jobs, and then on two new workers, so it needs a quiet
machine. `kill` compares the evaluations of the two when a worker is killed halfway. `replay` has
the workers answer from the shipped evaluations, so that the driver, Dask and the store are all that
takes time.
"""

import argparse
import contextlib
import json
import operator
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path

import psutil
from distributed import Client

from focus import process
from focus.cluster import open_engine
from focus.driver import Driver
from focus.options import Options
from focus.recipe import Evaluation, Recipe
from focus.store.archive import read_archives
from focus.store.database import Store

ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
UNBOUNDED = process.Limits(seconds=6 * 3600, memory=2**50)  # Each simulated run reserves 4 GB.


def cpu(each: psutil.Process) -> float:
    return float(sum(each.cpu_times()[:4]))


@dataclass(frozen=True)
class Cluster:
    address: str
    scheduler: psutil.Process
    workers: list[psutil.Process]


@contextlib.contextmanager
def dask_cluster(folder: Path, threads: int) -> Iterator[Cluster]:
    with contextlib.ExitStack() as stack:

        def start(*words: str) -> psutil.Process:
            log = stack.enter_context((folder / "log").open("a"))
            command = [sys.executable, "-m", "dask", *words, *ON_LOOPBACK]
            started = stack.enter_context(psutil.Popen(command, cwd=folder, stderr=log))
            stack.callback(lambda: started.poll() is None and started.terminate())
            return started

        file = folder / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", str(file))
        with Client(scheduler_file=file, timeout=120) as client:
            address = client.scheduler.address
            worker = ("worker", address, "--no-nanny", "--nthreads", str(threads))
            workers = [start(*worker), start(*worker)]
            client.wait_for_workers(len(workers))
        yield Cluster(address, scheduler, workers)


def train(corpus: Path, evals: int, store: Path, *more: str) -> process.Finished:
    words = ("train", "--corpus", corpus, "--evals", str(evals), "--store", store, "--json", *more)
    return process.run([sys.executable, "-m", "focus", *words], limits=UNBOUNDED).check()


def evaluations(done: process.Finished) -> dict[str, list]:
    said = json.loads(done.stdout)
    for name, reason in said["refused"].items():
        print(f"{name} was refused: {reason}")
    # Not the cause, which for a build that was stopped gives the seconds by the clock.
    facts = operator.itemgetter("steps", "outcome", "measurements")
    return {each["program"]: [*map(facts, each["evaluations"])] for each in said["programs"]}


def compare(local: process.Finished, remote: process.Finished) -> None:
    here, there = evaluations(local), evaluations(remote)
    pairs = [
        (name, *pair)
        for name in here | there
        for pair in zip_longest(here.get(name, []), there.get(name, []))
    ]
    different = [(name, a, b) for name, a, b in pairs if a != b]
    print(f"{len(pairs)} evaluations, {len(different)} different", *different[:3], sep="\n")


def killing(folder: Path, corpus: Path, evals: int) -> None:
    def stored() -> int:
        with Store(folder / "there") as store:
            return sum(len(history.evaluations()) for history in store.histories())

    half = evals * len([*corpus.rglob("*.c")]) // 2
    with dask_cluster(folder, threads=1) as cluster, ThreadPoolExecutor() as pool:
        local = pool.submit(train, corpus, evals, folder / "here", "--jobs", "2")
        remote = pool.submit(train, corpus, evals, folder / "there", "--scheduler", cluster.address)
        while (killed_at := stored()) < half and not remote.done():
            time.sleep(2)
        cluster.workers[0].kill()
        print(f"A worker was killed with {killed_at} evaluations stored")
        compare(local.result(), remote.result())


def cost(folder: Path, corpus: Path, evals: int) -> None:
    local = train(corpus, evals, folder / "here", "--jobs", "2")
    with dask_cluster(folder, threads=1) as cluster:
        parts = [cluster.scheduler, *cluster.workers]
        before = [*map(cpu, parts)]
        remote = train(corpus, evals, folder / "there", "--scheduler", cluster.address)
        scheduler, *workers = (cpu(part) - old for part, old in zip(parts, before, strict=True))
    compare(local, remote)
    driver = remote.cpu_seconds
    for name, here, there in (
        ("clock", local.seconds, remote.seconds),
        ("CPU", local.cpu_seconds, driver + scheduler + sum(workers)),
    ):
        print(f"{name:6}local {here:.1f} s, cluster {there:.1f} s, {there / here - 1:+.1%}")
    print(f"      driver {driver:.1f}, scheduler {scheduler:.1f}, workers {sum(workers):.1f}")


@dataclass(frozen=True)
class Replay:
    """Both the searcher and the evaluator."""

    recorded: Mapping[Recipe, Evaluation]
    evaluate: Callable[[Recipe], Evaluation]
    standard_binaries: frozenset[str] = frozenset()

    def ask(self) -> Iterator[Recipe]:
        return iter(self.recorded)

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        """The order is fixed."""

    def canonical(self, recipe: Recipe) -> Recipe:
        return recipe

    def cost(self, evaluation: Evaluation) -> float | None:
        return evaluation.measurements.get("speed")


def replay(folder: Path, evals: int) -> None:
    histories = read_archives(toolchain="llvm")
    shipped = {each.recipe: each for history in histories for each in history.evaluations()}
    numbered = enumerate(islice(shipped.values(), evals))
    recorded = {each.recipe: replace(each, binary=str(number)) for number, each in numbered}
    with (
        dask_cluster(folder, threads=16) as cluster,
        open_engine(Options(scheduler=cluster.address)) as engine,
        engine.station(partial(contextlib.nullcontext, recorded)) as call,
        engine.pool() as pool,
        Store(folder / "store") as store,
    ):
        replayed = Replay(recorded, partial(call, operator.getitem))
        [*pool.map(replayed.evaluate, islice(recorded, engine.jobs))]  # The workers import focus.
        parts = [psutil.Process(), cluster.scheduler, *cluster.workers]
        driver = Driver(replayed, store.begin(histories[0].subject, {}), pool, engine.jobs)
        before, started = [*map(cpu, parts)], time.perf_counter()
        driver.run(replayed, len(recorded), lambda evaluation: None)
        seconds, count = time.perf_counter() - started, len(driver.evaluations)
        own, scheduler, *workers = (
            cpu(part) - old for part, old in zip(parts, before, strict=True)
        )
    print(f"{count} evaluations stored, {count / seconds:.0f} a second by the clock")
    for name, used in (("driver", own), ("scheduler", scheduler), ("workers", sum(workers))):
        print(f"{name:10}{1000 * used / count:.2f} ms CPU each: {count / used:.0f} a CPU second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cost", "kill", "replay"])
    parser.add_argument("--corpus", type=Path, default=Path("corpus/dsp"))
    parser.add_argument("--evals", type=int)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.what == "replay":
            replay(Path(folder), given.evals or 5000)
        else:
            trial = cost if given.what == "cost" else killing
            trial(Path(folder), given.corpus, given.evals or 24)


if __name__ == "__main__":
    main()
