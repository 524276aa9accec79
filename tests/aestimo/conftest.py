import shutil
from pathlib import Path

import pytest

from focus.folders import cache_folder

EXAMPLE = Path(__file__).parents[2] / "examples" / "aestimo"
SLOW_TO_SET_UP = ("gcc-flags-", "host-tools-", "llvm-steps-", "runtime-")


@pytest.fixture(scope="session")
def example():
    return EXAMPLE


@pytest.fixture(scope="session", params=["gcc", "clang-19"])
def compiler(request):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    return request.param


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    """No builds or timings of earlier test runs, but the tools that are slow to set up."""
    folder, usual = tmp_path_factory.mktemp("cache"), cache_folder()
    for entry in usual.glob("*"):
        if entry.is_dir() and entry.name.startswith(SLOW_TO_SET_UP):
            (folder / entry.name).symlink_to(entry)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOCUS_CACHE", str(folder))
        yield folder
