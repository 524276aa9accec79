"""Makes a C program faster or smaller than -O3 or -Oz does, in a handful of tries."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from focus.aestimo.study import aestimo as aestimo
    from focus.api import *  # noqa: F403
    from focus.enumeration.exploring import enumerate_space as enumerate_space
    from focus.finch.analyzer import analyze as analyze
    from focus.finch.checks import preflight as preflight
    from focus.finch.harness import evolve as evolve
    from focus.finch.library import build_libfinch as build_libfinch
    from focus.store.commands import export_store as export_store
    from focus.store.commands import import_store as import_store
    from focus.store.commands import list_store as list_store
    from focus.store.commands import merge_store as merge_store
    from focus.store.commands import prune_store as prune_store
    from focus.store.commands import read_store as read_store

_HOMES = {
    **dict.fromkeys(("search", "compare", "train", "run", "describe", "steps", "loops"), "api"),
    **dict.fromkeys(("export", "report", "job_script"), "api"),
    **dict.fromkeys(("list_store", "read_store", "export_store"), "store.commands"),
    **dict.fromkeys(("import_store", "merge_store", "prune_store"), "store.commands"),
    "aestimo": "aestimo.study",
    "analyze": "finch.analyzer",
    "build_libfinch": "finch.library",
    "enumerate_space": "enumeration.exploring",
    "evolve": "finch.harness",
    "preflight": "finch.checks",
    "FocusError": "errors",
    "Interrupted": "result",
}

if not TYPE_CHECKING:  # Type checkers can't follow it, and go by the imports above.
    __all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that `focus --help` is quick."""
    if name in _HOMES:
        return getattr(import_module(f"focus.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'focus' has no attribute {name!r}")


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        """Importing the subpackage `focus.search`, say, must not hide the function of that name."""
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
