"""The state that a recipe leaves a program in, found with no code generation and no run.

A state is the rewritten source, or with LLVM the IR after the recipe's passes, and the options set
so far. An option always counts, since one that does nothing alone may matter after a later step.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

from focus.evaluation.baseline import Baseline
from focus.evaluation.bench import Bench
from focus.recipe import Recipe, Step
from focus.rewrites.catalogue import KIND as REWRITE
from focus.rewrites.catalogue import parse
from focus.toolchains.base import effective
from focus.toolchains.plan import Task
from focus.toolchains.workshop import BuildFailed

LAST_KIND = "after"
"""These steps run last, so what one does depends on the state alone."""
_TURNS = {REWRITE: 0, "before": 2, LAST_KIND: 3}
_OPTIONS_TURN = 1
_STOP_AT_IR = {
    "--gc-sections": "--lto-emit-llvm",
    # Two modules that differ only in the order of a value's uses may give different code.
    "--strip-debug": "--plugin-opt=-preserve-bc-uselistorder",
}
"""The llvm toolchain gives LLD the first of each pair, which means nothing without a link."""
_SLACK_SECONDS = 3
"""Past this, a recipe counts as a state of its own. That costs a build, and is never wrong."""


def in_build_order(recipe: Recipe, steps: Mapping[str, Step]) -> Recipe:
    """The steps that count, as the build takes them: rewrites by stage, options, then passes."""

    def turn(name: str) -> tuple[int, int, str]:
        if (kind := steps[name].kind) not in _TURNS:
            return _OPTIONS_TURN, 0, name
        request = parse(name) if kind == REWRITE else None
        return _TURNS[kind], request.rewrite.stage if request else 0, ""

    return tuple(sorted(effective(recipe, steps), key=turn))


class States:
    """Call it with a recipe. Equal answers mean equal binaries. Safe across threads."""

    def __init__(self, bench: Bench, baseline: Baseline) -> None:
        self._bench, self._level = bench, baseline.level
        self._limits = replace(
            bench.build_limits, cpu_seconds=baseline.built.cpu_seconds + _SLACK_SECONDS
        )
        self._by_plan: dict[str, str] = {}

    def __call__(self, recipe: Recipe) -> str:
        steps = self._bench.toolchain.steps
        recipe = in_build_order(recipe, steps)
        plan = self._bench.plan(self._level, recipe)
        if plan.key not in self._by_plan:
            options = [name for name in recipe if steps[name].kind not in _TURNS]
            self._by_plan[plan.key] = self._of_ir(plan, options) or plan.key
        return self._by_plan[plan.key]

    def _of_ir(self, plan: Task, options: list[str]) -> str | None:
        """None unless LLD optimises all the code, and gets as far as generating it."""
        whole = all(isinstance(each, Task) and "-flto" in each.words for each in plan.inputs)
        if not whole or not all(word in plan.words for word in _STOP_AT_IR):
            return None
        words = (_STOP_AT_IR.get(w, w) if isinstance(w, str) else w for w in plan.words)
        try:
            with self._bench.build(replace(plan, words=tuple(words)), self._limits) as built:
                digest = hashlib.sha256(repr(options).encode() + built.path.read_bytes())
        except BuildFailed:
            return None
        return digest.hexdigest()[:16]
