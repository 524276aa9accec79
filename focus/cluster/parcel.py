"""Files that travel to a machine which shares no file system with this one."""

import contextlib
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from focus.errors import FocusError
from focus.folders import scratch
from focus.process import MEGABYTE

LARGEST = 1024 * MEGABYTE


@dataclass(frozen=True)
class Mirror:
    """A folder that stands for the sender's `/`, so that relative paths between files hold."""

    root: Path

    def __call__(self, path: Path) -> Path:
        return self.root / os.path.abspath(path).lstrip("/")  # noqa: PTH100 (it removes `..`)


@dataclass(frozen=True)
class Parcel:
    files: Mapping[Path, tuple[int, bytes]]
    """Each one's mode, and its compressed content."""
    folders: frozenset[Path]
    links: Mapping[Path, Path]

    @classmethod
    def of(cls, paths: Iterable[Path], searched: Iterable[Path] = ()) -> Parcel:
        """The files, and all that is in the folders. `searched` folders go without their files.

        A link in any of these folders goes too, if it leads to something that does.
        """
        try:
            paths = [path.absolute() for path in paths]
            named = {file for path in paths for file in _files(path)}
            real = {file.resolve() for file in named}
            _require_small(real)
            places = {*searched, *filter(Path.is_dir, paths), *(file.parent for file in named)}
            folders = {place.resolve() for place in places}
            reached = real | {folder for file in real for folder in file.parents}
            links = {
                path: target
                for path in (*named, *(link for folder in folders for link in _links(folder)))
                if (target := path.resolve()) != path and target in reached
            }
            files = {f: (f.stat().st_mode, zlib.compress(f.read_bytes(), 1)) for f in real}
        except OSError as error:
            raise FocusError(f"Can't send {error.filename}: {error.strerror}.") from error
        return cls(files, frozenset(folders), links)

    @contextlib.contextmanager
    def unpacked(self) -> Iterator[Mirror]:
        with scratch() as folder:
            moved = Mirror(folder / "root")
            for each in {*self.folders, *(file.parent for file in self.files)}:
                moved(each).mkdir(parents=True, exist_ok=True)
            for file, (mode, content) in self.files.items():
                moved(file).write_bytes(zlib.decompress(content))
                moved(file).chmod(mode & 0o700)
            # A link to a folder comes first, and then the files that were named through it exist.
            for link, target in sorted(self.links.items()):
                if not moved(link).exists():
                    moved(link).parent.mkdir(parents=True, exist_ok=True)
                    moved(link).symlink_to(moved(target))
            yield moved


def _files(path: Path) -> Iterable[Path]:
    return filter(Path.is_file, path.rglob("*")) if path.is_dir() else [path]


def _links(folder: Path) -> list[Path]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        return [link for e in entries if e.is_symlink() and (link := Path(e.path)).exists()]
    return []


def _require_small(files: Iterable[Path]) -> None:
    sizes = {file: file.stat().st_size for file in files}
    if (total := sum(sizes.values())) > LARGEST:
        raise FocusError(
            f"Each worker would be sent {total // MEGABYTE:,} MB, and the limit is "
            f"{LARGEST // MEGABYTE:,} MB. The largest file is {max(sizes, key=sizes.__getitem__)}. "
            "Use a smaller input, or no cluster."
        )
