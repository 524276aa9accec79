"""Runs planned builds."""

import contextlib
import hashlib
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from focus.process import Finished, Limits
from focus.program.digest import file_digest
from focus.toolchains.channels import Exchange, converse
from focus.toolchains.memo import Memo
from focus.toolchains.plan import ENVIRONMENT, Generated, Task

type _File = Generated | Task
type _Map = Callable[[Callable[[_File], Built], list[_File]], Iterable[Built]]


class BuildFailed(Exception):
    def __init__(self, finished: Finished) -> None:
        tool = Path(finished.command[0]).name
        super().__init__(f"{tool} {finished.ending}:\n{finished.messages}")
        self.finished = finished


@dataclass(frozen=True)
class Built:
    path: Path
    cpu_seconds: float
    exchanges: tuple[Exchange, ...] = ()
    """What the commands that ran for it asked, and were answered."""


def file_name(file: Generated | Task) -> str:
    """A name that only equal files share, and that no tool takes for an option."""
    key = file.key if isinstance(file, Task) else hashlib.sha256(file.content).hexdigest()
    return f"{key[:10]}-{file.name.replace('/', '-')}"


class Workshop:
    """Builds in a scratch folder, and reuses what kept builds have made. Safe across threads."""

    def __init__(self, folder: Path, jobs: int = 1) -> None:
        """A kept build runs `jobs` commands at a time. Others run beside one another, so one."""
        self._folder = folder
        self._jobs = jobs
        self._kept: dict[str, Path] = {}
        self._memo = Memo()
        # CPATH and its like would change the binary behind the store's back.
        self._environment = {"PATH": os.environ.get("PATH", os.defpath), **ENVIRONMENT}

    def has(self, task: Task) -> bool:
        return file_name(task) in self._kept

    def keep(self, task: Task, limits: Limits) -> Built:
        """Build, and keep every file for later builds that need the same."""
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        stages = self._stages(task)
        pool = ThreadPoolExecutor(self._jobs)
        try:
            make = partial(self._make, folder=folder, limits=limits)
            built = self._build(task, stages, make, pool.map if self._jobs > 1 else map)
        finally:
            pool.shutdown(cancel_futures=True)
        self._kept |= {name: folder / name for stage in stages for name in map(file_name, stage)}
        return built

    @contextlib.contextmanager
    def build(self, task: Task, limits: Limits) -> Iterator[Built]:
        """Build a binary that lasts as long as the `with` block."""
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            make = partial(self._make_or_recall, folder=Path(folder), limits=limits)
            yield self._build(task, self._stages(task), make, map)

    def _stages(self, goal: Task) -> list[list[_File]]:
        """What is still to be made. Each stage needs only the stages before it."""
        stages: defaultdict[int, list[_File]] = defaultdict(list)
        depths: dict[str, int] = {}

        def depth(file: _File) -> int:
            if (name := file_name(file)) not in depths and name not in self._kept:
                inputs = file.inputs if isinstance(file, Task) else ()
                depths[name] = 1 + max(map(depth, inputs), default=0)
                stages[depths[name]].append(file)
            return depths.get(name, 0)

        return [stages[at + 1] for at in range(depth(goal))]

    def _build(
        self, goal: Task, stages: list[list[_File]], make: Callable[[_File], Built], each: _Map
    ) -> Built:
        if not stages:
            return Built(self._kept[file_name(goal)], 0.0)
        parts = [part for stage in stages for part in each(make, stage)]
        exchanges = tuple(exchange for part in parts for exchange in part.exchanges)
        return Built(parts[-1].path, sum(part.cpu_seconds for part in parts), exchanges)

    def _make_or_recall(self, file: _File, folder: Path, limits: Limits) -> Built:
        """A command is not run again only to be given the same answers."""
        if isinstance(file, Generated) or not file.channels:
            return self._make(file, folder, limits)

        def content(part: _File) -> str:
            if part is file:
                return ""
            return file_digest(self._kept.get(file_name(part)) or folder / file_name(part))

        command = hashlib.sha256(repr(file.command(content)).encode()).digest()
        if (output := self._memo.recall(command, file.channels)) is None:
            built = self._make(file, folder, limits)
            self._memo.record(command, built.exchanges, built.path.read_bytes())
            return built
        path = folder / file_name(file)
        path.touch(0o777)
        path.write_bytes(output)
        return Built(path, 0.0)

    def _make(self, file: _File, folder: Path, limits: Limits) -> Built:
        path = folder / file_name(file)
        if isinstance(file, Generated):
            path.write_bytes(file.content)
            return Built(path, 0.0)
        # Bare names, as in build.sh, since tools record the paths that they are given.
        for name in filter(self._kept.__contains__, map(file_name, file.inputs)):
            with contextlib.suppress(FileExistsError):
                (folder / name).hardlink_to(self._kept[name])
        environment = {**self._environment, "TMPDIR": str(folder)}
        command = file.command(file_name)
        done, exchanges = converse(
            command, file.channels, limits=limits, folder=folder, environment=environment
        )
        if done.status != 0 or not path.exists():
            raise BuildFailed(done)
        return Built(path, done.cpu_seconds, tuple(exchanges))
