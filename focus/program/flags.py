"""Sorts a user's compiler flags into those for compiling, those for linking, and the level."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from focus.errors import FocusError

_HEADER_FOLDER = ("-I", "-isystem", "-iquote", "-idirafter")
_FORCED_HEADER = ("-include", "-imacros")
_LINK_PATH = ("-L", "-T")
_JOINED = ("-I", "-L", "-D", "-U", "-l")
"""Options that are written as one word with their value."""
_APART = ("-isystem", "-iquote", "-idirafter", *_FORCED_HEADER, "-T", "-MF", "-MT", "-MQ", "-o")
_ONLY_APART = (
    *("-x", "-u", "-z", "-e", "-MJ", "-mllvm", "--param", "-target", "-isysroot", "--sysroot"),
    *("-Xlinker", "-Xclang", "-Xassembler", "-Xpreprocessor"),
)
_OUTPUT = ("-o", "-c", "-S", "-E", "-M", "-MM", "-MD", "-MMD", "-MP", "-MF", "-MT", "-MQ", "-MJ")
"""These say what the compiler writes and where, which is for focus to choose."""
_LINK = re.compile(
    r"-(l|Wl,.*|Xlinker|u|z|e|s|static.*|rdynamic|(no-)?pie|fuse-ld=.*"
    r"|nostdlib|nostartfiles|nodefaultlibs)"
)
_BOTH = re.compile(
    r"-(pthread|fopenmp.*|fsanitize=.*|m(?!llvm).*|-?(specs|sysroot|target)\b.*|B.+)"
)
_LTO = re.compile(r"-flto(=.*)?|-fno-lto")
LEVEL = re.compile(r"-O([0-9]*|s|z|g|fast)")
_LINKED_FILE = re.compile(r".*\.(o|obj|a|s|S|ld|so(\.\d+)*)")
_C89 = re.compile(r"-ansi|--?std=((c|gnu)(89|90)|iso9899:199(0|409))")


@dataclass(frozen=True)
class Flags:
    compile: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    level: str | None = None

    def then(self, later: Flags) -> Flags:
        """These flags followed by others, which win where the two disagree."""
        return Flags(
            self.compile + later.compile, self.link + later.link, later.level or self.level
        )

    @property
    def for_linking(self) -> tuple[str, ...]:
        """Those of a link command. Its options for code matter to link-time optimisation."""
        code = (flag for flag in self.compile if flag.startswith("-f") and flag not in self.link)
        return (*code, *self.link)

    @property
    def is_c89(self) -> bool:
        standards = [flag for flag in self.compile if flag.startswith(("-std", "--std", "-ansi"))]
        return any(map(_C89.fullmatch, standards[-1:]))


def sort_flags(words: Sequence[str], folder: Path) -> Flags:
    """Relative paths are taken from `folder` and made absolute."""
    compiling: list[str] = []
    linking: list[str] = []
    level, lto = None, False
    for option, value in options(words):
        if option in _OUTPUT:
            continue
        if LEVEL.fullmatch(option):
            level = option
        elif _LTO.fullmatch(option):
            lto = option != "-fno-lto"
        elif not option.startswith("-"):
            linking.append(_linked_file(option, folder))
        elif option in _HEADER_FOLDER:
            compiling += spell(option, str((folder / value).resolve()))
        elif option in _FORCED_HEADER:
            # A header that is not in the folder is left for the compiler to find on its path.
            header = (folder / value).resolve()
            compiling += spell(option, str(header) if header.is_file() else value)
        elif option in _LINK_PATH:
            linking += spell(option, str((folder / value).resolve()))
        elif _LINK.fullmatch(option):
            linking += spell(option, value)
        else:
            compiling += spell(option, value)
            if _BOTH.fullmatch(option):
                linking += spell(option, value)
    if level and lto:
        level += " -flto"
    return Flags(tuple(compiling), tuple(linking), level)


def preprocessor_flags(flags: Sequence[str]) -> list[str]:
    """Those that every C compiler knows."""
    known = ("-D", "-U", *_HEADER_FOLDER, *_FORCED_HEADER)
    return [word for pair in options(flags) if pair[0] in known for word in spell(*pair)]


def option_name(flag: str) -> str:
    """What a `-f` flag sets: `common` for `-fno-common`. Empty for any other flag."""
    return flag[2:].removeprefix("no-").partition("=")[0] if flag.startswith("-f") else ""


def without_paths(flags: Sequence[str]) -> list[str]:
    """The flags, less the names of files and folders."""
    places = (*_HEADER_FOLDER, *_FORCED_HEADER, *_LINK_PATH)
    kept = (pair for pair in options(flags) if pair[0].startswith("-") and pair[0] not in places)
    return [word for pair in kept for word in spell(*pair)]


def linked_files(flags: Sequence[str]) -> list[Path]:
    """The objects, linker scripts and libraries of the user's own that link flags bring in."""
    pairs = list(options(flags))
    folders = [Path(value) for option, value in pairs if option == "-L"]
    files = []
    for option, value in pairs:
        if option == "-l":
            names = [value[1:]] if value.startswith(":") else [f"lib{value}.so", f"lib{value}.a"]
            places = (folder / name for folder in folders for name in names)
            files += [file for file in places if file.is_file()][:1]
        elif option == "-T" or not option.startswith("-"):
            files.append(Path(value or option))
    return [file for file in files if file.is_file()]


def options(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each option with its value, which is empty if it takes none."""
    rest = iter(words)
    for word in rest:
        if word in (*_JOINED, *_APART, *_ONLY_APART):
            if not (value := next(rest, "")):
                raise FocusError(f"The compiler flag {word} needs a value after it.")
            yield word, value
        else:
            option = next((each for each in (*_JOINED, *_APART) if word.startswith(each)), word)
            yield option, word.removeprefix(option)


def spell(option: str, value: str) -> list[str]:
    return [option, value] if value and option not in _JOINED else [option + value]


def _linked_file(word: str, folder: Path) -> str:
    if not _LINKED_FILE.fullmatch(word):
        raise FocusError(
            f"'{word}' is among the compiler flags, but is no flag, object file or library. "
            "Name C files as part of the program, and quote a path that has spaces."
        )
    if not (file := (folder / word).resolve()).is_file():
        raise FocusError(f"The compiler flags name {word}, but there is no file {file}.")
    return str(file)
