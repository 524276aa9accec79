"""Runs one command of a user's build with a recipe applied."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from focus import process
from focus.advice import Consultation
from focus.errors import FocusError
from focus.program.commands import Command
from focus.program.flags import spell
from focus.program.recording import expanded
from focus.program.records import Program, Source
from focus.report.changes import edits_in
from focus.report.fitting import Fitting
from focus.report.recipe_file import SavedRecipe, file_hash, read_recipe, recipe_path, text_hash
from focus.toolchains.base import UNOPTIMISED
from focus.toolchains.channels import converse

_LIMITS = process.Limits(seconds=24 * 3600, memory=1 << 46, output=1 << 40)
"""The user's own build has none."""
_OTHER_CODE = ("-lunknown",)
"""Link flags that tell the rewrites that they don't see the whole program."""


class _Failed(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


def apply(recipe: Path, words: Sequence[str], folder: Path) -> int | None:
    """The exit status, or None if the command is one to pass on as it is."""
    if len(words) < 2:
        return None
    words = expanded(words, folder)
    command = Command.of(folder, words)
    if not command.makes_code or (command.compiles_only and not command.sources):
        return None
    if not recipe.is_absolute() and not recipe_path(recipe).is_file():
        raise FocusError(
            f"There is no recipe {recipe} in {folder}. Builds change folder: give its full path."
        )
    fitting = Fitting(read_recipe(recipe), command.compiler)
    for caution in _cautions(fitting, command):
        _say(caution)
    if not fitting.fits:
        return None
    try:
        with tempfile.TemporaryDirectory() as work:
            _build(fitting, command, words[: len(words) - len(command.words) + 1], Path(work))
    except _Failed as failure:
        return failure.status
    return 0


def _build(fitting: Fitting, command: Command, start: Sequence[str], work: Path) -> None:
    """`start` is the compiler, after any launcher."""
    added, rest = fitting.additions, command.words[1:]
    flags = {
        path: added.tuned if _is_tuned(fitting.saved, path) else added.others
        for path in command.sources
    }
    consult = partial(
        Consultation.of, fitting.advice, str(work / "ask"), len(fitting.saved.sources)
    )
    asking = {
        path: consult() if _is_tuned(fitting.saved, path) else Consultation() for path in flags
    }
    edits = {path: text for path in flags if (text := _edited(fitting, command, path)) is not None}
    if command.compiles_only and len(flags) == 1:
        # With edits too, this gives the warnings and the list of headers of the user's own file.
        _run([*start, *rest, *flags[command.sources[0]]], asking[command.sources[0]])
        if not edits:
            return
    objects = {}
    for at, source in enumerate(flags):
        (place := work / str(at)).mkdir()
        name = next(word for word, _ in command.options if command.path(word) == source)
        objects[source] = place / f"{source.stem}.o"
        if command.compiles_only:
            objects[source] = command.output(objects[source].name)
        given = [name]
        if source in edits:
            quoted = name.replace("\\", "\\\\").replace('"', '\\"')
            (place / source.name).write_bytes(os.fsencode(f'#line 1 "{quoted}"\n') + edits[source])
            given = ["-w", "-iquote", str(source.parent), str(place / source.name)]
        own = command.flags().compile
        words = [*start, *given, *own, *_debug(command), *flags[source], "-c"]
        _run([*words, "-o", objects[source]], asking[source])
    if not command.compiles_only:
        linked = (
            spell(option if option[0] == "-" else str(objects.get(command.path(option), option)), v)
            for option, v in command.options
        )
        _run(
            [*start, *(word for words in linked for word in words), *added.link],
            consult(links=True),
        )


def _debug(command: Command) -> list[str]:
    return [option for option, _ in command.options if option.startswith("-g")]


def _is_tuned(saved: SavedRecipe, source: Path) -> bool:
    return saved.granularity == "program" or saved.name_of(source) in saved.tuned


def _edited(fitting: Fitting, command: Command, path: Path) -> bytes | None:
    """The source's text with the recipe's rewrites and attributes, if it has any."""
    saved = fitting.saved
    name = saved.name_of(path) or ""
    untouched = saved.sources and name not in saved.edited
    if not fitting.edits or untouched or not _is_tuned(saved, path) or not path.is_file():
        return None
    flags = command.flags().compile

    def edit(sources: Sequence[Source], link_flags: tuple[str, ...]) -> bytes | None:
        program = Program(path.stem, "", (*sources,), "", link_flags, hot=(*saved.hot,))
        plan = fitting.toolchain.plan(program, UNOPTIMISED, fitting.steps)
        return edits_in(plan, program).get(path)

    def is_as_found(text: bytes | None) -> bool:
        return text is not None and text_hash(text) == saved.edited.get(name)

    alone = edit([Source(path, flags)], _OTHER_CODE)
    if not saved.sources or is_as_found(alone):
        return alone
    # Some rewrites rest on the other files, whose flags this command doesn't know. So they count
    # only if they give the very text that the search checked.
    root = path.parents[name.count("/")]
    files = [each for each in saved.sources if (root / each).is_file()]
    whole = [Source(root / each, flags, tuned=each in saved.tuned) for each in files]
    for link_flags in ((), _OTHER_CODE):
        if is_as_found(text := edit(whole, link_flags)):
            return text
    _say(f"{os.path.relpath(path)} can't be rewritten as it was in the search. Search again.")
    return alone


def _cautions(fitting: Fitting, command: Command) -> Iterator[str]:
    """Each file's at its own command, and the others at one command, so as not to repeat them."""
    saved = fitting.saved
    names = {name: path for path in command.sources if (name := saved.name_of(path))}
    hashes = {names[name]: saved.sources[name] for name in names if name in saved.sources}
    first = next(iter(saved.tuned), "")
    if first in names:
        root = names[first].parents[first.count("/")]
        hashes |= {root / name: known for name, known in saved.headers.items()}
    if first in names or command.links:
        yield from fitting.cautions()
    for path, known in hashes.items():
        if file_hash(path) != known:
            yield (
                f"{os.path.relpath(path)} has changed since the recipe was found, so its gain and "
                "its results are unchecked. Search again."
            )


def _say(caution: str) -> None:
    print(f"focus: {caution}", file=sys.stderr, flush=True)


def _run(words: process.Command, asking: Consultation) -> None:
    done, _ = converse([*words, *asking.flags], asking.channels, limits=_LIMITS)
    sys.stdout.buffer.write(done.stdout)
    sys.stderr.buffer.write(done.stderr)
    if done.status:
        raise _Failed(done.status if done.status > 0 else 128 - done.status)
