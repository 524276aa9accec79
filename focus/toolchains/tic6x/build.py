"""Builds binutils, GCC and newlib for `tic6x-elf` into the cache, stage by stage."""

import os
import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from focus import process
from focus.errors import FocusError
from focus.folders import cache_folder
from focus.toolchains.tic6x import sources as source_trees
from focus.toolchains.tic6x.prerequisites import missing_prerequisites

TRIPLE = "tic6x-elf"
ENTRY = f"{TRIPLE}-3"
"""The toolchain's folder in the cache. The number changes with the way it is built."""
FREE_BYTES = 3 << 30
LIMITS = process.Limits(seconds=6 * 3600)
SHARED_OPTIONS = f"--target={TRIPLE} --disable-nls --disable-multilib --disable-werror"


@dataclass(frozen=True)
class Stage:
    component: str
    options: str
    goals: str
    installs: str


STAGES = (
    Stage(
        "binutils",
        "--disable-gdb --disable-sim --disable-gprofng --with-system-zlib --without-zstd"
        " --without-debuginfod --enable-deterministic-archives",
        "all-gas all-ld all-binutils",
        "install-strip-gas install-strip-ld install-strip-binutils",
    ),
    Stage(
        "gcc",
        "--with-arch=c67x --enable-languages=c --without-headers --with-newlib --disable-shared"
        " --disable-threads --disable-libssp --disable-libquadmath --disable-gcov --disable-lto"
        " --disable-plugin --without-isl --with-system-zlib --without-zstd",
        "all-gcc all-target-libgcc",
        "install-strip-gcc install-target-libgcc",
    ),
    Stage(
        "newlib",
        "--enable-newlib-io-long-long --enable-newlib-io-c99-formats"
        " --enable-newlib-io-long-double",
        "all",
        "install",
    ),
)


def installed() -> Path | None:
    """The toolchain's folder, if all of it is there."""
    home = cache_folder() / ENTRY
    return home if home.is_dir() else None


def install(sources: Path | None, jobs: int, progress: Callable[[str], None]) -> Path:
    """Build the toolchain from a folder of upstream tarballs, or else from Debian's packages.

    A build that was interrupted starts again at the stage that it had reached.
    """
    if home := installed():
        return home
    home = cache_folder() / ENTRY
    _check_machine(home)
    try:
        home.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{home}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress("Waiting for another focus that is building the toolchain")
            lock.acquire()
        try:
            if not installed():
                _build(home, sources, jobs, progress)
        finally:
            lock.release()
    except OSError as error:
        raise FocusError(
            f"Can't build in the cache: {error}. Set FOCUS_CACHE to a folder that you can write to."
        ) from error
    return home


def _check_machine(home: Path) -> None:
    if missing := missing_prerequisites():
        raise FocusError(
            f"Building the C6713 toolchain needs {', '.join(missing)}. On Debian or Ubuntu, run:\n"
            f"sudo apt-get install {' '.join(missing)}"
        )
    if not re.fullmatch(r"[\w/.+-]+", str(home)):
        raise FocusError(
            f"GCC's makefiles can't work in {home.parent}. "
            "Set FOCUS_CACHE to a folder with no spaces or punctuation in its path."
        )


def _build(home: Path, sources: Path | None, jobs: int, progress: Callable[[str], None]) -> None:
    work = Path(f"{home}.build")
    if sources is None:
        tarballs = source_trees.debian_tarballs(work / "downloads", progress)
    else:
        tarballs = source_trees.upstream_tarballs(sources.absolute())
    if not work.exists() and shutil.disk_usage(home.parent).free < FREE_BYTES:
        raise FocusError(
            f"The build needs {FREE_BYTES >> 30} GB free in {home.parent}. "
            "Make room, or set FOCUS_CACHE to a folder on another disk."
        )
    # Stages that were built from other releases are not resumed.
    tree = work / "+".join(path.name.split(".tar.")[0] for path in tarballs.values())
    tasks: dict[str, tuple[str, Callable[[Path], None]]] = {
        "sources": ("Unpacking the sources", partial(source_trees.unpack, tarballs))
    }
    for stage in STAGES:
        tasks[stage.component] = (f"Building {stage.component}", partial(_make, stage, jobs))
    run_stages(tree, tasks, progress)
    # GCC finds its parts relative to itself, so this one rename puts all of it into use.
    (tree / "prefix").rename(home)
    shutil.rmtree(work)


def run_stages(
    tree: Path,
    tasks: Mapping[str, tuple[str, Callable[[Path], None]]],
    progress: Callable[[str], None],
) -> None:
    """Do each task that is not yet done, in an empty folder of its own."""
    for number, (name, (title, task)) in enumerate(tasks.items(), 1):
        folder, stamp = tree / name, tree / f"{name}.done"
        progress(f"[{number}/{len(tasks)}] {title}{': done before' if stamp.exists() else ''}")
        if not stamp.exists():
            # A killed compiler leaves cut-off objects that make would take for good ones.
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            task(folder)
            stamp.touch()


def _make(stage: Stage, jobs: int, folder: Path) -> None:
    prefix = folder.parent / "prefix"
    # The user's CFLAGS, CPATH and the like are meant for other builds.
    environment = {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "CFLAGS": "-O1",
        "CXXFLAGS": "-O1",
        "CFLAGS_FOR_TARGET": "-O2",
    }
    configure = folder.parent / "sources" / stage.component / "configure"
    options = f"{SHARED_OPTIONS} {stage.options}".split()
    commands: tuple[process.Command, ...] = (
        [configure, f"--prefix={prefix}", *options, "MAKEINFO=true"],
        ["make", f"-j{jobs}", "MAKEINFO=true", *stage.goals.split()],
        ["make", "MAKEINFO=true", *stage.installs.split()],
    )
    for command in commands:
        finished = process.run(command, limits=LIMITS, folder=folder, environment=environment)
        if finished.status != 0:
            log = folder / "failure.log"
            log.write_bytes(finished.stdout + finished.stderr)
            last_lines = "\n".join(finished.messages.splitlines()[-15:])
            raise FocusError(
                f"Building {stage.component} failed: {Path(command[0]).name} {finished.ending}.\n"
                f"{last_lines}\nAll of its output is in {log}. "
                "Once the cause is mended, the same command resumes at this stage."
            )
