"""Records the answers of a build that asks for advice, so that a script can repeat it alone."""

import math
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from focus.errors import FocusError
from focus.folders import scratch
from focus.process import DEFAULT_LIMITS
from focus.program.digest import file_digest
from focus.program.records import Program
from focus.toolchains.channels import Exchange
from focus.toolchains.plan import Generated, Task
from focus.toolchains.workshop import BuildFailed, Workshop, file_name

_CHECK = """
# The recorded answers fit one build alone. In any other, they could give wrong code.
check() {
    [ "$(sha256sum < "$2")" = "$1  -" ] && return
    echo "$2 is not as it was when the answers were recorded. Search again," \\
        "or apply the recipe with 'focus cc', which answers afresh." >&2
    exit 1
}
# A compiler that runs out of answers spins."""
_LEAST_CPU_SECONDS = 60
_SLOWEST = 30
"""How many times slower than the recording a replay may be."""


@dataclass(frozen=True)
class Replay:
    exchanges: tuple[Exchange, ...]
    sources: tuple[tuple[Path, str], ...]
    """The hash of each source and header."""
    binary: str
    """Its hash, which also tells of another compiler or C library."""
    cpu_seconds: float

    @classmethod
    def record(cls, plan: Task, program: Program, binary: bytes, jobs: int) -> Replay:
        """Builds once more, and makes sure that this gives the `binary` that the search checked."""
        changed = "The winner no longer builds as it did. Did a source change? Search again."
        files = {file for each in program.sources for file in (each.path, *each.headers)}
        with scratch() as folder:
            try:
                built = Workshop(folder, jobs).keep(plan, DEFAULT_LIMITS)
            except BuildFailed as failure:
                raise FocusError(changed) from failure
            if built.path.read_bytes() != binary:
                raise FocusError(changed)
            digest = file_digest(built.path)
        sources = tuple((file, file_digest(file)) for file in sorted(files))
        return cls(built.exchanges, sources, digest, built.cpu_seconds)

    def preamble(self) -> Iterator[str]:
        yield _CHECK
        seconds = _LEAST_CPU_SECONDS * math.ceil(_SLOWEST * self.cpu_seconds / _LEAST_CPU_SECONDS)
        yield f"ulimit -t {max(seconds, _LEAST_CPU_SECONDS)} 2> /dev/null || true"
        yield from (f"check {known} {shlex.quote(str(file))}" for file, known in self.sources)

    def answers(self, task: Task) -> dict[str, Generated]:
        """For each channel over which the task asked, or was ready to."""
        return {
            channel.base: Generated(
                f"{channel.base}.answers", b"".join(each.answer for each in self._of(channel.base))
            )
            for channel in task.channels
        }

    def feeding(self, task: Task) -> str:
        """What goes just before the task's command."""
        lines, pipe = [], ""
        for base, answers in self.answers(task).items():
            if all(each.question for each in self._of(base)):
                lines.append(f"ln -s {file_name(answers)} {base}.in\n")
            else:
                # A second inlining pass opens the channel again, and would read a file anew.
                lines.append(f"ln -s /dev/stdin {base}.in\n")
                pipe = f"cat {file_name(answers)} | "
        return "".join(lines) + pipe

    def _of(self, base: str) -> Iterable[Exchange]:
        return (each for each in self.exchanges if each.base == base)


def asks(plan: Task) -> bool:
    return bool(plan.channels) or any(asks(each) for each in plan.inputs if isinstance(each, Task))
