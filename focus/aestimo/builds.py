"""Makes a profile-guided build for each input, and keeps it with its log in the cache."""

import hashlib
import json
import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from focus.aestimo.decisions import INLINE, UNROLL, VECTORISE, Log
from focus.aestimo.logs import read_records, records_in
from focus.evaluation.baseline import build_or_refuse
from focus.evaluation.bench import Bench
from focus.evaluation.image import read_image
from focus.evaluation.runner import Observation
from focus.evaluation.stamps import build_files
from focus.folders import cached
from focus.guided import STEP, Guided
from focus.program.digest import file_digest
from focus.program.records import Input
from focus.recipe import Outcome
from focus.toolchains.workshop import BuildFailed

_VERSION = 1
"""Raise it whenever the same records may give another log."""
_RECORD = {
    "gcc": ("-fsave-optimization-record",),
    "llvm": ("-fsave-optimization-record", "-foptimization-record-passes=inline|unroll|vectoriz"),
}
_WITHOUT = {
    "gcc": {
        INLINE: "-fno-inline",
        UNROLL: "-fno-unroll-loops -fno-peel-loops --param=max-completely-peel-times=0",
        VECTORISE: "-fno-tree-loop-vectorize -fno-tree-slp-vectorize",
    },
    "llvm": {
        INLINE: "-fno-inline",
        UNROLL: "-fno-unroll-loops",
        VECTORISE: "-fno-vectorize -fno-slp-vectorize",
    },
}
_CAUSE_LENGTH = 600


class Unusable(Exception):
    """One input can't be studied. The message follows its name."""


@dataclass(frozen=True)
class Build:
    folder: Path

    @property
    def binary(self) -> Path:
        return self.folder / "binary"

    @cached_property
    def digest(self) -> str:
        return read_image(self.binary).digest

    def training(self) -> tuple[int, Log]:
        """The exit status on the training input, and the compiler's decisions."""
        kept = json.loads((self.folder / "training.json").read_text())
        return kept["status"], kept["log"]


class Builder:
    """Safe across threads."""

    def __init__(self, bench: Bench, only: str | None) -> None:
        self._bench, self._program = bench, bench.program
        self._guided = Guided(bench.toolchain)
        # Under LTO, GCC leaves the inliner's decisions out of its records.
        level = (self._program.level or "-O3").replace("-flto", "").strip()
        off = [flags for name, flags in _WITHOUT[self._guided.name].items() if name != only]
        self.level = " ".join([level, *off]) if only else level
        self._lock, self._instrumented = threading.Lock(), False
        record = _RECORD[self._guided.name]
        sources = (replace(each, flags=each.flags + record) for each in self._program.sources)
        self._recording = replace(self._program, sources=tuple(sources))
        self._identity = self._identify()
        self.baseline = Build(cached(f"aestimo/build-{self._identity}", self._build_baseline))

    def trained_on(self, *inputs: Input) -> Build:
        """Raises `Unusable`."""
        # The check is part of the key, since an input that fails it trains nothing.
        key = fingerprint(self._identity, self._program.check.command, *map(input_key, inputs))
        return Build(cached(f"aestimo/build-{key}", lambda to: self._train(inputs, key, to)))

    def observe(self, given: Input) -> Observation:
        """Run the build without a profile. Raises `Unusable`."""
        seen = self._bench.observe(self._bench.launch(self.baseline.binary), given)
        if seen.run.outcome is Outcome.TIMEOUT:
            raise Unusable(f"the program {seen.run.cause}. If it does end, raise --timeout.")
        if seen.run.outcome is not Outcome.OK:
            raise Unusable(f"the program {seen.run.cause}, even with no profile.")
        if seen.objection:
            raise Unusable(f"the program fails its own check: {seen.objection}")
        return seen

    def _identify(self) -> str:
        """Unlike the program's digest, this stays the same when an input is added."""
        contents = [*map(file_digest, build_files(self._program))]
        plan = self._guided.plan(self._recording, self.level, ())
        return fingerprint(_VERSION, self._guided.identity, plan.key, contents)

    def _build_baseline(self, folder: Path) -> None:
        shutil.copy(build_or_refuse(self._bench, self.level).path, Build(folder).binary)

    def _train(self, inputs: Sequence[Input], key: str, folder: Path) -> None:
        status = max(self.observe(given).result.status for given in inputs)
        training = tuple(replace(given, held_back=False) for given in inputs)
        program = replace(self._recording, inputs=training, digest=key)
        plan = self._guided.plan(program, self.level, (STEP.name,))
        try:
            self._keep_instrumented()
            with self._bench.build(plan, self._bench.build_limits) as built:
                shutil.copy(built.path, Build(folder).binary)
                log = read_records(records_in(built.path.parent))
        except BuildFailed as failure:
            raise Unusable((failure.finished.messages or str(failure))[:_CAUSE_LENGTH]) from failure
        self._bench.stamps.require_unchanged()
        (folder / "training.json").write_text(json.dumps({"status": status, "log": log}))

    def _keep_instrumented(self) -> None:
        """It serves every input, and is built only once one needs it."""
        with self._lock:
            if not self._instrumented:
                self._bench.keep(self._guided.instrumented(self._recording, self.level))
                self._instrumented = True


def input_key(given: Input) -> str:
    files = [(name, file_digest(file)) for name, file in given.files]
    return fingerprint(given.args, given.folders, files, given.stdin and file_digest(given.stdin))


def fingerprint(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]
