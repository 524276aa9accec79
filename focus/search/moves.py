"""Small changes to a recipe, in an order that the model favours."""

from collections.abc import Mapping
from random import Random

from focus.models.base import Model, Odds
from focus.recipe import Recipe


def shuffled[T](weights: Mapping[T, float], rng: Random) -> list[T]:
    """All of them, as if drawn by weight one after another."""
    return sorted(weights, key=lambda each: rng.expovariate(weights[each]))


def odds_at(recipe: Recipe, place: int, model: Model) -> Odds:
    return model.odds(recipe[place - 1] if place else None)


def replaced(recipe: Recipe, place: int, step: str) -> Recipe:
    return (*recipe[:place], step, *recipe[place + 1 :])


def neighbours(recipe: Recipe, model: Model, rng: Random) -> list[Recipe]:
    """The recipes that differ in one place."""
    weights = {
        replaced(recipe, place, step): chance
        for place in range(len(recipe))
        for step, chance in odds_at(recipe, place, model).probabilities.items()
        if step != recipe[place]
    }
    return shuffled(weights, rng)


def mutant(recipe: Recipe, model: Model, rng: Random) -> Recipe:
    """With the step at one place drawn again."""
    place = rng.randrange(len(recipe))
    return replaced(recipe, place, odds_at(recipe, place, model).draw(rng))
