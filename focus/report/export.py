"""Fills the folder that `--out` names, and never over a file that focus didn't write."""

import contextlib
import os
from pathlib import Path

from focus.errors import FocusError
from focus.report import files
from focus.report.changes import CHANGES, edits_in, unified_diff
from focus.report.recipe_file import SavedRecipe, file_hash, read_recipe, root_of, text_hash
from focus.report.replay import Replay, asks
from focus.report.script import build_script
from focus.result import SearchResult

_RECIPE, _GENERATED = "recipe.json", "generated"
_EXECUTABLES = ("baseline", "tuned", "build.sh")
# It keeps the edited copies from being taken for sources, should --out lie in the program's folder.
_TAG = {f"{_GENERATED}/CACHEDIR.TAG": b"Signature: 8a477f597d28d172789f06886806bc55\n"}


def prepare_folder(folder: Path) -> Path:
    """Make sure, before a search, that its results can be saved without losing the user's files."""
    with files.writing(folder):
        ours = _written_before(folder)
        taken = [folder / name for name in (_RECIPE, *_EXECUTABLES, CHANGES)]
        generated = folder / _GENERATED
        taken += generated.iterdir() if generated.is_dir() else [generated]
    for path in taken:
        files.require_writable(path, ours=path in ours)
    return folder


def write_folder(result: SearchResult, folder: Path) -> None:
    program, best = result.program, result.best
    replay = None
    if asks(best.plan):
        replay = Replay.record(best.plan, program, best.binary, result.options.workers)
    script, generated = build_script(best.plan, replay)
    edits = edits_in(best.plan, program) if best.steps else {}
    executables = (result.baseline.binary, best.binary, os.fsencode(script))
    contents = dict(zip(_EXECUTABLES, executables, strict=True))
    if generated:
        contents |= _TAG | {f"{_GENERATED}/{name}": text for name, text in generated.items()}
    if edits:
        contents[CHANGES] = unified_diff(edits, root_of(program))
    saved = SavedRecipe.of(result).about(program, result.options.granularity, edits)
    written = {name: text_hash(content) for name, content in contents.items()}
    recipe = saved.model_copy(update={"written": written}).model_dump_json(indent=2) + "\n"
    with files.writing(folder):
        for path in _written_before(folder):
            path.unlink()
        for name, content in {_RECIPE: recipe.encode(), **contents}.items():
            path = folder / name
            path.parent.mkdir(exist_ok=True)
            path.touch(0o777 if name in _EXECUTABLES else 0o666, exist_ok=False)
            path.write_bytes(content)


def _written_before(folder: Path) -> set[Path]:
    """The files that an earlier search wrote here, and that nobody has changed since."""
    with contextlib.suppress(FocusError):
        saved = read_recipe(folder / _RECIPE)
        # A recipe is data, so what it lists counts only where focus itself writes.
        places = [*(folder / name for name in (*_EXECUTABLES, CHANGES))]
        places += folder.glob(f"{_GENERATED}/*")
        hashes = {folder / name: digest for name, digest in saved.written.items()}
        if saved.written:
            return {folder / _RECIPE, *(p for p in places if hashes.get(p) == (file_hash(p) or 0))}
    return set()
