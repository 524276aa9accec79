"""Fits a saved recipe to the compiler of a user's build: its flags, and what no longer holds."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from focus.advice import Advising
from focus.advice.steps import Advice, advice_in
from focus.builds.scope import confine
from focus.described.built_in import PLATFORMS, SIMULATORS
from focus.errors import FocusError
from focus.frontend.platform import HOST, Platform
from focus.guided import STEP, guide, own_build
from focus.program.flags import option_name
from focus.recipe import Recipe
from focus.report.recipe_file import SavedRecipe
from focus.toolchains import TOOLCHAINS, family, open_toolchain
from focus.toolchains.base import Toolchain, effective
lazy from focus.rewrites import Rewriting

# Any cross compiler will do: its flags are for the user's build to choose.
_UNKNOWN = Platform("a target of your own", HOST.triple, HOST.cpu_flags, HOST.header_folders)


@dataclass(frozen=True)
class Additions:
    """What goes after the user's own flags."""

    tuned: tuple[str, ...]
    others: tuple[str, ...]
    """For the sources that are not tuned."""
    link: tuple[str, ...]


class Fitting:
    def __init__(self, saved: SavedRecipe, compiler: str) -> None:
        """`compiler` is the user's choice. A recipe never says what to run."""
        if saved.toolchain not in (None, *TOOLCHAINS):
            raise FocusError(
                f"The recipe is for {saved.toolchain}, whose commands focus.toml describes. "
                "Take its flags from the build.sh that the search saved."
            )
        self.saved, self.compiler = saved, compiler
        self._family = family(compiler) if shutil.which(compiler) else None
        self.fits = self._family is not None and saved.toolchain in (None, self._family)
        """Whether that compiler takes the recipe's flags at all."""
        native = saved.target in (None, HOST.name)
        self.platform = HOST if native else PLATFORMS.get(saved.target or "", _UNKNOWN)

    @cached_property
    def toolchain(self) -> Toolchain:
        simulated = self.platform.name in SIMULATORS
        own = self.compiler if self.fits and not simulated else None
        platform = HOST if self.platform is _UNKNOWN and not own else self.platform
        opened: Toolchain = Advising(open_toolchain(self.saved.toolchain, platform, own))
        if STEP.name in self.saved.steps and self.platform is HOST:
            opened = guide(opened)
        confined = confine(opened, self.saved.granularity, self.platform)
        if not self.rewrites:
            return confined
        return Rewriting(confined, self.platform)

    @property
    def rewrites(self) -> bool:
        return any(step.startswith("c-") for step in self.saved.steps)

    @property
    def edits(self) -> bool:
        """Whether the steps act through the text of the sources."""
        return self.rewrites or (bool(self.steps) and self.saved.granularity == "function")

    @cached_property
    def steps(self) -> Recipe:
        return effective(tuple(self.saved.steps), self.toolchain.steps)

    @property
    def advice(self) -> list[Advice]:
        """The priority functions. No flag can stand for them."""
        return advice_in(self.steps)

    @cached_property
    def additions(self) -> Additions:
        saved, toolchain = self.saved, self.toolchain
        standard = [level for levels in toolchain.levels.values() for level in levels]
        level = saved.level_among({*standard, saved.own_level}) or standard[0]
        tuned = toolchain.flags(level, self.steps)
        others = tuned
        if saved.granularity == "file" and self.steps:
            others = toolchain.flags(level.removesuffix(" -flto"), ())
        # In the search, the user's flags came after those that the toolchain always gives.
        always = toolchain.flags(level.removesuffix(" -flto"), ()).compile
        yielding = {flag for flag in always if option_name(flag) in saved.own_options} - {
            *level.split()
        }

        def fitted(flags: tuple[str, ...]) -> tuple[str, ...]:
            undo_lto = "-flto" in (saved.own_level or "") and "-flto" not in flags
            return (*(flag for flag in flags if flag not in yielding), *["-fno-lto"] * undo_lto)

        return Additions(fitted(tuned.compile), fitted(others.compile), fitted(tuned.link))

    def cautions(self) -> Iterator[str]:
        """Why the build may not have the gain that the search measured."""
        saved = self.saved
        found = f"The recipe was found with {saved.compiler or saved.toolchain}"
        again = f"Search again with --compiler {self.compiler}"
        if self.platform.name in SIMULATORS:
            yield f"{found} for the simulated {saved.target}. It says little about other machines."
        elif self._family is None:
            yield f"{found}, and there is no compiler called {self.compiler} here."
        elif not self.fits:
            wanted = "clang and LLD" if saved.toolchain == "llvm" else "GCC"
            yield (
                f"{found}, but the build uses {self.compiler}, which doesn't take its flags. "
                f"{again}, or build with {wanted}."
            )
            return
        elif saved.compiler not in (None, self.toolchain.compiler):
            yield (
                f"{found}, but the build uses {self.toolchain.compiler}, so its gain and its "
                f"results are unchecked. {again}."
            )
        if STEP.name in self.steps and self.platform is HOST:
            yield from own_build.cautions()
        if skipped := [step for step in saved.steps if step not in self.toolchain.steps]:
            yield f"{self.toolchain.compiler} lacks these steps, so they are left out: " + (
                " ".join(skipped)
            )
