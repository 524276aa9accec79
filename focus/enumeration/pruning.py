"""From all the recipes of a space to the few nodes that tell them apart.

Dropping a step because it is dormant would be wrong: a build takes steps in its own order, so a
step proposed later may run earlier and wake it. Two recipes share a node only if they are in the
same state now, and after every continuation that fits the length.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache

from focus.enumeration.dag import Node
from focus.errors import FocusError
from focus.evaluation.states import LAST_KIND, in_build_order
from focus.recipe import Recipe, Step

MOST_RECIPES = 1_000_000
"""Fourteen steps at length 5 give 579,195."""

type Successors = Mapping[Recipe, Sequence[Recipe]]
type FindStates = Callable[[Sequence[Recipe]], Iterable[str]]


def successors(steps: Mapping[str, Step], length: int) -> Successors:
    """What each step makes of each recipe that has room for one, all in the build's order."""
    if sum(len(steps) ** each for each in range(length + 1)) > MOST_RECIPES:
        raise FocusError(
            f"{len(steps)} steps at length {length} give over {MOST_RECIPES:,} recipes, which is "
            "too many to enumerate. Lower --length, or name fewer steps with --steps."
        )
    found: dict[Recipe, list[Recipe]] = {}
    shared: dict[Recipe, Recipe] = {(): ()}
    for _ in range(length):
        for recipe in [each for each in shared if each not in found]:
            longer = (in_build_order((*recipe, step), steps) for step in steps)
            found[recipe] = [shared.setdefault(each, each) for each in longer]
    return found


def states_by_length(
    following: Successors, steps: Mapping[str, Step], find: FindStates
) -> dict[Recipe, str]:
    """Every recipe's state, the shortest first. `find` gets only those that can't be inferred."""
    by_length: dict[int, dict[Recipe, None]] = {0: {(): None}}
    for recipes in following.values():
        for recipe in recipes:
            by_length.setdefault(len(recipe), {})[recipe] = None
    states: dict[Recipe, str] = {}
    known: dict[Hashable, str] = {}

    def question(recipe: Recipe) -> Hashable:
        if recipe and steps[recipe[-1]].kind == LAST_KIND:
            return states[recipe[:-1]], recipe[-1], LAST_KIND
        return recipe

    for _, same_length in sorted(by_length.items()):
        questions = {recipe: question(recipe) for recipe in same_length}
        new: dict[Hashable, Recipe] = {}
        for recipe, asked in questions.items():
            if asked not in known:
                new.setdefault(asked, recipe)
        known.update(zip(new, find([*new.values()]), strict=True))
        states.update((recipe, known[asked]) for recipe, asked in questions.items())
    return states


def merged(following: Successors, states: Mapping[Recipe, int], length: int) -> list[Node]:
    """The nodes, breadth first from the empty recipe's."""
    futures: dict[tuple[int, ...], int] = {}

    @cache
    def future(recipe: Recipe, room: int) -> int:
        """Equal for recipes that no continuation of up to `room` steps tells apart."""
        onward = [future(each, room - 1) for each in following[recipe]] if room else []
        return futures.setdefault((states[recipe], *onward), len(futures))

    founders: list[tuple[Recipe, int]] = []
    by_future: dict[int, int] = {}

    def node_of(recipe: Recipe, room: int) -> int:
        if future(recipe, room) not in by_future:
            # It also serves the longer recipes, which have less room.
            for less in range(room + 1):
                by_future.setdefault(future(recipe, less), len(founders))
            founders.append((recipe, room))
        return by_future[future(recipe, room)]

    node_of((), length)
    nodes = []
    for recipe, room in founders:  # It grows meanwhile.
        children = [node_of(each, room - 1) for each in following[recipe]] if room else []
        nodes.append(Node(states[recipe], tuple(children)))
    return nodes
