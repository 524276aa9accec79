"""The benchmark specification: `newbench { $name = "text"; phase = "command", "command"; }`."""

import hashlib
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from focus.finch.files import read_text
from focus.finch.variables import LONGEST_COMMAND, TooLong, expand, names_in
from focus.priority.scanner import Scanner
from focus.priority.subsets import Standing
from focus.priority.syntax import NUMBER
from focus.process import MEGABYTE

PHASES = ("setup", "profile", "compile", "link", "run", "check", "clean")
LONGEST_SPEC = 4 * MEGABYTE
"""As written, and again with its variables expanded."""

_STANDING_RANGES = {"difficulty": (0, 100), "age": (1, 1_000_000)}
_NAMING_VARIABLES = ("benchmark", "bench", "name")

_PROGRAM_IN_PWD = re.compile(r'\s*"?\$(?:PWD|\{PWD\})"?/([^\s";]+)')
_BLANK = re.compile(r"(?:\s+|(?://|#)[^\n]*)*+")
_NEWBENCH, _NUMBER = re.compile(r"newbench\b"), re.compile(NUMBER)
_OPEN, _CLOSE, _EQUALS, _COMMA, _SEMICOLON = (re.compile(re.escape(mark)) for mark in "{}=,;")
_KEY = re.compile(rf"\$[A-Za-z_][A-Za-z0-9_]*|(?:{'|'.join((*PHASES, *_STANDING_RANGES))})\b")
_STRING = re.compile(r'"(?P<text>(?:[^"\\\n]|\\.)*+)(?P<closed>")?', re.DOTALL)


@dataclass(frozen=True)
class Benchmark:
    number: int
    commands: Mapping[str, tuple[str, ...]]
    """By phase, in the order in which they run."""
    name: str = field(default="", compare=False)
    standing: Standing = field(default=Standing(), compare=False)

    @property
    def title(self) -> str:
        return f"{self.number} ({self.name})" if self.name else str(self.number)

    @property
    def text(self) -> str:
        return self.text_of(*PHASES)

    def text_of(self, *phases: str) -> str:
        return "\n".join(command for phase in phases for command in self.commands.get(phase, ()))


def read_spec(path: Path) -> tuple[Benchmark, ...]:
    """`$PWD` is the shell's, unless the compiler can be found only from the current folder."""
    benchmarks = parse_spec(read_text(path, LONGEST_SPEC), str(path))
    cleans_pwd = any("PWD" in names_in(each.text_of("clean")) for each in benchmarks)
    if cleans_pwd or not any(map(_compiles_from_here, benchmarks)):
        return benchmarks
    return tuple(map(_anchored, benchmarks))


def _compiles_from_here(benchmark: Benchmark) -> bool:
    found = _PROGRAM_IN_PWD.match(benchmark.text_of("compile"))
    program = Path(os.path.expandvars(found[1])) if found else Path()
    return program.is_file() and program.name not in benchmark.text_of("setup", "profile")


def _anchored(benchmark: Benchmark) -> Benchmark:
    here = f"PWD={shlex.quote(str(Path.cwd()))}; "
    commands = {
        phase: tuple(here * ("PWD" in names_in(command)) + command for command in commands)
        for phase, commands in benchmark.commands.items()
    }
    return replace(benchmark, commands=commands)


def parse_spec(text: str, origin: str) -> tuple[Benchmark, ...]:
    return _Parser(Scanner(text, origin, _BLANK)).benchmarks()


def spec_text(benchmarks: Sequence[Benchmark], standings: Sequence[Standing]) -> str:
    """A specification of the same benchmarks that holds the state of subset selection too."""
    lines = []
    for benchmark, standing in zip(benchmarks, standings, strict=True):
        lines += ["newbench {", f"    $benchmark = {_quoted(benchmark.name)};"]
        for phase, commands in benchmark.commands.items():
            lines.append(f"    {phase} = {', '.join(map(_quoted, commands))};")
        lines += [f"    difficulty = {standing.difficulty};", f"    age = {standing.age};", "}"]
    return "\n".join(lines) + "\n"


def digest(benchmarks: Sequence[Benchmark]) -> str:
    return hashlib.sha256(ascii([each.commands for each in benchmarks]).encode()).hexdigest()


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


class _Parser:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._room = LONGEST_SPEC
        self._variables: dict[str, str] = {}
        self._undefined: dict[str, int] = {}
        """Where each name was first used with no value, in this benchmark."""

    def benchmarks(self) -> tuple[Benchmark, ...]:
        found = [self._benchmark(0)]
        while not self._scanner.at_end:
            found.append(self._benchmark(len(found)))
        return tuple(found)

    def _benchmark(self, number: int) -> Benchmark:
        scanner = self._scanner
        start = scanner.expect(_NEWBENCH, "newbench").start()
        scanner.expect(_OPEN, "'{'")
        self._variables, self._undefined = {}, {}
        phases, standing = dict[str, tuple[str, ...]](), Standing()
        while not scanner.accept(_CLOSE):
            key = scanner.expect(_KEY, f"a $variable, a phase ({', '.join(PHASES)}) or '}}'")
            scanner.expect(_EQUALS, f"'=' after {key[0]}")
            if key[0] in phases:
                cause = f"{key[0]} is given twice. List its commands once, with commas between"
                raise scanner.error(cause, key.start())
            if key[0] in PHASES:
                phases[key[0]] = self._commands()
            elif key[0] == "difficulty":
                standing = replace(standing, difficulty=self._number(key[0]))
            elif key[0] == "age":
                standing = replace(standing, age=int(self._number(key[0])))
            else:
                self._define(key[0].removeprefix("$"))
            scanner.expect(_SEMICOLON, "';'")
        scanner.accept(_SEMICOLON)
        if not any(phases.values()):
            raise scanner.error("this benchmark has no command", start)
        name = next(filter(None, map(self._variables.get, _NAMING_VARIABLES)), "")
        commands = {phase: phases[phase] for phase in PHASES if phases.get(phase)}
        return Benchmark(number, commands, Path(name).name, standing)

    def _define(self, name: str) -> None:
        if name in self._undefined and name not in self._variables and name not in os.environ:
            raise self._scanner.error(f"${name} is used before it is set", self._undefined[name])
        self._variables[name] = self._string()

    def _commands(self) -> tuple[str, ...]:
        commands = [self._string()]
        while self._scanner.accept(_COMMA):
            commands.append(self._string())
        return tuple(command for command in commands if command.strip())

    def _string(self) -> str:
        found = self._scanner.expect(_STRING, "text in double quotes")
        start = found.start()
        if not found["closed"]:
            raise self._scanner.error("this quote is not closed on its line", start)
        if "\0" in found[0]:
            raise self._scanner.error("a command can't hold a NUL", start + found[0].index("\0"))
        text = re.sub(r'\\(["\\])|\\\n', r"\1", found["text"])
        for name in names_in(text):
            if name not in self._variables:
                self._undefined.setdefault(name, start)
        try:
            text = expand(text, self._variables)
        except TooLong:
            cause = f"this text expands to more than {LONGEST_COMMAND:,} characters"
            raise self._scanner.error(cause, start) from None
        self._room -= len(text)
        if self._room < 0:
            cause = f"the specification expands to more than {LONGEST_SPEC // MEGABYTE} MB"
            raise self._scanner.error(cause, start)
        return text

    def _number(self, key: str) -> float:
        found, (least, most) = self._scanner.expect(_NUMBER, "a number"), _STANDING_RANGES[key]
        if not least <= float(found[0]) <= most:
            raise self._scanner.error(f"{key} must be from {least} to {most}", found.start())
        return float(found[0])
