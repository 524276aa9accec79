"""What a DAG shows of its space: the optimum, how much pruning saves, and the local minima."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from focus.enumeration.dag import Dag
from focus.recipe import Recipe


@dataclass(frozen=True)
class Landscape:
    """Minima and walks are among the recipes of full length. Neighbours differ in one place."""

    recipes: int
    """Of every length, the empty one included."""
    nodes: int
    binaries: int
    optimum: Recipe
    """The shortest of the cheapest."""
    cost: float
    speedup: float
    full_length: int
    optimal: int
    """Recipes of full length that cost as little as the optimum."""
    local_minima: int
    """Recipes with no better neighbour."""
    strict_minima: int
    """Recipes whose neighbours are all worse."""
    distances: tuple[int, ...]
    """How many recipes are 0, 1, 2 ... moves of steepest descent from a local minimum."""
    reach_optimum: int
    """Recipes from which steepest descent ends at the optimum's cost."""

    @property
    def effective_share(self) -> float:
        return self.nodes / self.recipes

    @property
    def mean_distance(self) -> float:
        return sum(moves * count for moves, count in enumerate(self.distances)) / self.full_length


def all_states(dag: Dag, length: int) -> NDArray[np.intp]:
    """The state of every recipe of that length, in the order of `itertools.product`."""
    width = len(dag.steps)
    children = np.array([node.children or (0,) * width for node in dag.nodes])
    reached = np.zeros(1, dtype=np.intp)
    for _ in range(length):
        reached = children[reached].ravel()
    return np.array([node.state for node in dag.nodes], dtype=np.intp)[reached]


def all_costs(dag: Dag, length: int) -> NDArray[np.float64]:
    """As `all_states`, with infinity for what can't be the answer."""
    costs = np.array([np.inf if cost is None else cost for cost in dag.costs], dtype=np.float64)
    return costs[all_states(dag, length)]


def optimum(dag: Dag) -> tuple[Recipe, float]:
    usable = ((cost, state) for state, cost in enumerate(dag.costs) if cost is not None)
    cost, state = min(usable)
    return dag.evaluations[state].recipe, cost


def survey(dag: Dag) -> Landscape:
    width, costs = len(dag.steps), all_costs(dag, dag.length)
    recipe, lowest = optimum(dag)
    downhill, has_equal = _steepest_moves(costs, width, dag.length)
    starts = np.arange(len(costs))
    is_minimum = (downhill == starts) & np.isfinite(costs)
    ends, moves = starts, np.zeros_like(starts)
    while (moving := downhill[ends] != ends).any():
        ends, moves = downhill[ends], moves + moving
    return Landscape(
        recipes=sum(width**length for length in range(dag.length + 1)),
        nodes=len(dag.nodes),
        binaries=len({each.binary for each in dag.evaluations if each.binary}),
        optimum=recipe,
        cost=lowest,
        speedup=dag.baseline / lowest,
        full_length=len(costs),
        optimal=int((costs == lowest).sum()),
        local_minima=int(is_minimum.sum()),
        strict_minima=int((is_minimum & ~has_equal).sum()),
        distances=tuple(np.bincount(moves).tolist()),
        reach_optimum=int((costs[ends] == lowest).sum()),
    )


def _steepest_moves(
    costs: NDArray[np.float64], width: int, length: int
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each recipe's best neighbour, or itself if none is better; and whether one costs the same."""
    recipes = np.arange(len(costs))
    best, has_equal = recipes, np.zeros(len(costs), dtype=np.bool_)
    for place in range(length):
        stride = width**place
        own = recipes // stride % width
        for step in range(width):
            neighbour = recipes + (step - own) * stride
            has_equal |= (costs[neighbour] == costs) & (own != step)
            best = np.where(costs[neighbour] < costs[best], neighbour, best)
    return best, has_equal
