"""Where focus keeps things: the cache, and scratch folders that outlive no crash for long."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import platformdirs
from filelock import FileLock

from focus.errors import FocusError


def cache_folder() -> Path:
    return Path(os.environ.get("FOCUS_CACHE") or platformdirs.user_cache_path("focus")).absolute()


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """The cache entry `name`. If it is missing, one process fills it while the others wait."""
    entry = cache_folder() / name
    if entry.exists():
        return entry
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{entry}.lock"):
            if not entry.exists():
                partial = Path(f"{entry}.partial")
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                fill(partial)
                partial.rename(entry)
    except OSError as error:
        raise FocusError(
            f"Can't write the cache: {error}. Set FOCUS_CACHE to a folder that you can write to."
        ) from error
    return entry


@contextlib.contextmanager
def scratch(parent: Path | None = None) -> Iterator[Path]:
    """A private temporary folder. Those that a killed focus left behind are removed first."""
    temporary = parent or Path(tempfile.gettempdir())
    prefix = f"focus-scratch-{os.getuid()}-"
    for left in temporary.glob(f"{prefix}*/held"):
        with contextlib.suppress(OSError), left.open() as held:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(left.parent)
    with tempfile.TemporaryDirectory(None, prefix, temporary, ignore_cleanup_errors=True) as name:
        folder = Path(name)
        # The kernel drops the lock when its owner dies. Locking before the rename means that no
        # other focus ever sees a live folder unlocked.
        with (folder / "holding").open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            (folder / "holding").rename(folder / "held")
            yield folder
