"""`focus cc`: stands in for the compiler, to record a build or to apply a recipe in it.

It runs once for each file, so recording imports next to nothing.
"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from focus.errors import FocusError
from focus.program.recording import is_compiler, is_probe, record
lazy from focus.report.applying import apply

USAGE = """\
Usage: focus cc [--recipe FILE] [COMPILER] ARGUMENT...

Stands in for the compiler, as in `make CC="focus cc"`, and records the build for `focus search`.
With --recipe or FOCUS_RECIPE, it applies that recipe instead.
The real compiler is COMPILER, or else FOCUS_CC, or else cc.\
"""


def cc(arguments: Sequence[str]) -> NoReturn:
    """Ends with the compiler's own exit status."""
    words, recipe = list(arguments), os.environ.get("FOCUS_RECIPE")
    if words[:1] == ["--recipe"]:
        words[:2] = ["=".join(words[:2])]
    if words and words[0].startswith("--recipe="):
        recipe = words.pop(0).partition("=")[2]
    if words in ([], ["--help"], ["--recipe"]):
        print(USAGE)
        sys.exit(0 if words == ["--help"] else 2)
    if not is_compiler(words[0]):
        words[:0] = os.environ.get("FOCUS_CC", "").split() or ["cc"]
    folder = Path.cwd()
    if not recipe:
        try:
            record(words, folder)
        except (OSError, FocusError) as error:
            print(f"focus: This command is not recorded: {error}", file=sys.stderr)
    elif not is_probe(words, folder) and (status := apply(Path(recipe), words, folder)) is not None:
        sys.exit(status)
    try:
        os.execvp(words[0], words)
    except OSError as error:
        raise FocusError(f"Can't run {words[0]}: {error.strerror}.") from error
