"""Searchers propose recipes and hear results. They never build or run."""

from collections.abc import Callable

from focus.search.base import Brief, Searcher
from focus.search.ga import Genetic
from focus.search.random import RandomSearch

SEARCHERS: dict[str, Callable[[Brief], Searcher]] = {
    "random": RandomSearch,
    "ga": Genetic,
}
