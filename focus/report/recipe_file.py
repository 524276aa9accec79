"""`recipe.json`: a winning recipe, and what it was found for."""

import hashlib
import os
import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from focus.advice import steps as advice
from focus.errors import FocusError
from focus.program.flags import LEVEL, option_name
from focus.program.records import Program
lazy from focus.result import SearchResult
lazy from focus.toolchains.base import Toolchain

FORMAT = 1


def _no_file(target: str) -> str:
    if target.lower().endswith(".toml"):
        raise ValueError("it must be a target's name, not a file")
    return target


def _well_formed(step: str) -> str:
    """A slip in a priority function is refused with its place, not skipped as an unknown step."""
    if advice.is_advice(step):
        advice.read(step)
    return step


_Line = Annotated[str, Field(pattern=r"^\P{Cc}*$")]
# `--target FILE.toml` runs that file's commands, so a recipe may not name one.
_TargetName = Annotated[_Line, AfterValidator(_no_file)]
_Level = Annotated[str, Field(pattern=rf"^{LEVEL.pattern}( -flto)?$")]


class SavedRecipe(BaseModel, frozen=True):
    """Only `steps` is needed, so that people can write one themselves."""

    focus_recipe: int = FORMAT
    steps: list[Annotated[_Line, AfterValidator(_well_formed)]]
    level: _Line | None = None
    program: _Line | None = None
    digest: str | None = None
    target: _TargetName | None = None
    toolchain: _Line | None = None
    compiler: _Line | None = None
    compiler_command: _Line | None = None
    """For people to read. It is never run."""
    objective: str | None = None
    function: str | None = None
    parameters: dict[str, int] = Field(default_factory=dict)
    speedup: float | None = None

    own_level: _Level | None = None
    own_options: list[str] = Field(default_factory=list)
    """The names of the `-f` options that the user's flags set, so that focus's must not."""
    granularity: Literal["program", "file", "function"] = "program"
    hot: list[str] = Field(default_factory=list)
    tuned: list[_Line] = Field(default_factory=list)
    """Those of `sources` that the steps apply to."""
    edited: dict[_Line, str] = Field(default_factory=dict)
    """Those whose text the recipe changes, with the hash of the new text."""
    sources: dict[_Line, str] = Field(default_factory=dict)
    """The hash of each C file, by its path from the folder that holds them all."""
    headers: dict[_Line, str] = Field(default_factory=dict)
    written: dict[str, str] = Field(default_factory=dict)
    """The hash of each file that `--out` wrote beside this one."""

    @classmethod
    def of(cls, result: SearchResult) -> SavedRecipe:
        subject = result.subject
        return cls(
            steps=[*result.best.steps],
            level=subject.level,
            program=re.sub(r"[\0-\x1f\x7f-\x9f]", " ", subject.program),
            digest=subject.digest,
            target=subject.target,
            toolchain=subject.toolchain,
            compiler=subject.compiler,
            compiler_command=result.options.compiler,
            objective=result.options.objective,
            function=result.options.function,
            parameters=dict(result.options.parameters),
            speedup=result.speedup,
        )

    def about(
        self, program: Program, granularity: str | None, edits: Mapping[Path, bytes]
    ) -> SavedRecipe:
        """The recipe, with what it takes to apply it in the program's own build."""
        root, sources = root_of(program), program.sources
        headers = sorted({header for source in sources for header in source.headers})
        whole = all(source.tuned for source in sources)
        options = (set(map(option_name, source.flags)) for source in sources)

        def name(file: Path) -> str:
            return os.path.relpath(file, root)

        return self.model_copy(
            update={
                "compiler_command": self.compiler_command or program.compiler,
                "own_level": program.level,
                "own_options": sorted(set.intersection(*options) - {""}),
                "granularity": granularity or ("program" if whole else "file"),
                "hot": [*program.hot],
                "tuned": [name(source.path) for source in sources if source.tuned],
                "edited": {name(file): text_hash(text) for file, text in edits.items()},
                "sources": {name(source.path): file_hash(source.path) for source in sources},
                "headers": {
                    name(h): file_hash(h) for h in headers if h.is_relative_to(root.parent)
                },
            }
        )

    def name_of(self, source: Path) -> str | None:
        """Which of the recipe's files this is, wherever the project has been moved to."""
        names = [name for name in (*self.sources, *self.tuned) if str(source).endswith(f"/{name}")]
        return max(names, key=len, default=None)

    def cautions(self, program: Program, toolchain: Toolchain) -> Iterator[str]:
        """Why this build may not be the one that the search measured."""
        if lacking := [step for step in self.steps if step not in toolchain.steps]:
            yield f"Skipped steps that this toolchain lacks: {' '.join(lacking)}"
        if self.digest not in (None, program.digest):
            yield "The recipe was found with other sources, flags, inputs or checks."
        if self.compiler not in (None, toolchain.compiler):
            yield f"The recipe was found with {self.compiler}."

    def narrowing(self, program: Program) -> Program:
        """The program with the hot functions and the tuned files that the search had."""
        whole = self.granularity == "program"
        sources = (
            replace(source, tuned=whole or self.name_of(source.path) in self.tuned)
            for source in program.sources
        )
        return replace(program, hot=tuple(self.hot), sources=tuple(sources))

    @property
    def options(self) -> dict[str, Any]:
        """Those that repeat the build, for use where the user gives no others."""
        names = {"target", "toolchain", "objective", "function", "granularity", "parameters"}
        return self.model_dump(include=names, exclude_none=True)

    def level_among(self, levels: Container[str | None]) -> str | None:
        """A file is data, so it may choose among levels but not bring options of its own."""
        if self.level is not None and self.level not in levels:
            raise FocusError(
                f"The recipe builds on {self.level!r}, which is neither a standard build nor the "
                "level in --cflags. Give the --cflags that the search had."
            )
        return self.level


def root_of(program: Program) -> Path:
    return Path(os.path.commonpath([source.path.parent for source in program.sources]))


def file_hash(file: Path) -> str:
    return text_hash(file.read_bytes()) if file.is_file() else ""


def text_hash(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:16]


def recipe_path(path: Path) -> Path:
    """`path` is the file, or the folder that `--out` wrote."""
    return path / "recipe.json" if path.is_dir() else path


def read_recipe(path: Path) -> SavedRecipe:
    file = recipe_path(path)
    try:
        saved = SavedRecipe.model_validate_json(file.read_text("utf-8-sig", errors="replace"))
    except OSError as error:
        raise FocusError(f"Can't read the recipe {file}: {error.strerror}.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{key}: " for key in fault["loc"])
        raise FocusError(
            f"{file} is not a recipe: {where}{fault['msg']}. "
            f'A recipe looks like {{"steps": ["gvn"]}}.'
        ) from error
    if saved.focus_recipe > FORMAT:
        raise FocusError(f"{file} is from a newer focus. Upgrade focus to use it.")
    return saved
