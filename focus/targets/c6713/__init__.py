"""The TI TMS320C6713: a simulator of its exposed pipeline and its caches."""

from collections.abc import Mapping

from focus.frontend import platform
from focus.targets.base import Launch, Run
from focus.targets.c6713.parameters import PARAMETERS
from focus.targets.simulation import parameters
lazy from focus.targets.c6713 import machine  # Numba is slow to import.

__all__ = ["C6713", "PARAMETERS"]

_VERSION = 1
"""Raise this with any change that makes the same binary measure differently."""


class C6713:
    name = "c6713"
    unit = "simulated cycles"
    platform = platform.C6713

    def __init__(self, overrides: Mapping[str, int] = frozendict()) -> None:
        self._values = parameters.settle(PARAMETERS, overrides)
        self.identity = parameters.identity(self.name, _VERSION, self._values)

    def run(self, launch: Launch) -> Run:
        return machine.run(launch, self._values)
