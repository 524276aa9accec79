"""Works out how C reads on a described target, for focus's own parser."""

import os
from dataclasses import replace

from focus import process
from focus.described import template
from focus.described.built_in import PLATFORMS
from focus.described.tables import Machine, TargetTable
from focus.frontend.platform import Platform
from focus.frontend.zig import CLANG
from focus.program.walk import is_folder
from focus.toolchains.plan import ENVIRONMENT

_REMEDY = (
    f"Give one of {', '.join(PLATFORMS)}, or the triple of a processor that clang knows and whose "
    "types have the same sizes, such as arm-none-eabi."
)


def platform_of(machine: Machine, table: TargetTable, compiler: str | None) -> Platform:
    headers = tuple(str(machine.folder / name) for name in table.headers)
    for folder in headers:
        if not is_folder(machine.folder / folder):
            raise machine.fault("target.headers", f"there is no folder {folder}.")
    flags = tuple(template.fill_text(table.parse_flags, machine.folder))
    if known := PLATFORMS.get(table.platform or ""):
        return replace(
            known,
            cpu_flags=known.cpu_flags + flags,
            system_folders=headers + known.system_folders,
        )
    if compiler is None:
        raise machine.fault("toolchain.compiler", f"name the compiler for {table.name}.")
    triple = table.platform or _triple(compiler)
    if triple is None:
        raise machine.fault(
            "target.platform", f"it is missing, and {compiler} won't say. {_REMEDY}"
        )
    reading = [*CLANG, f"--target={triple}", "-E", "-x", "c", "-"]
    if process.run(reading).status:
        raise machine.fault("target.platform", f"clang doesn't know {triple}. {_REMEDY}")
    if flags and (tried := process.run([*reading, *flags])).status:
        raise machine.fault("target.parse_flags", f"clang refuses them:\n{tried.messages}")
    return Platform(table.name, triple, flags, (), headers or _search_path(machine, compiler))


def _triple(compiler: str) -> str | None:
    """What the compiler builds for, if it answers as GCC and clang do."""
    answer = process.run([compiler, "-dumpmachine"])
    words = answer.stdout.decode(errors="replace").split()
    return words[0] if answer.status == 0 and len(words) == 1 else None


def _search_path(machine: Machine, compiler: str) -> tuple[str, ...]:
    """The folders of the compiler's own headers, if it lists them as GCC and clang do."""
    flags = template.fill_text(machine.toolchain.flags, machine.folder)
    environment = {"PATH": os.environ.get("PATH", os.defpath), **ENVIRONMENT}
    said = process.run([compiler, *flags, "-E", "-v", "-x", "c", "-"], environment=environment)
    listed = os.fsdecode(said.stderr).partition("<...> search starts here:")[2]
    lines = listed.partition("End of search list.")[0].strip().splitlines()
    return tuple(os.path.normpath(line.strip()) for line in lines)
