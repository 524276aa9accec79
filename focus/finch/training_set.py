"""A specification's benchmarks, ready to be run here or on a cluster."""

import contextlib
import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from focus.cluster import open_engine
from focus.cluster.engine import Call
from focus.errors import FocusError
from focus.finch.options import Evolution
from focus.finch.protocol import Findings, Job, Site, open_site, run_job
from focus.finch.spec import Benchmark
from focus.finch.variables import names_in
from focus.options import Options
from focus.priority.expression import ARGUMENT_LIMIT, Expression, Kind, Signature, constant
from focus.process import Limits
from focus.progress import Progress
from focus.recipe import Outcome

_CONFIG = re.compile(r"\s*([0-9]+)\s+([0-9]+)\b\s*(binary)?")


@dataclass(frozen=True)
class Interface:
    """What the compiler says of its priority function."""

    signature: Signature
    config: str

    def job(self, benchmark: Benchmark, function: Expression) -> Job:
        return Job(benchmark, str(function), self.config)


@dataclass(frozen=True)
class TrainingSet:
    benchmarks: Sequence[Benchmark]
    pool: Executor
    jobs: int
    call: Call[Site]

    def run(self, job: Job, *, may_fail: bool = False) -> Findings:
        findings = self.call(run_job, job)
        return findings if may_fail else _checked(findings, job)

    def run_all(self, jobs: Iterable[Job], *, may_fail: bool = False) -> Iterator[Findings]:
        return self.pool.map(partial(self.run, may_fail=may_fail), jobs)

    def discover(self, evolution: Evolution) -> Interface:
        """Run benchmarks with a constant function, until the compiler describes its arguments."""
        kind = Kind.BOOLEAN if evolution.classifier else Kind.REAL
        for benchmark in self.benchmarks:
            job = Job(benchmark, str(constant(1, kind)))
            findings = self.run(job, may_fail=evolution.keep_going)
            if findings.config:
                return Interface(read_config(findings.config, kind), findings.config)
            _checked(findings, job)
        raise FocusError(
            "No benchmark wrote $FINCH_HOME/config, so the priority function was never evaluated. "
            "Link the compiler with libfinch, and pass FINCH_HOME on to it unchanged."
        )


def _checked(findings: Findings, job: Job) -> Findings:
    if findings.outcome is not Outcome.OK:
        raise FocusError(f"{findings.cause}\nThe priority function was {job.function}")
    return findings


def read_config(config: str, result: Kind) -> Signature:
    found = _CONFIG.match(config)
    if not found or max(int(found[1]), int(found[2])) > ARGUMENT_LIMIT:
        raise FocusError(
            f"$FINCH_HOME/config holds {config!r}. It must give the numbers of real and of Boolean "
            f"arguments, each {ARGUMENT_LIMIT} at most."
        )
    if found[3] and result is Kind.REAL:
        raise FocusError(
            "The compiler calls FINCH_evaluate_binary_expr, so it needs a Boolean function. "
            "Evolve one with -classifier."
        )
    return Signature(int(found[1]), int(found[2]), result)


@contextlib.contextmanager
def open_training_set(
    benchmarks: Sequence[Benchmark], options: Options, progress: Progress
) -> Iterator[TrainingSet]:
    home = Path(named).absolute() if (named := os.environ.get("FINCH_HOME")) else None
    commands = "\n".join(benchmark.text for benchmark in benchmarks)
    # A cluster's workers have environments of their own, and get only what the commands name.
    variables = {name: os.environ[name] for name in os.environ.keys() & names_in(commands)}
    stop = threading.Event()
    remote = options.scheduler or options.cluster
    limits = Limits(seconds=options.timeout, stop=None if remote else stop)
    opener = partial(open_site, home or Path.cwd(), home, commands, variables, limits)
    with open_engine(options, progress) as engine, engine.station(opener, stop) as call:
        pool = engine.pool()
        try:
            yield TrainingSet(benchmarks, pool, engine.jobs, call)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
