"""Profile-guided building, as a step on top of GCC or an installed clang on the host."""

import contextlib
from collections import ChainMap
from collections.abc import Callable, Mapping, MutableMapping
from dataclasses import replace
from typing import cast

from focus.guided import own_build, training
from focus.guided.profilers import GENERATE, USE, NoProfiler, find_profiler
from focus.program.records import Program
from focus.progress import QUIET, Progress
from focus.recipe import Recipe, Space, Step
from focus.toolchains.base import BuildFlags, Toolchain
from focus.toolchains.plan import Generated, Task
from focus.toolchains.wrapper import Wrapper

STEP = Step(
    "profile-guided",
    "Run the inputs that are tuned on, and build again with their profile",
    (USE,),
    kind="profile",
    group="profile-guided",
    grows=True,
)


def guide(toolchain: Toolchain, progress: Progress = QUIET) -> Toolchain:
    """A toolchain of the host, with the step added if its compiler can train a profile."""
    toolchain.set_up(progress)
    with contextlib.suppress(NoProfiler):
        return Guided(toolchain)
    return toolchain


class Guided(Wrapper):
    """Each recipe trains a profile of its own, since other steps change what is counted."""

    def __init__(self, inner: Toolchain) -> None:
        """Raises `NoProfiler`."""
        super().__init__(inner)
        self._profiler = find_profiler(inner)

    @property
    def steps(self) -> Mapping[str, Step]:
        # Not a copy, since some toolchains make steps from their names.
        return ChainMap(cast(MutableMapping[str, Step], self.inner.steps), {STEP.name: STEP})

    def space(self, name: str) -> Space:
        space = self.inner.space(name)
        return replace(space, steps=(*space.steps, STEP.name)) if name == "large" else space

    def instrumented(self, program: Program, level: str, recipe: Recipe = ()) -> Task:
        """The build that records a profile. It is the same for any inputs."""
        recording = _with_flags(program, self._profiler.recording, (GENERATE,))
        return self.inner.plan(recording, level, _others(recipe))

    def plan(self, program: Program, level: str, recipe: Recipe) -> Task:
        if STEP.name not in recipe:
            return self.inner.plan(program, level, recipe)
        profiler = self._profiler
        profile = training.profile(
            self.instrumented(program, level, recipe),
            [given for given in program.inputs if not given.held_back],
            profiler,
            identity=f"{self.identity} {program.digest}",
        )
        reading = _with_flags(program, profiler.reading, profiler.link_flags)
        units = map(_unit, range(len(program.sources)))
        unpacking = {profiler.reading(unit)[-1]: profiler.unpack(unit) for unit in units}
        return _supplied(self.inner.plan(reading, level, _others(recipe)), profile, unpacking)

    def flags(self, level: str, recipe: Recipe) -> BuildFlags:
        flags = self.inner.flags(level, _others(recipe))
        if STEP.name not in recipe:
            return flags
        added = own_build.flags(self._profiler)
        return BuildFlags(flags.compile + added.compile, flags.link + added.link)


def _others(recipe: Recipe) -> Recipe:
    return tuple(name for name in recipe if name != STEP.name)


def _unit(place: int) -> str:
    return f"focus-unit-{place}"


def _with_flags(
    program: Program, flags: Callable[[str], tuple[str, ...]], link_flags: tuple[str, ...]
) -> Program:
    sources = (
        replace(source, flags=source.flags + flags(_unit(place))) if source.tuned else source
        for place, source in enumerate(program.sources)
    )
    return replace(program, sources=tuple(sources), link_flags=program.link_flags + link_flags)


def _supplied(task: Task, profile: Generated | Task, unpacking: Mapping[str, str]) -> Task:
    """The build, in which a command with one of the flags first runs that flag's shell command."""
    words = tuple(
        _supplied(word, profile, unpacking) if isinstance(word, Task) else word
        for word in task.words
    )
    for flag in unpacking.keys() & {word for word in words if isinstance(word, str)}:
        words = ("sh", "-c", f'{unpacking[flag]}; exec "$@"', profile, *words)
    return replace(task, words=words)
