"""The real OpenTuner as a searcher, so that it has focus's space, evaluator and counting rules."""

import logging
import random
import warnings

import numpy as np

from focus.recipe import Recipe
from focus.search.base import Brief

_ASKS_BEFORE_GIVING_UP = 200


class OpenTuner:
    """Its default ensemble of techniques, with one parameter for each place in a recipe."""

    def __init__(self, brief: Brief) -> None:
        import opentuner
        from opentuner.api import TuningRunManager
        from opentuner.measurement.interface import DefaultMeasurementInterface
        from opentuner.search.manipulator import ConfigurationManipulator, EnumParameter

        warnings.filterwarnings("ignore", module="opentuner|sqlalchemy")
        logging.getLogger("opentuner").setLevel(logging.ERROR)
        random.seed(brief.rng.random())  # It draws from the global generators.
        np.random.seed(brief.rng.getrandbits(32))
        self._places = [f"step {place}" for place in range(brief.space.length)]
        parameters = [EnumParameter(place, brief.space.steps) for place in self._places]
        # With a parallelism of 1 it hears each result before it picks the next.
        words = ["--database=sqlite://", "--parallelism=1", "--no-dups", "--quiet"]
        arguments = opentuner.default_argparser().parse_args(words)
        interface = DefaultMeasurementInterface(
            args=arguments,
            manipulator=ConfigurationManipulator(parameters),
            project_name="focus",
            program_name="headline",
            program_version="1",
        )
        opentuner.tuningrunmain.init_logging = lambda: None  # It would write opentuner.log here.
        self._run = TuningRunManager(interface, arguments)

    def ask(self) -> list[Recipe]:
        for _ in range(_ASKS_BEFORE_GIVING_UP):
            if wanted := self._run.get_next_desired_result():
                self._wanted = wanted
                return [tuple(wanted.configuration.data[place] for place in self._places)]
        return []

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        from opentuner.resultsdb.models import Result

        result = Result(time=cost) if cost else Result(state="ERROR", time=float("inf"))
        self._run.report_result(self._wanted, result)
