"""Places the known programs along the first two principal components of their features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from focus.learning import closest_settings
from focus.nn import FeatureSpace
from focus.store.records import History, Portrait

_DIMENSIONS = 2


@dataclass(frozen=True)
class Place:
    program: str
    x: float
    y: float


@dataclass(frozen=True)
class ProgramMap:
    itself: Place
    neighbours: tuple[Place, ...]
    others: tuple[Place, ...]
    variance_explained: tuple[float, ...]


def program_map(
    subject: Portrait, known: Sequence[History], distances: Iterable[tuple[str, float]]
) -> ProgramMap | None:
    """`distances` has each neighbour's name. None if too few programs differ to span a plane."""
    programs = {key: same[-1].subject for key, same in closest_settings(subject, known).items()}
    programs.pop(subject.digest, None)
    space = FeatureSpace({digest: other.features for digest, other in programs.items()})
    if len(space.variance_explained) < _DIMENSIONS:
        return None

    def place(portrait: Portrait) -> Place:
        return Place(portrait.program, *space.project(portrait.features)[:_DIMENSIONS])

    # Programs may share a name, and then the distance tells which was the neighbour.
    away = {n.key: n.distance for n in space.nearest(subject.features, len(programs))}
    neighbours = []
    for name, distance in distances:
        misses = {key: abs(away[key] - distance) for key in away if programs[key].program == name}
        if misses and (distance or name != subject.program):
            neighbours.append(key := min(misses, key=misses.__getitem__))
            del away[key]
    return ProgramMap(
        itself=place(subject),
        neighbours=tuple(place(programs[key]) for key in neighbours),
        others=tuple(place(programs[key]) for key in away),
        variance_explained=space.variance_explained[:_DIMENSIONS],
    )
