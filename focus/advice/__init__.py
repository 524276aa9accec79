"""Priority functions that answer a stock LLVM's questions, as steps on top of its toolchain."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from focus.advice.decisions import OLDEST_LLVM
from focus.advice.steps import Advice, advice_in, is_advice, step
from focus.program.records import Program
from focus.recipe import Recipe, Step
from focus.toolchains.base import BuildFlags
from focus.toolchains.channels import Channel
from focus.toolchains.plan import Task
from focus.toolchains.wrapper import Wrapper

VERSION = 1
"""Raise it whenever a step may give other code, so that stored evaluations are not recalled."""


@dataclass(frozen=True)
class Consultation:
    """What makes one command ask for advice.

    The compiler and the linker are both ready to ask everything. Only the one that generates the
    code then asks about registers.
    """

    flags: tuple[str, ...] = ()
    """For a compiler's driver."""
    channels: tuple[Channel, ...] = ()

    @classmethod
    def of(cls, advice: Sequence[Advice], place: str, sources: int, *, links: bool = False) -> Self:
        """`place` starts the channels' paths. Commands that run together need one each."""
        # Calls across files need LTO. A single file keeps the baseline's choice, often the better.
        flags, channels = ["-flto"] if advice and sources != 1 else [], []
        for each in advice:
            decision = each.decision
            channels.append(Channel(f"{place}-{decision.prefix}", each))
            for option in decision.options + (decision.link_options if links else ()):
                words = ("-mllvm", option.format(channels[-1].base))
                flags += [f"-Wl,{word}" for word in words] if links else words
        return cls(tuple(flags), tuple(channels))


class Advising(Wrapper):
    """A toolchain that also takes priority functions as steps, if its compiler can ask."""

    @cached_property
    def identity(self) -> str:
        return hashlib.sha256(f"{self.inner.identity} advice {VERSION}".encode()).hexdigest()

    @cached_property
    def steps(self) -> Mapping[str, Step]:
        return _Steps(self.inner.steps) if self._can_ask() else self.inner.steps

    def plan(self, program: Program, level: str, recipe: Recipe) -> Task:
        if not (advice := advice_in(recipe)):
            return self.inner.plan(program, level, recipe)
        count = len(program.sources)
        link = Consultation.of(advice, "link", count, links=True)
        sources, channels = [], [*link.channels]
        for number, source in enumerate(program.sources):
            asking = Consultation.of(advice if source.tuned else (), f"source{number}", count)
            sources.append(replace(source, flags=(*source.flags, *asking.flags)))
            channels += asking.channels
        link_flags = (*program.link_flags, *link.flags)
        program = replace(program, sources=tuple(sources), link_flags=link_flags)
        plan = self.inner.plan(program, level, _others(recipe))
        return _connected(plan, {channel.base: channel for channel in channels})

    def flags(self, level: str, recipe: Recipe) -> BuildFlags:
        """Those of the other steps. A priority function needs someone there to answer."""
        return self.inner.flags(level, _others(recipe))

    def _can_ask(self) -> bool:
        major = self.compiler.removeprefix("clang ").partition(".")[0]
        return self.name == "llvm" and major.isdecimal() and int(major) >= OLDEST_LLVM


class _Steps(Mapping[str, Step]):
    """Lists a toolchain's steps, and finds any well-formed priority function too."""

    def __init__(self, others: Mapping[str, Step]) -> None:
        self._others = others

    def __getitem__(self, name: str) -> Step:
        return step(name) if is_advice(name) else self._others[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._others)

    def __len__(self) -> int:
        return len(self._others)


def _connected(task: Task, channels: Mapping[str, Channel]) -> Task:
    """The build, with each channel given to the command whose options name it."""
    words = tuple(_connected(w, channels) if isinstance(w, Task) else w for w in task.words)
    named = (word.partition("-channel-base=")[2] for word in words if isinstance(word, str))
    own = tuple(channels[base] for base in named if base in channels)
    return replace(task, words=words, channels=own)


def _others(recipe: Recipe) -> Recipe:
    return tuple(name for name in recipe if not is_advice(name))
