"""Turns a folder of files into inputs, and names inputs for people and for `focus search`."""

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from focus.aestimo.vectors import require_size
from focus.errors import FocusError
from focus.options import Options
from focus.program.records import Input
from focus.program.settings import split_words

_FILE = "{}"
_REPEATED = ("toolchain", "compiler", "cflags", "tolerance", "check")


def spelled_out(options: Options, folder: Path | None) -> Options:
    """With `--args` for each file of `folder`, and `--stdin` for each of a folder that it names."""
    args, stdin = options.settings.args, options.settings.stdin
    if folder is not None:
        if len(args) > 1:
            raise FocusError(f"With --inputs, give --args once at most, with {_FILE} for the file.")
        words = split_words(args[0], "--args") if args else ()
        words += () if any(_FILE in word for word in words) else (_FILE,)
        args = tuple(
            shlex.join(word.replace(_FILE, file) for word in words) for file in _files(folder)
        )
    streams = [file for path in stdin for file in (_files(path) if path.is_dir() else [str(path)])]
    require_size(max(len(args), len(streams)))
    return replace(options, args=args, stdin=streams)


def label(given: Input) -> str:
    originals = {name: path.name for name, path in given.files}
    words = [shlex.quote(originals.get(word, word)) for word in given.args]
    words += ["<", shlex.quote(given.stdin.name)] if given.stdin else []
    return " ".join(words) or "(no arguments)"


def search_command(
    program: Sequence[Path], options: Options, usable: Sequence[int], tuned_on: Sequence[int]
) -> str:
    """Tunes on some inputs, and checks on all that are usable. Both are counted from 0."""
    settings = options.settings

    def pairs() -> Iterator[tuple[str, object]]:
        yield "target", "host"
        repeated = ((name, getattr(options, name)) for name in _REPEATED)
        yield from ((name, value) for name, value in repeated if value not in (None, ""))
        yield from (("ignore", pattern) for pattern in settings.ignore)
        yield from (("parameter", f"{name}={n}") for name, n in options.parameters.items())
        yield from [("timeout", options.timeout)] * (options.timeout != Options.timeout)
        for name, values in (("args", settings.args), ("stdin", settings.stdin)):
            kept = [values[at] for at in usable] if len(values) > 1 else values
            yield from ((name, value) for value in kept)
        # Inputs that focus.toml lists can't be left out, so they keep their numbers.
        listed = usable if settings.args or settings.stdin else range(max(usable) + 1)
        yield from (("held-back", n) for n, at in enumerate(listed, 1) if at not in tuned_on)

    words = (word for name, value in pairs() for word in (f"--{name}", str(value)))
    return shlex.join(["focus", "search", *map(str, program), *words])


def _files(folder: Path) -> list[str]:
    try:
        # A path as scandir joins it never starts with a dash, unless the folder's does.
        with os.scandir(folder) as entries:
            files = [each.path for each in entries if each.is_file() and each.name[0] != "."]
    except OSError as error:
        raise FocusError(f"Can't list the folder of inputs {folder}: {error.strerror}.") from error
    if not files:
        raise FocusError(f"There are no files in {folder}. Name a folder with one for each input.")
    return sorted(files)
