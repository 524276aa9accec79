"""From a program's features to the recipes that were good on its nearest neighbours."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from focus.advice.steps import advice_in, is_advice
from focus.evaluation.objective import Objective
from focus.models.base import FAILED, Example, Record
from focus.models.credit import credited
from focus.nn import FeatureSpace
from focus.recipe import Outcome, Recipe, Space
from focus.store.records import History, Portrait

GOOD_SHARE = 0.9
"""A recipe is good on a program if it gets this share of the best gain seen on that program."""
LEAST_GAIN = 0.005
"""A program that gained less has nothing to teach."""
NEIGHBOURS = 64
"""One program's good recipes are much alike, so it takes many programs to show what works."""
MOST_EVALUATIONS = 50_000
"""No further program is read after so many, so that a search starts soon on any store."""
ENOUGH_PROGRAMS = 5
"""With fewer for this target and goal, those of another stand in."""
_CLOSEST = 0.1
"""Added to every distance, so that the program itself counts most but not alone."""


@dataclass(frozen=True)
class Teacher:
    """A neighbour that the model learned from."""

    program: str
    distance: float
    gains: Mapping[Recipe, float]
    """The logarithm of each recipe's speed-up."""
    good: tuple[Recipe, ...]
    dormant: frozenset[str]

    @property
    def winner(self) -> Recipe:
        return _winner(self.gains)

    @property
    def gain(self) -> float:
        return max(self.gains.values())

    @property
    def weight(self) -> float:
        """By the root, or a few programs with large gains would drown the rest."""
        return math.sqrt(self.gain) / (_CLOSEST + self.distance)


@dataclass(frozen=True)
class Lesson:
    teachers: tuple[Teacher, ...] = ()
    seen: bool = False
    """Whether a teacher is the program itself, or a variant of it."""
    variance_explained: tuple[float, ...] = ()
    notes: tuple[str, ...] = ()
    known: Recipe = ()
    """The best recipe of the program's own earlier searches."""

    @property
    def examples(self) -> list[Example]:
        total = sum(teacher.weight for teacher in self.teachers)
        return [
            Example(recipe, share)
            for teacher in self.teachers
            for share in [teacher.weight / total / len(teacher.good)]
            for recipe in teacher.good
        ]

    @property
    def records(self) -> list[Record]:
        return [
            Record({(): 0.0, **each.gains}, each.weight, each.dormant) for each in self.teachers
        ]

    @property
    def winners(self) -> list[Recipe]:
        return [teacher.winner for teacher in self.teachers]

    def as_json(self) -> list[dict[str, object]]:
        total = sum(teacher.weight for teacher in self.teachers)
        return [
            {"program": each.program, "distance": each.distance, "weight": each.weight / total}
            for each in self.teachers
        ]


def is_variant(one: Portrait, other: Portrait) -> bool:
    """Equal features give away a copy under another name."""
    return (
        one.family == other.family or one.digest == other.digest or one.features == other.features
    )


def gains(history: History, objective: Objective) -> Iterator[tuple[Recipe, float]]:
    """The logarithm of each recipe's speed-up, or `FAILED`."""
    baseline = history.subject.baseline
    if not objective.measures <= {*baseline}:
        return
    before = objective.value(baseline)
    for evaluation in history.evaluations():
        if evaluation.outcome is not Outcome.OK or objective.measures <= {*evaluation.measurements}:
            cost = objective.cost(evaluation, baseline)
            yield evaluation.recipe, math.log(before / cost) if cost else FAILED


def good_recipes(gained: Mapping[Recipe, float], space: Space) -> tuple[Recipe, ...]:
    """One program's good recipes, cut down to the steps that earned their gain."""
    best = max(gained.values(), default=0)
    if best < LEAST_GAIN:
        return ()
    # An evolution tries each priority function about once, so only the winner's are credited.
    won = {advice.name for advice in advice_in(_winner(gained))}
    lost = {*filter(is_advice, set[str]().union(*gained))} - won
    plain = [(tuple(filterfalse(lost.__contains__, r)), gain) for r, gain in gained.items()]
    earners = credited(plain) & {*space.steps} | won
    recipes = (recipe for recipe, gain in gained.items() if gain >= GOOD_SHARE * best)
    return tuple(filter(None, (tuple(s for s in recipe if s in earners) for recipe in recipes)))


def learn(
    subject: Portrait,
    histories: Sequence[History],
    objective: Objective,
    space: Space,
    *,
    held_out: bool = False,
    neighbours: int = NEIGHBOURS,
) -> Lesson:
    if held_out:
        histories = [history for history in histories if not is_variant(subject, history.subject)]
    by_program = closest_settings(subject, histories)
    # The program itself is left out of the fit, so that searching it never moves its neighbours.
    features = {key: same[-1].subject.features for key, same in by_program.items()}
    itself = [(subject.digest, 0.0)] if features.pop(subject.digest, None) else []
    feature_space = FeatureSpace(features)
    others = [(n.key, n.distance) for n in feature_space.nearest(subject.features, len(features))]

    teachers, portraits, read = list[Teacher](), list[Portrait](), 0
    for key, distance in itself + others:
        gained = dict(pair for history in by_program[key] for pair in gains(history, objective))
        if good := good_recipes(gained, space):
            portraits.append(other := by_program[key][-1].subject)
            teachers.append(
                Teacher(other.program, distance, gained, good, frozenset(other.dormant))
            )
        read += len(gained)
        if len(teachers) == neighbours or read >= MOST_EVALUATIONS:
            break
    return Lesson(
        teachers=tuple(teachers),
        seen=any(is_variant(subject, portrait) for portrait in portraits),
        variance_explained=feature_space.variance_explained,
        notes=tuple(_notes(subject, portraits)),
        known=teachers[0].winner if portraits and portraits[0].digest == subject.digest else (),
    )


def _winner(gained: Mapping[Recipe, float]) -> Recipe:
    """The last of equals is the shrunk one."""
    return max(reversed([*gained]), key=gained.__getitem__)


def closest_settings(subject: Portrait, histories: Sequence[History]) -> dict[str, list[History]]:
    """Histories by program: of this target and goal, and of the next best while those are few."""
    tiers = defaultdict[tuple[bool, bool], list[History]](list)
    for history in histories:
        other = history.subject
        if other.toolchain == subject.toolchain:
            tiers[other.goal != subject.goal, other.target != subject.target].append(history)
    by_program: dict[str, list[History]] = {}
    for _, tier in sorted(tiers.items()):
        if len(by_program) >= ENOUGH_PROGRAMS:
            break
        closer = {*by_program}
        for history in tier:
            if history.subject.digest not in closer:
                by_program.setdefault(history.subject.digest, []).append(history)
    return by_program


def _notes(subject: Portrait, teachers: list[Portrait]) -> Iterator[str]:
    wanted = (subject.goal, subject.target)
    if not teachers:
        yield (
            f"No program has been searched with {subject.toolchain} and gained, so the search is "
            "blind. `focus train` teaches the model."
        )
    elif borrowed := sorted({(other.goal, other.target) for other in teachers} - {wanted}):
        yield (
            f"Few programs have been searched for {' on '.join(wanted)}, so the model also learned "
            f"from {', '.join(map(' on '.join, borrowed))}."
        )
