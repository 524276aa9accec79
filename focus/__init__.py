"""Makes a C program faster or smaller than -O3 or -Oz does, in a handful of tries."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from focus.errors import FocusError

if TYPE_CHECKING:
    from focus.api import compare, describe, export, loops, report, run, search, steps, train
    from focus.enumeration.exploring import enumerate_space
    from focus.result import Interrupted

_HOMES = ("focus.api", "focus.enumeration.exploring")
"""The modules that define the names below, the most used first."""

__all__ = [
    "FocusError",
    "Interrupted",
    "compare",
    "describe",
    "enumerate_space",
    "export",
    "loops",
    "report",
    "run",
    "search",
    "steps",
    "train",
]


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that `focus --help` is quick."""
    for home in map(import_module, _HOMES if name in __all__ else ()):
        if hasattr(home, name):
            return getattr(home, name)
    raise AttributeError(f"module 'focus' has no attribute {name!r}")


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        """Importing the subpackage `focus.search`, say, must not hide the function of that name."""
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
