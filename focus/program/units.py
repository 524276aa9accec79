"""Reads C files, finding the headers that their flags don't lead to."""

import codecs
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from focus.errors import FocusError
from focus.frontend.outline import Outline, outline
from focus.frontend.platform import Platform
from focus.program import dsp
from focus.program.bounds import require_within_bounds
from focus.program.flags import preprocessor_flags
from focus.program.records import Source
from focus.program.walk import CXX_SUFFIXES, distance, read_bytes


@dataclass(frozen=True)
class Unit:
    """A translation unit: one C file, its flags, and what it holds."""

    source: Source
    outline: Outline

    @property
    def path(self) -> Path:
        return self.source.path


@dataclass(frozen=True)
class Reader:
    platform: Platform
    headers: tuple[Path, ...] = ()
    """Where to look for a header that is missing."""

    def read(self, path: Path, flags: tuple[str, ...]) -> Unit:
        _check_is_c(path)
        while True:
            found = self._outline(path, flags)
            folder = found.missing_header and self._folder_with(found.missing_header, path)
            if not folder or f"-I{folder}" in flags:
                return Unit(
                    Source(path, flags, functions=found.functions, headers=found.headers), found
                )
            flags += (f"-I{folder}",)

    def _outline(self, path: Path, flags: Sequence[str]) -> Outline:
        require_within_bounds(path, flags, self.platform)
        try:
            return outline(path, flags, self.platform)
        except FocusError:
            # The real compiler may know a standard or a processor that libclang does not.
            return outline(path, preprocessor_flags(flags), self.platform)

    def _folder_with(self, header: str, source: Path) -> Path | None:
        """The nearest folder that has the header, unless another as near has a different one."""
        depth = len(Path(header).parts)
        ending = f"/{header}"
        folders = [each.parents[depth - 1] for each in self.headers if str(each).endswith(ending)]
        if not folders:
            return dsp.header_folder(header, source)
        least = min(distance(source.parent, folder) for folder in folders)
        nearest = [folder for folder in folders if distance(source.parent, folder) == least]
        versions = {read_bytes(folder / header) for folder in nearest}
        return nearest[0] if len(versions) == 1 else None


def _check_is_c(path: Path) -> None:
    if path.suffix in CXX_SUFFIXES:
        raise FocusError(f"{path} is C++, and focus tunes only C.")
    if path.suffix == ".h":
        raise FocusError(f"{path} is a header. Name only the .c files; their headers are found.")
    if path.suffix != ".c":
        raise FocusError(f"{path} is not a C file. Name .c files, a folder, or a focus.toml.")
    if (shown := os.fsencode(path).decode(errors="replace")) != str(path):
        raise FocusError(f"The path {shown} is not UTF-8. Rename the file or its folder.")
    start = read_bytes(path, 2)
    if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or b"\0" in start:
        raise FocusError(f"{path} is UTF-16, which C compilers don't read. Save it as UTF-8.")
