"""The training runs, as one task of a build."""

import contextlib
import gzip
import hashlib
import os
import shlex
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from focus.folders import cache_folder, claim, require_room
from focus.guided.profilers import Profiler
from focus.program.records import Input
from focus.toolchains.plan import OUTPUT, Generated, Task

_SCRIPT = """\
set -eu
binary=$PWD/$1 profile=$PWD/$2 kept=$3
counts=$(mktemp -d)
export GCOV_PREFIX="$counts" GCOV_PREFIX_STRIP=999 LLVM_PROFILE_FILE="$counts/%m.profraw"
{runs}
if [ -z "$(find "$counts" -type f -size +0)" ]; then
    echo "The training run wrote no profile. It must return from main or call exit." >&2
    exit 1
fi
{pack}
mkdir -p "$(dirname "$kept")"
gzip <"$profile" >"$kept.$$"
mv -n "$kept.$$" "$kept" || :
rm -rf "$kept.$$" "$counts"
gzip -d <"$kept" >"$profile"
"""


def profile(
    instrumented: Task, inputs: Sequence[Input], profiler: Profiler, identity: str
) -> Generated | Task:
    """The task that trains, or the profile itself once that has run.

    Threads, clocks and addresses make counts differ from run to run, and a recipe must always give
    the same binary. So the first profile is kept in the cache, under `identity`, which must cover
    the compiler and the content of the sources and inputs.
    """
    runs = "\n".join(line for given in inputs for line in _run(given))
    script = Generated("train.sh", os.fsencode(_SCRIPT.format(runs=runs, pack=profiler.pack)))
    training = Task("profile", ("sh", script, instrumented, OUTPUT))
    name = hashlib.sha256(f"{identity} {training.key}".encode()).hexdigest()[:32]
    kept = claim(f"profiles/{name}.gz")
    if content := _recall(kept):
        return Generated(training.name, content)
    with contextlib.suppress(FileNotFoundError):
        require_room(cache_folder())  # Or a full disk would count as the recipe's failure.
    return replace(training, words=(*training.words, str(kept)))


def _recall(kept: Path) -> bytes:
    """Nothing if it is missing, or if gzip's checksum shows that it is damaged."""
    try:
        packed = kept.read_bytes()
    except OSError:
        return b""
    with contextlib.suppress(gzip.BadGzipFile, EOFError, zlib.error):
        if content := gzip.decompress(packed):
            return content
    kept.unlink(missing_ok=True)
    return b""


def _run(given: Input) -> Iterator[str]:
    """In a scratch folder of its own. Any exit status will do: the guided build is checked."""
    folders = {*given.folders, *(str(PurePath(name).parent) for name, _ in given.files)}
    yield 'run=$(mktemp -d); cd "$run"'
    yield shlex.join(["mkdir", "-p", "--", ".", *sorted(folders)])
    for name, original in given.files:
        yield f"cat {shlex.quote(str(original))} >{shlex.quote(name)}"
    # A stream can be read only once, and that is for the run itself.
    stdin = shlex.quote(str(given.stdin)) if given.stdin and given.stdin.is_file() else os.devnull
    yield f'HOME=. TZ=UTC0 "$binary" {shlex.join(given.args)} <{stdin} >/dev/null 2>&1 || :'
    yield 'cd ..; rm -rf "$run"'
