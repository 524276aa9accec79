"""How GCC and clang each record a profile and read it back."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from focus import process
from focus.errors import FocusError
from focus.frontend.zig import ZIG
from focus.program.records import Program, Source
from focus.toolchains.base import UNOPTIMISED, Toolchain
from focus.toolchains.plan import Task

GENERATE, USE = "-fprofile-generate", "-fprofile-use"

_OLDEST_GCC = 11
"""The first in which `-dumpbase` names a file's profile."""
_PROBE = Program("probe", "", (Source(Path("/probe.c"), text=b""),), "")


class NoProfiler(FocusError):
    """The compiler can't make profile-guided builds."""


class OwnClang(NoProfiler):
    """It is the one that comes with focus."""


class Profiler(Protocol):
    """A `unit` is a name for one source, which stays the same in both builds."""

    @property
    def pack(self) -> str:
        """A shell command that turns the folder `$counts` into the file `$profile`."""

    @property
    def link_flags(self) -> tuple[str, ...]:
        """For the guided build."""

    def recording(self, unit: str) -> tuple[str, ...]: ...

    def reading(self, unit: str) -> tuple[str, ...]:
        """The last of these flags is the unit's alone."""

    def unpack(self, unit: str) -> str:
        """A shell command that puts the profile `$0` where `reading` looks for it."""

    def require_profile(self, folder: Path) -> None:
        """A user's own build has trained in this folder."""


class GccProfiler:
    pack = 'tar -cf "$profile" -C "$counts" .'
    link_flags = (USE,)

    def recording(self, unit: str) -> tuple[str, ...]:
        # Left alone, GCC names the profile, and each static function in it, after the object file.
        return (GENERATE, "-dumpbase", unit)

    def reading(self, unit: str) -> tuple[str, ...]:
        # Threads can leave counts that don't add up, which is otherwise an error.
        return (USE, "-fprofile-correction", "-dumpbase", unit)

    def unpack(self, unit: str) -> str:
        return f'tar -xf "$0" ./{unit}.gcda 2>/dev/null'  # A file with no functions has none.

    def require_profile(self, folder: Path) -> None:
        if not any(folder.rglob("*.gcda")):
            raise FocusError(f"There is no profile in {folder}. Run the training build first.")


@dataclass(frozen=True)
class ClangProfiler:
    profdata: str
    link_flags = ()

    @property
    def pack(self) -> str:
        return f'{shlex.quote(self.profdata)} merge -o "$profile" "$counts"'

    def recording(self, unit: str) -> tuple[str, ...]:
        return (GENERATE,)

    def reading(self, unit: str) -> tuple[str, ...]:
        return (f"{USE}={unit}.profdata",)

    def unpack(self, unit: str) -> str:
        return f'cp "$0" {unit}.profdata'

    def require_profile(self, folder: Path) -> None:
        if not (merged := folder / "default.profdata").is_file():
            merge = shlex.join([self.profdata, "merge", "-o", str(merged), str(folder)])
            raise FocusError(
                f"There is no profile {merged}. Run the training build, and then: {merge}/*.profraw"
            )


def find_profiler(toolchain: Toolchain) -> Profiler:
    """Raises `NoProfiler`, which says what to install."""
    if toolchain.name not in ("gcc", "llvm"):
        raise NoProfiler(f"focus can't train a profile with {toolchain.name}. Use GCC or clang.")
    link = toolchain.plan(_PROBE, UNOPTIMISED, ())
    compiler = str(next(file for file in link.inputs if isinstance(file, Task)).words[0])
    if compiler == str(ZIG):
        raise OwnClang(
            "The clang that comes with focus has no profile runtime. "
            "Use --toolchain gcc, or name an installed clang with --compiler."
        )
    major = _ask(compiler, "-dumpversion").partition(".")[0]
    return (_gcc if toolchain.name == "gcc" else _clang)(compiler, int(major))


def _gcc(compiler: str, major: int) -> Profiler:
    if major < _OLDEST_GCC:
        raise NoProfiler(
            f"Training a profile needs GCC {_OLDEST_GCC} or later. Name one with --compiler."
        )
    if not Path(_ask(compiler, "-print-file-name=libgcov.a")).is_absolute():
        raise NoProfiler(
            f"{compiler} has no profile runtime (libgcov.a). On Debian, install libgcc-{major}-dev."
        )
    return GccProfiler()


def _clang(compiler: str, major: int) -> Profiler:
    link = os.fsdecode(process.run([compiler, "-###", GENERATE, "-x", "c", os.devnull]).stderr)
    runtime = re.search(r'"([^"]*libclang_rt\.profile[^"]*)"', link)
    if not (runtime and Path(runtime[1]).is_file()):
        raise NoProfiler(
            f"{compiler} has no profile runtime (libclang_rt.profile). "
            f"On Debian, install libclang-rt-{major}-dev and llvm-{major}."
        )
    # The format of a raw profile changes with the version, so another's tool won't do.
    profdata = shutil.which(_ask(compiler, "-print-prog-name=llvm-profdata"))
    if not profdata or f"version {major}." not in _ask(profdata, "merge", "--version"):
        raise NoProfiler(
            f"{compiler} has no llvm-profdata of its version. On Debian, install llvm-{major}."
        )
    return ClangProfiler(profdata)


def _ask(*command: str) -> str:
    return os.fsdecode(process.run(command).stdout).strip()
