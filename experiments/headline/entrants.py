"""The rows of the tables: focus's models, its rivals, the controls and the ablations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from rival import OpenTuner

from focus.models import MODELS
from focus.models.auto import Auto
from focus.models.auto.belief import Prior
from focus.models.base import Evidence
from focus.models.encoding import Encoding
from focus.recipe import Recipe
from focus.rewrites.catalogue import parse
from focus.search.base import Brief, Searcher
from focus.search.random import RandomSearch

type Start = Callable[[Evidence, Random], Searcher]


@dataclass(frozen=True)
class Entrant:
    start: Start
    budgets: Sequence[int]
    """One search for each, with the seeds 0, 1 and so on."""
    looks_up: bool = True
    """If not, it learns from all other programs alike."""
    timed: bool = False
    """Its time is compared, so it recalls nothing from the store."""


def drawing_from(model: str) -> Start:
    return lambda evidence, rng: RandomSearch(Brief(evidence.space, MODELS[model](evidence), rng))


def opentuner(evidence: Evidence, rng: Random) -> Searcher:
    return OpenTuner(Brief(evidence.space, MODELS["none"](evidence), rng))


def opentuner_on_flags(evidence: Evidence, rng: Random) -> Searcher:
    flags = tuple(step for step in evidence.space.steps if evidence.steps[step].kind == "flag")
    return opentuner(replace(evidence, space=replace(evidence.space, steps=flags)), rng)


def auto_ruling_out(steps: Callable[[Evidence], frozenset[str]]) -> Start:
    auto = drawing_from("auto")
    return lambda evidence, rng: auto(replace(evidence, dormant=steps(evidence)), rng)


def rewrites(evidence: Evidence) -> frozenset[str]:
    return frozenset(filter(parse, evidence.space.steps))


class Listed:
    """Proposes the given recipes, whatever comes of them."""

    def __init__(self, recipes: list[Recipe]) -> None:
        self._left = recipes

    def ask(self) -> list[Recipe]:
        asked, self._left = self._left, []
        return asked

    def tell(self, recipe: Recipe, cost: float | None) -> None:
        pass


def single_recipe(evidence: Evidence, rng: Random) -> Searcher:
    """The one winner of another program that the surrogates of all the others like best."""
    winners = [max(record.gains, key=record.gains.__getitem__) for record in evidence.records]
    encoding = Encoding(evidence.space.steps, evidence.steps)
    expected = Prior(evidence.records, encoding).at(encoding.rows(winners)).mean
    return Listed([winners[int(np.argmax(expected))]])


SHORT, LONG = (5, 5, 5), (50, 50, 50)
AUTO, RIVAL, RIVAL_ON_FLAGS, RANDOM = "auto", "OpenTuner", "OpenTuner on flags", "Random"
SINGLE, NO_REWRITES = "Best single recipe", "auto, no rewrites"
DORMANT_KEPT, NO_TRAINING = ABLATIONS = "auto, dormant steps kept", "auto, no training"

ENTRANTS = {
    AUTO: Entrant(drawing_from("auto"), LONG, timed=True),
    RIVAL: Entrant(opentuner, (100, 50, 50), timed=True),
    RIVAL_ON_FLAGS: Entrant(opentuner_on_flags, LONG, timed=True),
    RANDOM: Entrant(drawing_from("none"), LONG),
    "IID": Entrant(drawing_from("iid"), SHORT),
    "Markov": Entrant(drawing_from("markov"), SHORT),
    "auto, all programs": Entrant(drawing_from("auto"), SHORT, looks_up=False),
    SINGLE: Entrant(single_recipe, (1,), looks_up=False),
    DORMANT_KEPT: Entrant(auto_ruling_out(lambda _: frozenset()), SHORT),
    NO_TRAINING: Entrant(
        lambda evidence, rng: RandomSearch(
            Brief(evidence.space, Auto(replace(evidence, records=(), examples=())), rng)
        ),
        SHORT,
    ),
    NO_REWRITES: Entrant(auto_ruling_out(rewrites), LONG),
}
