"""`focus export`: a recipe as plain flags, or as a fragment for Make or CMake."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from focus.errors import FocusError, choose
from focus.program.commands import Command
from focus.program.settings import split_words
from focus.program.walk import read_bytes
from focus.report import files
from focus.report.changes import CHANGES
from focus.report.fitting import Fitting
from focus.report.recipe_file import SavedRecipe, read_recipe, recipe_path

_MARK = "Tuned by focus:"
_PLAIN_NAME = re.compile(r"[\w./+@~-]+")
_UNINDEXED_ARCHIVES = """
# An archiver of another LLVM version can't index these objects, and LLD needs no index.
set(CMAKE_C_ARCHIVE_CREATE "<CMAKE_AR> qcS <TARGET> <LINK_FLAGS> <OBJECTS>")
set(CMAKE_C_ARCHIVE_APPEND "<CMAKE_AR> qS <TARGET> <LINK_FLAGS> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
"""


@dataclass(frozen=True)
class Export:
    text: str
    diff: bytes
    """The changes to the sources that go with the flags. Often there are none."""
    notes: tuple[str, ...]


def export(
    recipe: Path, format: str = "flags", compiler: str | None = None, out: Path | None = None
) -> Export:
    """`compiler` is the build's. `out` receives the text, and any diff goes beside it."""
    write = choose("format", format, _FORMATS)
    saved = read_recipe(recipe)
    words = split_words(compiler or os.environ.get("CC") or "cc", "the compiler")
    fitting = Fitting(saved, Command.of(Path.cwd(), [*words, "-c"]).compiler)
    if fitting.advice:
        raise FocusError(
            "This recipe has a priority function, which answers the compiler while it runs, so "
            "flags can't hold it. Apply it with `focus cc`, or use the build.sh beside it."
        )
    notes = list(fitting.cautions())
    diff, patch = b"", recipe_path(recipe).with_name(CHANGES)
    if saved.edited:
        diff = read_bytes(patch)
        patch = out.with_name(f"{out.name}.diff") if out else patch
        notes.append(
            f"The recipe also changes {', '.join(saved.edited)}. Apply that first, in the folder "
            f"that those paths start from: patch -p1 < {shlex.quote(str(patch.absolute()))}"
        )
    elif fitting.edits and not saved.sources:
        raise FocusError(
            "These steps change the sources, and the recipe doesn't say which. "
            "Export the --out folder of a search, or apply the recipe with `focus cc`."
        )
    text = write(fitting)
    if out:
        ours = files.is_marked(out, f"# {_MARK}")
        written = {out: os.fsencode(text)} | ({patch: diff} if diff else {})
        for path in written:
            files.require_writable(path, ours=ours)
        for path, content in written.items():
            files.replace(path, content)
    return Export(text, diff, tuple(notes))


def _flags(fitting: Fitting) -> str:
    """Lines that a shell can read, each with what goes after the build's own flags."""
    added, (tuned, _) = fitting.additions, _files(fitting)
    values: dict[str, Sequence[str]] = {"CFLAGS": added.others, "LDFLAGS": added.link}
    if tuned:
        values |= {"HOT_FILES": tuned, "HOT_CFLAGS": added.tuned}
    lines = (f"{name}={shlex.quote(shlex.join(words))}" for name, words in values.items())
    return "\n".join([*_heading(fitting.saved), *lines, ""]).replace("'\"'\"'", "'\\''")


def _make(fitting: Fitting) -> str:
    added, (tuned, namesakes) = fitting.additions, _files(fitting)

    def flags(words: Sequence[str]) -> str:
        return shlex.join(words).replace("$", "$$").replace("#", r"\#")

    def patterns(names: Sequence[str]) -> str:
        return " ".join(f"%/{name}" for name in _plain(names))

    # Makefiles link with CFLAGS too, where clang objects to options for compiling.
    quiet = ("-Qunused-arguments",) * ("-mllvm" in added.others)
    lines = [
        *_heading(fitting.saved),
        "# Include this at the end of the Makefile, and then build everything again.",
        f"override CFLAGS += {flags([*added.others, *quiet])}",
        f"override LDFLAGS += {flags(added.link)}",
    ]
    if tuned:
        source = "$(abspath $<)"
        if namesakes:
            source = f"$(filter-out {patterns(namesakes)},{source})"
        lines += [
            f"FOCUS_HOT_FILES = {patterns(tuned)}",
            f"FOCUS_HOT_CFLAGS = {flags(added.tuned)}",
            f"%.o: override CFLAGS += $(if $(filter $(FOCUS_HOT_FILES),{source}),"
            "$(FOCUS_HOT_CFLAGS))",
        ]
    if version := _version(fitting.saved):
        lines += [
            f"ifneq ($(shell $(CC) {_ask_version(fitting)}),{version})",
            f"$(warning The tuned flags were found with version {version}, and $(CC) is another.)",
            "endif",
        ]
    return "\n".join([*lines, ""])


def _cmake(fitting: Fitting) -> str:
    added, (tuned, namesakes) = fitting.additions, _files(fitting)

    def options(words: Sequence[str]) -> str:
        """As one piece of a command line, so that CMake doesn't merge repeats or split at `;`."""
        return f"[==[ {shlex.join(words)}]==]"

    def pattern(names: Sequence[str]) -> str:
        return f"[==[/({'|'.join(map(re.escape, _plain(names)))})$]==]"

    is_tuned = f"source MATCHES {pattern(tuned)}"
    is_tuned += f" AND NOT source MATCHES {pattern(namesakes)}" if namesakes else ""
    per_file = f"""
      if({is_tuned})
        set(flags {options(added.tuned)})
      endif()"""
    check = ""
    if version := _version(fitting.saved):
        check = f"""
if(NOT CMAKE_C_COMPILER_VERSION VERSION_EQUAL {version})
  message(WARNING "The tuned flags were found with version {version} of the C compiler, "
    "and this is ${{CMAKE_C_COMPILER_ID}} ${{CMAKE_C_COMPILER_VERSION}}.")
endif()"""
    heading = "\n".join(_heading(fitting.saved))
    return f"""\
{heading}
# Include this just after project(), or configure with -DCMAKE_PROJECT_INCLUDE=<this file>.
# It needs CMake 3.19.
include_guard(GLOBAL)
{_UNINDEXED_ARCHIVES if "-fuse-ld=lld" in added.link else ""}
function(focus_tune folder)
  get_property(targets DIRECTORY "${{folder}}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(type TARGET ${{target}} PROPERTY TYPE)
    if(type MATCHES "EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY")
      set_property(TARGET ${{target}} APPEND_STRING PROPERTY LINK_FLAGS
        {options(added.link)})
    endif()
    get_property(sources TARGET ${{target}} PROPERTY SOURCES)
    list(FILTER sources INCLUDE REGEX "[.]c$")
    foreach(source IN LISTS sources)
      get_filename_component(source "${{source}}" ABSOLUTE BASE_DIR "${{folder}}")
      set(flags {options(added.others)}){per_file if tuned else ""}
      get_property(own SOURCE "${{source}}" DIRECTORY "${{folder}}" PROPERTY COMPILE_FLAGS)
      set_property(SOURCE "${{source}}" DIRECTORY "${{folder}}" PROPERTY COMPILE_FLAGS
        "${{own}}${{flags}}")
    endforeach()
  endforeach()
  get_property(below DIRECTORY "${{folder}}" PROPERTY SUBDIRECTORIES)
  foreach(each IN LISTS below)
    focus_tune("${{each}}")
  endforeach()
endfunction()

cmake_language(DEFER CALL focus_tune "${{CMAKE_CURRENT_SOURCE_DIR}}")
{check}
"""


def _files(fitting: Fitting) -> tuple[list[str], list[str]]:
    """The files with flags of their own, and any others whose paths end as one of theirs does."""
    saved, added = fitting.saved, fitting.additions
    if added.tuned == added.others:
        return [], []
    if not saved.tuned:
        raise FocusError("The recipe is for single files, but lists none as `tuned`.")
    endings = tuple(f"/{name}" for name in saved.tuned)
    others = saved.sources.keys() - saved.tuned
    return saved.tuned, sorted(name for name in others if name.endswith(endings))


def _plain(names: Sequence[str]) -> Sequence[str]:
    """A name must not become code in the user's build."""
    for name in names:
        if not _PLAIN_NAME.fullmatch(name):
            raise FocusError(
                f"A fragment can't single out {name!r}, because of the signs in its name. "
                "Rename it, or apply the recipe with `focus cc`."
            )
    return names


def _heading(saved: SavedRecipe) -> list[str]:
    gain = f"{saved.speedup:.3f}x over {saved.level}" if saved.speedup else None
    facts = filter(None, [saved.program, gain, saved.compiler, saved.target])
    lines = [f"{_MARK} {', '.join(facts)}", f"Recipe: {' '.join(saved.steps)}"]
    if saved.edited:
        lines.append(f"These flags go with a patch to {', '.join(saved.edited)}")
    # The full stop keeps a backslash from joining the next line to the comment.
    return [f"# {line}." for line in lines]


def _version(saved: SavedRecipe) -> str | None:
    match = re.search(r"[0-9]+(\.[0-9]+)+", saved.compiler or "")
    return match[0] if match else None


def _ask_version(fitting: Fitting) -> str:
    return "-dumpversion" if fitting.toolchain.name == "llvm" else "-dumpfullversion -dumpversion"


_FORMATS: dict[str, Callable[[Fitting], str]] = {"flags": _flags, "make": _make, "cmake": _cmake}
