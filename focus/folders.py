"""Where focus keeps things: the cache, and scratch folders that outlive no crash for long."""

import atexit
import contextlib
import errno
import fcntl
import functools
import json
import os
import shutil
import stat
import tempfile
import time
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
MOST_KEPT = 2000
"""Entries of one kind. The largest Aestimo study has half as many."""
_SPARED_SECONDS = 7 * 24 * 3600
"""An entry that was used so lately may belong to work that is yet to be resumed."""
_LEAST_FILES = 16
_SEAL, _CLAIMS = ".seal", ".claims"
_LOCK, _PARTIAL = ".lock", ".partial"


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
    `claim` says which entries are evicted.
    """
    entry = claim(name)
    if _is_intact(entry):
        return entry
    partial = Path(f"{entry}{_PARTIAL}")
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{entry}{_LOCK}"):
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


def claim(name: str) -> Path:
    """The place of the cache entry `name`, which no other process evicts while this one lives.

    What grows with use is named `kind/key`, and is evicted once it is stale. An entry with a plain
    name, such as a C library, stays for good.
    """
    entry = cache_folder() / name
    if entry.parent != cache_folder():
        # The entry may be yet to come, and the cache may be one that can only be read.
        with contextlib.suppress(OSError):
            _lock(_claims(entry.parent), entry.name, fcntl.LOCK_SH)
            os.utime(entry)
    return entry


@functools.cache
def _claims(kind: Path) -> int:
    """The file in which claims are locks. It stays open, since closing it would end them all."""
    kind.mkdir(parents=True, exist_ok=True)
    claims = os.open(kind / _CLAIMS, os.O_RDONLY | os.O_CREAT, 0o666)
    # No sooner, or resumed work could evict the entries that it has yet to reach.
    atexit.register(_evict, kind)
    return claims


def _lock(claims: int, key: str, mode: int) -> None:
    """A byte stands for each entry, so that thousands of claims take one descriptor."""
    fcntl.lockf(claims, mode, 1, zlib.crc32(os.fsencode(key)))


def _evict(kind: Path) -> None:
    with contextlib.suppress(OSError), (kind / _CLAIMS).open("r+b") as claims:
        for key in _stale(kind):
            with contextlib.suppress(BlockingIOError):  # It is claimed.
                _lock(claims.fileno(), key, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for suffix in ("", _PARTIAL, _LOCK):
                    _remove(kind / f"{key}{suffix}")
                _lock(claims.fileno(), key, fcntl.LOCK_UN)


def _stale(kind: Path) -> list[str]:
    """The keys that are neither among those used last, nor used lately."""
    used: dict[str, float] = {}
    for path in {*kind.iterdir()} - {kind / _CLAIMS}:
        # A fill that failed or was killed leaves these with no entry.
        key = path.name.removesuffix(_LOCK).removesuffix(_PARTIAL)
        with contextlib.suppress(FileNotFoundError):
            used[key] = max(used.get(key, 0), path.lstat().st_mtime)
    surplus = sorted(used, key=used.__getitem__)[:-MOST_KEPT]
    return [key for key in surplus if used[key] < time.time() - _SPARED_SECONDS]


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
    except OSError, ValueError, AttributeError:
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
                    # Renamed first, or its maker could come to hold it once it is half removed.
                    _remove(left.rename(f"{left}-left"))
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
