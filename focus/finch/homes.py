"""Gives each evaluation a `$FINCH_HOME` of its own, which stands in for the user's."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

_PROTOCOL_FILES = ("config", "evaluate", "notes", "pfun.l", "srate")
_CLIMB = re.compile(r"\.\.(?:/+\.\.)*")
_PATTERN = re.compile(r"""(?:\.\.|FINCH_HOME\}?)"?/([^/\s;&|<>()`"']+)""")


@dataclass(frozen=True)
class Layout:
    """The user's home and the folders above it, as far as the commands reach into them."""

    home: Path
    """From the highest of those folders."""
    links: Mapping[Path, Path]

    @classmethod
    def around(cls, home: Path, commands: str) -> Self:
        climb = max((each.count("..") for each in _CLIMB.findall(commands)), default=0)
        home = home.resolve()
        folders = [home, *home.parents[:climb]]
        own = {*folders, *(home / name for name in _PROTOCOL_FILES)}
        patterns = {*_PATTERN.findall(commands)}

        def is_named(name: str) -> bool:
            return f"/{name}" in commands or any(fnmatchcase(name, each) for each in patterns)

        links = {
            entry.relative_to(folders[-1]): entry
            for folder in folders
            if os.access(folder, os.R_OK)
            for entry in folder.iterdir()
            if entry not in own and is_named(entry.name)
        }
        return cls(home.relative_to(folders[-1]), links)

    def make(self, top: Path) -> Path:
        """A new home in the empty folder `top`."""
        (top / self.home / "evaluate").mkdir(parents=True)
        for link, entry in self.links.items():
            (top / link).symlink_to(entry)
        return top / self.home
