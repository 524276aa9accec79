"""A build as data: a tree of compiler commands, which can be run or written out as a script."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Final

from focus.toolchains.channels import Channel

ENVIRONMENT: Final = {"SOURCE_DATE_EPOCH": "0", "LC_ALL": "C"}
"""Every build's, so that `__DATE__` and `__TIME__` don't make two builds differ."""


@dataclass(frozen=True)
class Output:
    """Stands for the file that the command writes."""


OUTPUT: Final = Output()


@dataclass(frozen=True)
class Generated:
    """Stands for a file that focus writes, such as an edited copy of a source."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Task:
    """One command. A task among its words stands for that task's output."""

    name: str
    """Of the output file, for people to read. It need not be unique."""
    words: tuple[str | Output | Generated | Task, ...]
    channels: tuple[Channel, ...] = ()
    """Over which the command may ask for advice while it runs."""

    @cached_property
    def key(self) -> str:
        """Equal for tasks that do the same."""
        words = [word.key if isinstance(word, Task) else word for word in self.words]
        return hashlib.sha256(repr([*words, *self.channels]).encode()).hexdigest()[:16]

    @property
    def inputs(self) -> Iterator[Generated | Task]:
        return (word for word in self.words if isinstance(word, Generated | Task))

    def command(self, path_of: Callable[[Generated | Task], str]) -> list[str]:
        """The words, with each file at the place that `path_of` gives it."""
        return [
            word if isinstance(word, str) else path_of(self if isinstance(word, Output) else word)
            for word in self.words
        ]
