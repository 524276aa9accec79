"""The `au1500` target."""

from collections.abc import Mapping

from focus.frontend.platform import AU1500
from focus.targets.au1500.timing import MODEL_VERSION, PARAMETERS
from focus.targets.base import Launch, Run
from focus.targets.simulation.parameters import identity, settle
lazy from focus.targets.au1500 import machine  # It imports Numba, which is slow.


class Au1500:
    name = "au1500"
    unit = "simulated cycles"
    platform = AU1500

    def __init__(self, overrides: Mapping[str, int] = frozendict()) -> None:
        self.timing = settle(PARAMETERS, overrides)
        self.identity = identity(self.name, MODEL_VERSION, self.timing)

    def run(self, launch: Launch) -> Run:
        return machine.run(launch, self.timing)
