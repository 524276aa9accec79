"""Makes a C program faster or smaller than -O3 or -Oz does, in a handful of tries."""

import sys
from types import ModuleType

lazy from focus.aestimo.study import aestimo
lazy from focus.api import (
    compare,
    describe,
    export,
    job_script,
    loops,
    report,
    run,
    search,
    steps,
    train,
)
lazy from focus.enumeration.exploring import enumerate_space
lazy from focus.errors import FocusError
lazy from focus.finch.analyzer import analyze
lazy from focus.finch.checks import preflight
lazy from focus.finch.harness import evolve
lazy from focus.finch.library import build_libfinch
lazy from focus.result import Interrupted
lazy from focus.store.commands import (
    export_store,
    import_store,
    list_store,
    merge_store,
    prune_store,
    read_store,
)

__all__ = [
    "FocusError",
    "Interrupted",
    "aestimo",
    "analyze",
    "build_libfinch",
    "compare",
    "describe",
    "enumerate_space",
    "evolve",
    "export",
    "export_store",
    "import_store",
    "job_script",
    "list_store",
    "loops",
    "merge_store",
    "preflight",
    "prune_store",
    "read_store",
    "report",
    "run",
    "search",
    "steps",
    "train",
]


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        """Importing the subpackage `focus.search`, say, must not hide the function of that name."""
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
