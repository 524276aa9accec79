"""Finds the sources of binutils, GCC and newlib, unpacks them and mends GCC for the C67x."""

import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from focus import process
from focus.errors import FocusError

SYSTEM_SOURCES = Path("/usr/src")


@dataclass(frozen=True)
class Component:
    name: str
    package: str
    """Debian's package, which puts the tarball in `folder` under /usr/src."""
    folder: str

    def tarball_in(self, folder: Path) -> Path | None:
        found = folder.glob(f"{self.name}-[0-9]*.tar.*")
        return max((path for path in found if path.suffix in (".xz", ".gz", ".bz2")), default=None)


COMPONENTS = (
    Component("binutils", "binutils-source", "binutils"),
    Component("gcc", "gcc-12-source", "gcc-12"),
    Component("newlib", "newlib-source", "newlib"),
)


@dataclass(frozen=True)
class Mend:
    """An edit to one of GCC's files."""

    file: str
    pattern: str
    replacement: str


MENDS = (
    # The unwinder does not assemble for the C67x, and C has no use for it.
    Mend(
        "libgcc/config/c6x/t-elf",
        r"(?m)^LIB2ADDEH = (?:.*\\\n)*.*",
        "LIB2ADDEH =\nLIB2_DIVMOD_EXCEPTION_FLAGS := -fno-exceptions",
    ),
    # GCC puts add2 and sub2 on the L unit. Before the C64x only the S unit has them.
    Mend(
        "gcc/config/c6x/c6x.md",
        r'(<plusminus_insn>2\\\\t.*\n\s*\[\(set_attr "units62" )"[ls]"',
        r'\1"s"',
    ),
    # The scheduler forgets that spdp takes two cycles. If one ends just after a branch that follows
    # it, it is made to run only when that branch is not taken.
    Mend(
        "gcc/config/c6x/c6x.cc",
        r"case TYPE_MPY2:(?=\s+if \(kind == REG_DEP_OUTPUT)",
        r"case TYPE_DP2: \g<0>",
    ),
    # For this processor alone GCC turns on -freciprocal-math. Then x / y is often inexact, 1 / 0.0
    # is not a number, and newlib's strtod misreads 0.3.
    Mend("gcc/common/config/c6x/c6x-common.cc", r"(?m)^.*OPT_freciprocal_math.*\n", ""),
    # The scheduler may ask for the priority of an instruction that it has placed, and then aborts.
    Mend(
        "gcc/haifa-sched.cc",
        r"priority \(insn, true\);",
        r"if (QUEUE_INDEX (insn) != QUEUE_SCHEDULED) \g<0>",
    ),
)


def upstream_tarballs(folder: Path) -> dict[str, Path]:
    found = {part.name: tarball for part in COMPONENTS if (tarball := part.tarball_in(folder))}
    if absent := [part.name for part in COMPONENTS if part.name not in found]:
        wanted = ", ".join(f"{name}-VERSION.tar.xz" for name in absent)
        raise FocusError(
            f"{folder} lacks {wanted}. Put the releases there (binutils 2.40, GCC 12.2.0 and "
            "newlib 3.3.0 are known to work), or name no folder to use Debian's packages."
        )
    return found


def debian_tarballs(downloads: Path, progress: Callable[[str], None]) -> dict[str, Path]:
    """The tarballs in Debian's packages. Those that are not installed are downloaded."""
    found = {}
    for part in COMPONENTS:
        tarball = part.tarball_in(SYSTEM_SOURCES / part.folder)
        if tarball is None:
            progress(f"Fetching {part.package}")
            tarball = download(part, downloads)
        found[part.name] = tarball
    return found


def download(part: Component, downloads: Path) -> Path:
    """Fetch and open a package without installing it, which needs no root."""
    opened = downloads / part.package
    if not opened.exists():
        partial = downloads / f"{part.package}.partial"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        try:
            process.run(["apt-get", "download", part.package], folder=partial).check()
        except FocusError as error:
            raise FocusError(
                f"{error}\nRun `sudo apt-get update`, or name a folder of upstream tarballs."
            ) from error
        process.run(["dpkg-deb", "-x", *partial.glob("*.deb"), partial]).check()
        partial.rename(opened)
    tarball = part.tarball_in(opened / "usr" / "src" / part.folder)
    if tarball is None:
        raise FocusError(f"{part.package} holds no tarball. Name a folder of upstream tarballs.")
    return tarball


def unpack(tarballs: Mapping[str, Path], trees: Path) -> None:
    """Leave each component's tree, ready to build, in `trees`/NAME."""
    for name, tarball in tarballs.items():
        (trees / name).mkdir()
        process.run(["tar", "-xf", tarball, "--strip-components=1", "-C", trees / name]).check()
    if "dfsg" in tarballs["gcc"].name:
        # Debian takes the manuals out, and ships this patch to build without them.
        patch = tarballs["gcc"].parent / "debian" / "patches" / "gcc-gfdl-build.diff"
        process.run(["patch", "--batch", "-p2", "-i", patch], folder=trees / "gcc").check()
    for mend in MENDS:
        apply(mend, trees / "gcc")


def apply(mend: Mend, tree: Path) -> None:
    path = tree / mend.file
    text, count = re.subn(mend.pattern, mend.replacement, path.read_text() if path.exists() else "")
    if count == 0:
        raise FocusError(f"This GCC's {mend.file} is not one that focus can mend. Use GCC 12.")
    path.write_text(text)
