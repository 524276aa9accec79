"""Commands with placeholders. No shell reads them, so what fills a placeholder stays one word."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from focus.program.walk import is_file, is_folder, list_folder, read_bytes

HERE = "here"
"""The placeholder for the folder that holds the focus.toml."""

_LISTS = frozenset({"args", "flags", "link_flags", "objects"})
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([\w-]+)\}")


def check(words: Sequence[str], needed: Collection[str], optional: Collection[str] = ()) -> None:
    """Raises ValueError, for pydantic to put the key before."""
    known = [*needed, *optional, HERE]
    used = [(name, word) for word in words for name in _PLACEHOLDER.findall(word) if name]
    for name, word in used:
        if name not in known:
            choices = ", ".join(f"{{{each}}}" for each in known)
            raise ValueError(
                f"{{{name}}} is no placeholder here. Use {choices}, or double the braces."
            )
        if name in _LISTS and word != f"{{{name}}}":
            raise ValueError(f"{{{name}}} becomes several words, so it can't be part of {word!r}.")
    for name in needed:
        if name not in dict(used):
            raise ValueError(f"it needs the placeholder {{{name}}}.")


def fill[Part](word: str, values: Mapping[str, Sequence[Part]]) -> list[list[str | Part]]:
    """The words that one becomes, each as the parts to be joined."""
    if (whole := _PLACEHOLDER.fullmatch(word)) and whole[1]:
        return [[value] for value in values[whole[1]]]
    parts: list[str | Part] = []
    end = 0
    for found in _PLACEHOLDER.finditer(word):
        parts += [word[end : found.start()], *(values[found[1]] if found[1] else found[0][0])]
        end = found.end()
    return [[*parts, word[end:]]]


def fill_text(words: Iterable[str], folder: Path, /, **values: Sequence[str]) -> list[str]:
    values[HERE] = [str(folder)]
    return ["".join(parts) for word in words for parts in fill(word, values)]


def anchored(tool: str) -> str:
    """A relative path starts from the focus.toml. A bare name is looked up on PATH."""
    return f"{{{HERE}}}/{tool}" if "/" in tool and not tool.startswith(("/", "{")) else tool


def named_paths(words: Iterable[str], folder: Path) -> Iterator[Path]:
    """What the words name after `{here}/`, whether it exists or not."""
    for word in words:
        for rest in word.split(f"{{{HERE}}}/")[1:]:
            # In `-Wl,-T,{here}/board.ld,--gc-sections` the name ends at a comma.
            whole = folder / rest
            exists = is_file(whole) or is_folder(whole)
            yield whole if exists else folder / rest.partition(",")[0]


def identity(facts: object, paths: Iterable[Path]) -> str:
    """A digest of the facts, of the files, and of the headers in the folders. Not of any place."""
    digest = hashlib.sha256(repr(facts).encode())
    for path in paths:
        for file in list_folder(path).headers if is_folder(path) else [path]:
            digest.update(hashlib.sha256(read_bytes(file)).digest())
    return digest.hexdigest()
