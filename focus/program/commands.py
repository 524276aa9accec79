"""One command of a user's build: what it reads, what it writes, and its flags."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from focus.errors import FocusError
from focus.program.flags import Flags, options, sort_flags, spell
from focus.program.recording import is_compiler

_LAUNCHERS = frozenset({"ccache", "sccache", "distcc", "icecc"})
_NO_CODE = frozenset({"-E", "-S", "-M", "-MM", "-fsyntax-only", "-###"})
_NO_EXECUTABLE = frozenset({"-c", "-shared", "-r"})
_UNWANTED = re.compile(
    r"-(Werror.*|pedantic-errors|g(\d|gdb\d?|dwarf.*|split-dwarf)?|s|fuse-ld=.*|save-temps.*"
    r"|Wp,-M.*|Wl,(-s|--strip-all))"
)
"""These leave the code as it is, but would fail a build, write files or hide the profile."""
_LINKER_REPORT = re.compile(r",--?(Map|dependency-file)[=,][^,]+")
_LINKER_PATH = re.compile(r"(-[TL]|--?[\w-]+=|)([^-].*)")
_PATH_AFTER = re.compile(r"(-B|--?specs=|--sysroot=|-fprofile-[\w-]*use=|-fplugin=)(.+)")


@dataclass(frozen=True)
class Command:
    folder: Path
    """Where it ran."""
    words: tuple[str, ...]
    """With no response files."""

    @classmethod
    def of(cls, folder: Path, words: Sequence[str]) -> Command:
        """The command that is left once launchers such as ccache have passed it on."""
        words = tuple(words)
        while len(words) > 1:
            name = Path(words[0]).name
            if name == "focus" and words[1] == "cc":
                words = words[2:] if words[2:] and is_compiler(words[2]) else words[1:]
            elif name in _LAUNCHERS:
                words = words[1:]
            else:
                return cls(folder, words)
        raise FocusError(f"{' '.join(words)!r} is not a compiler with its arguments.")

    @property
    def compiler(self) -> str:
        name = self.words[0]
        if "/" not in name:
            return name
        path = self.folder / name
        # ccache's folder of links stands in for the compilers on the PATH.
        return path.name if path.resolve().name in _LAUNCHERS else str(path)

    @cached_property
    def options(self) -> list[tuple[str, str]]:
        return list(options(self.words[1:]))

    @cached_property
    def inputs(self) -> list[Path]:
        return [self.path(word) for word, _ in self.options if not word.startswith("-")]

    @property
    def sources(self) -> list[Path]:
        return [path for path in self.inputs if path.suffix == ".c"]

    @property
    def makes_code(self) -> bool:
        return bool(self.inputs) and not self._has(_NO_CODE)

    @property
    def compiles_only(self) -> bool:
        return self._has(frozenset({"-c"}))

    @property
    def links(self) -> bool:
        """Whether it makes an executable."""
        return self.makes_code and not self._has(_NO_EXECUTABLE)

    @property
    def objects(self) -> dict[Path, Path]:
        """The source of each object that it makes from C."""
        if not (self.makes_code and self.compiles_only):
            return {}
        return {self.output(f"{source.stem}.o"): source for source in self.sources}

    def output(self, default: str = "a.out") -> Path:
        return self.path(dict(self.options).get("-o", default))

    def path(self, name: str) -> Path:
        """A linked file keeps its place, since the compiler looks for headers beside the link."""
        path = self.folder / name
        return path.parent.resolve() / path.name

    def flags(self) -> Flags:
        """All but its C files, in a form that works from any folder and writes to none."""
        return sort_flags(list(self._portable()), self.folder)

    def without(self, files: Sequence[Path]) -> Command:
        kept = (
            spell(word, value)
            for word, value in self.options
            if word.startswith("-") or self.path(word) not in files
        )
        return replace(self, words=(self.words[0], *(word for pair in kept for word in pair)))

    def _has(self, wanted: frozenset[str]) -> bool:
        return any(option in wanted for option, _ in self.options)

    def _portable(self) -> Iterator[str]:
        for option, value in self.options:
            if _UNWANTED.fullmatch(option) or (option[0] != "-" and option.endswith(".c")):
                continue
            if option.startswith("-Wl,"):
                if pieces := _LINKER_REPORT.sub("", option).split(",")[1:]:
                    yield ",".join(["-Wl", *(self._placed(_LINKER_PATH, each) for each in pieces)])
            elif option == "-Xlinker":
                if not _LINKER_REPORT.fullmatch(f",{value}"):
                    yield from (option, self._placed(_LINKER_PATH, value))
            else:
                yield from spell(self._placed(_PATH_AFTER, option), value)

    def _placed(self, pattern: re.Pattern[str], word: str) -> str:
        """The word, with the file that it names made absolute."""
        if (match := pattern.fullmatch(word)) and (path := self.folder / match[2]).exists():
            # The linker's bare words are as often symbols as files.
            return match[1] + str(path) if match[1] or path.suffix else word
        return word
