"""Searchers propose recipes and hear results. They never build or run."""

from collections.abc import Callable
from functools import partial

from focus.search.anneal import Annealing
from focus.search.base import Brief, Searcher
from focus.search.ga import Genetic
from focus.search.ga50 import Ga50
from focus.search.gp import EVOLVED, GeneticProgramming
from focus.search.greedy import Greedy, WideGreedy
from focus.search.hill import ImpatientDescent, RandomDescent, SteepestDescent
from focus.search.inliner import AdaptiveInliner
from focus.search.leaf import LeafGenetic, LeafRandom
from focus.search.pattern import PatternSearch
from focus.search.random import RandomSearch

SEQUENCE_SEARCHERS: dict[str, Callable[[Brief], Searcher]] = {
    "random": RandomSearch,
    "ga": Genetic,
    "ga-50": Ga50,
    "hill": ImpatientDescent,
    "hill-random": RandomDescent,
    "hill-steepest": SteepestDescent,
    "anneal": Annealing,
    "greedy": Greedy,
    "greedy-wide": WideGreedy,
    "pattern": PatternSearch,
    "leaf-random": LeafRandom,
    "leaf-ga": LeafGenetic,
}
"""These make recipes of a space's steps, from any model. The others write priority functions."""

SEARCHERS: dict[str, Callable[[Brief], Searcher]] = {
    **SEQUENCE_SEARCHERS,
    **{name: partial(GeneticProgramming, sizes=sizes) for name, sizes in EVOLVED.items()},
    "inliner": AdaptiveInliner,
}
