"""The command and the flags that build a binary for the C6713 simulator."""

import hashlib
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from focus import process
from focus.errors import FocusError
from focus.folders import cached
from focus.toolchains.tic6x.build import ENTRY, TRIPLE, installed

# Once a block has more memory accesses than this parameter, GCC lets a load share a packet with the
# store before it, and the load gets the old value. Its default is 32.
COMPILE_FLAGS = ("-march=c67x", "--param=max-pending-list-length=10000")
_RUNTIME = Path(__file__).with_name("runtime.c")
_SCRIPT = Path(__file__).with_name("simulator.ld")
_OBJECT = "focus-runtime.o"
_YIELDING = "--weaken-symbol=signal"
"""DSP programs often name an array so, and newlib's `printf` pulls in the function by `abort`."""


@dataclass(frozen=True)
class Compiler:
    """Build with `[command, *compile_flags, SOURCES..., *link_flags, "-o", BINARY]`."""

    command: Path
    compile_flags: tuple[str, ...]
    link_flags: tuple[str, ...]
    """These name libraries, so they go after the sources or objects."""
    identity: str
    """Changes whenever the installer or the runtime does."""

    def tool(self, name: str) -> Path:
        """One of binutils, such as `objdump`."""
        return self.command.with_name(f"{TRIPLE}-{name}")


def compiler() -> Compiler:
    home = installed()
    if home is None:
        raise FocusError(
            "The C6713's compiler is not installed. Run `focus toolchain install c6713`."
        )
    parts = _RUNTIME.read_bytes() + _SCRIPT.read_bytes() + _YIELDING.encode()
    digest = hashlib.sha256(parts).hexdigest()
    identity = f"{ENTRY}-runtime-{digest[:12]}"
    gcc = Compiler(home / "bin" / f"{TRIPLE}-gcc", COMPILE_FLAGS, (), identity)

    def build_runtime(folder: Path) -> None:
        shutil.copy(_SCRIPT, folder)
        flags = (*COMPILE_FLAGS, "-O2", "-ffunction-sections")
        process.run([gcc.command, *flags, "-c", _RUNTIME, "-o", folder / _OBJECT]).check()
        found = process.run([gcc.command, *COMPILE_FLAGS, "-print-file-name=libc.a"]).check()
        library = os.fsdecode(found.stdout).strip()
        process.run([gcc.tool("objcopy"), _YIELDING, library, folder / "libc.a"]).check()

    runtime = cached(identity, build_runtime)
    link_flags = (
        "-nostartfiles",
        f"-T{runtime / _SCRIPT.name}",
        "-Wl,--gc-sections",
        str(runtime / _OBJECT),
        f"-L{runtime}",
        "-lm",
    )
    return replace(gcc, link_flags=link_flags)
