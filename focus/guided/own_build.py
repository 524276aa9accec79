"""The step in a user's own build, which has to train a profile for its own object files."""

import os
from pathlib import Path

from focus.errors import FocusError
from focus.guided.profilers import GENERATE, USE, GccProfiler, Profiler
from focus.toolchains.base import BuildFlags

TRAIN, PROFILE = "FOCUS_TRAIN", "FOCUS_PROFILE"


def flags(profiler: Profiler) -> BuildFlags:
    """Those of the training build or of the guided one, as the environment says."""
    if training := _folder(TRAIN):
        if _folder(PROFILE):
            raise FocusError(f"Set {TRAIN} for the first build or {PROFILE} for the second.")
        return BuildFlags((f"{GENERATE}={training}",), (GENERATE,))
    if trained := _folder(PROFILE):
        profiler.require_profile(trained)
        correction = ("-fprofile-correction",) * isinstance(profiler, GccProfiler)
        return BuildFlags((f"{USE}={trained}", *correction), ())
    return BuildFlags((), ())


def cautions() -> list[str]:
    if _folder(PROFILE):
        return []
    if training := _folder(TRAIN):
        return [
            "This is the training build, which is slow. Run it on typical inputs, and then build "
            f"everything again with {PROFILE}={training} in place of {TRAIN}."
        ]
    return [
        "The recipe is profile-guided, and this build has no profile, so it won't have the gain. "
        f"Set {TRAIN} to a folder's full path for focus, build, and run typical inputs. "
        f"Then do the same with {PROFILE}."
    ]


def _folder(variable: str) -> Path | None:
    if not (value := os.environ.get(variable)):
        return None
    if not Path(value).is_absolute():
        raise FocusError(f"{variable} is {value}. Builds change folder: give its full path.")
    return Path(value)
