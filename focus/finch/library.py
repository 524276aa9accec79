"""Builds libfinch, which a compiler links with."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from focus import process
from focus.finch.files import write_file
from focus.folders import scratch
from focus.frontend.platform import HOST
from focus.frontend.zig import ZIG

SOURCES = Path(__file__).with_name("libfinch")
_HEADER = "finch_interface.h"
_FLAGS = (
    *("-std=c11", "-O2", "-fPIC"),
    "-ffp-contract=off",  # A fused multiply-add would round otherwise than Python does.
    "-fno-math-errno",  # So that sqrt is an instruction, and the user needs no -lm.
)


@dataclass(frozen=True)
class Library:
    header: Path
    archive: Path


def build_libfinch(out: str | os.PathLike[str], compiler: str | None = None) -> Library:
    """Write `include/finch_interface.h` and `lib/libfinch.a` in the folder `out`."""
    library = Library(Path(out, "include", _HEADER), Path(out, "lib", "libfinch.a"))
    # For an old glibc, so that it links on any system.
    command = shlex.split(compiler or "") or [ZIG, "cc", "-target", f"{HOST.triple}.2.17", "-g0"]
    with scratch() as folder:
        caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(folder))
        objects = {source: folder / f"{source.stem}.o" for source in sorted(SOURCES.glob("*.c"))}
        for source, built in objects.items():
            words: process.Command = [*command, *_FLAGS, "-c", source, "-o", built]
            process.run(words, environment=os.environ | caches).check()
        archive = folder / library.archive.name
        process.run([ZIG, "ar", "rcsD", archive, *objects.values()]).check()
        write_file(library.archive, archive.read_bytes())
    write_file(library.header, (SOURCES / _HEADER).read_bytes())
    return library
