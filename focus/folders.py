"""Where focus keeps things: the cache, and scratch folders that outlive no crash for long."""

import contextlib
import errno
import fcntl
import json
import os
import shutil
import stat
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import platformdirs
from filelock import FileLock

from focus.errors import FocusError

LEAST_ROOM = 16 << 20
"""A disk with fewer bytes free counts as full: a tool that fails deletes what it had written."""
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_LEAST_FILES = 16
_SEAL = ".seal"


class DiskFull(FocusError):
    """It is no fault of the program or the recipe, so it must never become an outcome."""

    def __init__(self, folder: Path) -> None:
        movable = folder.is_relative_to(tempfile.gettempdir())
        super().__init__(
            f"The disk that holds {folder} is full: focus needs {LEAST_ROOM >> 20} MB free there. "
            f"Make room{' or set TMPDIR' * movable}, and run the same command."
        )

    def __reduce__(self) -> tuple[type[FocusError], tuple[object, ...]]:
        """As it comes back from a cluster's worker."""
        return FocusError, self.args


def require_room(folder: Path) -> None:
    """Call it after work in the folder, and before trusting what that work gave."""
    disk = os.statvfs(folder)
    # A file system with no limit of either kind reports a total of 0.
    if (disk.f_blocks and disk.f_bavail * disk.f_frsize < LEAST_ROOM) or (
        disk.f_files and disk.f_favail < _LEAST_FILES
    ):
        raise DiskFull(folder)


def cache_folder() -> Path:
    return Path(os.environ.get("FOCUS_CACHE") or platformdirs.user_cache_path("focus")).absolute()


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """The cache entry `name`. If it is missing or damaged, one process fills it while others wait.

    A file that `fill` leaves empty may be written later. All others must stay as they are.
    """
    entry = cache_folder() / name
    if _is_intact(entry):
        return entry
    partial = Path(f"{entry}.partial")
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{entry}.lock"):
            if not _is_intact(entry):
                try:
                    _remove(partial)
                    partial.mkdir()
                    fill(partial)
                    _seal(partial)
                    _remove(entry)
                    partial.rename(entry)
                finally:
                    _remove(partial)
    except OSError as error:
        raise FocusError(
            f"Can't write the cache: {error}. Set FOCUS_CACHE to a folder that you can write to."
        ) from error
    return entry


def _seal(entry: Path) -> None:
    files = (path for path in entry.rglob("*") if path.is_file())
    marks = {str(f.relative_to(entry)): _mark(f) if f.stat().st_size else None for f in files}
    (entry / _SEAL).write_text(json.dumps(marks))


def _is_intact(entry: Path) -> bool:
    try:
        return all(
            (entry / name).is_file() and mark in (None, _mark(entry / name))
            for name, mark in json.loads((entry / _SEAL).read_bytes()).items()
        )
    except (OSError, ValueError, AttributeError):
        return False


def _mark(file: Path) -> str:
    return f"{zlib.crc32(file.read_bytes()):x}{' runs' * bool(file.stat().st_mode & stat.S_IXUSR)}"


@contextlib.contextmanager
def scratch(parent: Path | None = None) -> Iterator[Path]:
    """A private temporary folder. Those that a killed focus left behind are removed first."""
    parent = parent or Path(tempfile.gettempdir())
    prefix = f"focus-scratch-{os.getuid()}-"
    for left in parent.glob(f"{prefix}*"):
        with contextlib.suppress(OSError):
            found = left.lstat()
            if stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid():
                with _hold(left):
                    _remove(left)
    require_room(parent)
    try:
        held = None
        while held is None:
            folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
            # Until it is held, another focus may take it for one that was left behind.
            with contextlib.suppress(BlockingIOError, FileNotFoundError):
                held = _hold(folder)
        with held:
            try:
                yield folder
            finally:
                _remove(folder)
    except OSError as error:
        if error.errno in NO_ROOM:
            raise DiskFull(parent) from error
        raise


def _hold(folder: Path) -> IO[str]:
    """Raises OSError unless the folder is ours alone. The kernel lets go when the holder dies."""
    with contextlib.ExitStack() as unless_held:
        held = unless_held.enter_context((folder / "held").open("a"))
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.fstat(held.fileno()).st_nlink:
            raise FileNotFoundError(folder)
        unless_held.pop_all()
    return held


def _remove(path: Path) -> None:
    """As far as it can be. A program under test may have made folders that can't be entered."""
    with contextlib.suppress(OSError):
        path.unlink()
    shutil.rmtree(path, ignore_errors=True)
    for parent, folders, _ in os.walk(path):
        for folder in (Path(parent, name) for name in folders):
            with contextlib.suppress(OSError):
                if not folder.is_symlink():
                    folder.chmod(stat.S_IRWXU)
    shutil.rmtree(path, ignore_errors=True)
