"""Shows that nothing finished is lost, and nothing is left behind, when things go wrong.

python experiments/faults.py [kills] [disk] [cache] [crowd]

Each trial has a store, scratch folders and a copy of the cache of its own, and kills only what it
has started. `disk` mounts a small tmpfs that only it can see, with util-linux's `unshare`.
"""

import argparse
import contextlib
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from focus.folders import LEAST_ROOM, cache_folder

PROGRAM = """\
#include <stdio.h>
int data[256];
int main(void) {
    FILE *out = fopen("totals.txt", "w");
    int total = 0;
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < 256; i++) total += (data[i] += i ^ round) * 3;
        fprintf(out, "%d\\n", total);
    }
    return fclose(out);
}
"""
PATIENCE = 2
"""The seconds that the children of a killed focus have to be gone."""
KILLS_A_SEARCH = 10

Rows = dict[str, tuple[str, str, str]]
"""By recipe: its outcome, its measurements and its binary."""


def require(condition: object, fault: object) -> None:
    if not condition:
        sys.exit(f"FAILED: {fault}")


@dataclass(frozen=True)
class Place:
    """Where one focus keeps things."""

    work: Path
    store: Path
    scratch: Path

    def start(self, *options: object) -> subprocess.Popen[str]:
        self.scratch.mkdir(exist_ok=True)
        search = ("search", self.work / "total.c", "--model", "none", "--length", 4)
        options = (*options, "--store", self.store, "--json")
        return subprocess.Popen(
            [sys.executable, "-m", "focus", *map(str, (*search, *options))],
            env=os.environ | {"TMPDIR": str(self.scratch), "FOCUS_CACHE": str(self.work / "cache")},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def search(self, *options: object) -> dict[str, Any]:
        found = result(self.start(*options))
        self.require_clean()
        return found

    def rows(self, *, check: bool = True) -> Rows:
        if not self.store.exists():
            return {}
        with contextlib.closing(sqlite3.connect(self.store, timeout=60)) as store:
            if check:
                require(store.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "damaged")
            if not store.execute("SELECT 1 FROM sqlite_master").fetchone():
                return {}
            query = "SELECT recipe, outcome, measurements, binary FROM evaluations"
            return {recipe: (*rest,) for recipe, *rest in store.execute(query)}

    def processes(self) -> list[str]:
        """focus and all that it starts have a TMPDIR in the scratch folder."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"TMPDIR={self.scratch}".encode() in (process / "environ").read_bytes():
                    found.append((process / "cmdline").read_text().replace("\0", " "))
        return found

    def require_no_process(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while left := self.processes():
            require(time.monotonic() < deadline, f"processes are left: {left}")
            time.sleep(0.05)

    def require_clean(self) -> None:
        self.require_no_process()
        require(not (left := [*self.scratch.iterdir()]), f"scratch folders are left: {left}")


def place(work: Path, name: str) -> Place:
    return Place(work, work / f"{name}.sqlite", work / f"{name}-scratch")


def result(search: subprocess.Popen[str]) -> dict[str, Any]:
    printed, messages = search.communicate()
    require(search.returncode == 0, messages)
    return dict(json.loads(printed))


def require_same(found: dict[str, Any], undisturbed: dict[str, Any]) -> None:
    for key in ("baseline", "evaluations", "best"):
        require(found[key] == undisturbed[key], f"{key}: {found[key]} is not {undisturbed[key]}")


def cpu_seconds(search: subprocess.Popen[str]) -> float:
    """With its children's. On a busy machine it tells how far a search is, as the clock can't."""
    fields = Path(f"/proc/{search.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def wait_until(search: subprocess.Popen[str], reached: Callable[[], object]) -> bool:
    """False if the search ended first."""
    while search.poll() is None:
        if reached():
            return True
        time.sleep(0.03)
    return False


def kills(work: Path, rng: Random, count: int) -> str:
    """Each search is killed ten times and then left to end. The first kill finds a check hung."""
    killed = amid_work = with_children = stored = 0
    # The check hangs while `hang` exists, so only a kill can end it.
    check = 'cd "$TMPDIR/.."; if [ -e hang ]; then touch hung; sleep 600; fi'
    options = ("--evals", 20, "--jobs", 2, "--check", check)
    calm = place(work, "calm")
    place(work, "warm-up").search("--evals", 1)
    before = sum(os.times()[2:4])
    undisturbed = calm.search(*options)
    whole = sum(os.times()[2:4]) - before
    while killed < count:
        here, kept = place(work, f"killed{killed}"), Rows()
        for turn in range(min(KILLS_A_SEARCH, count - killed)):
            # Later ones go further, so that every stage is hit, with the store ever fuller.
            moment = whole * rng.uniform(0.1, 0.5 + 0.02 * turn)
            with here.start(*options) as search:
                if not wait_until(search, lambda: cpu_seconds(search) > moment):  # noqa: B023
                    require_same(result(search), undisturbed)
                    break
                if turn == 0:
                    (work / "hang").touch()
                    require(wait_until(search, (work / "hung").exists), "the check never ran")
                finished = here.rows(check=False) if turn % 2 else {}
                with_children += len(here.processes()) > 1
                search.kill()
            for flag in ("hang", "hung"):
                (work / flag).unlink(missing_ok=True)
            killed += search.returncode == -signal.SIGKILL
            here.require_no_process()
            left = [*here.scratch.iterdir()]
            require(len(left) <= 1, f"scratch folders pile up: {left}")
            now = here.rows()
            require((kept | finished).items() <= now.items(), "an evaluation is lost")
            amid_work += len(now) > len(kept)
            kept = now
        found = here.search(*options)
        require_same(found, undisturbed)
        require(here.rows() == calm.rows(), "the store differs")
        require(found["recalled"] >= len(kept) - 1, "finished work was done again")
        stored += len(kept)
    return (
        f"{killed} kills, {with_children} with a child running and {amid_work} after new "
        f"evaluations; all {stored} evaluations stored by then were kept"
    )


@contextlib.contextmanager
def filled(disk: Path, spare: int) -> Iterator[None]:
    with (disk / "ballast").open("wb", buffering=0) as ballast:
        while (free := shutil.disk_usage(disk).free - spare) > 0:
            with contextlib.suppress(OSError):
                ballast.write(bytes(min(free, 1 << 20)))
    yield
    (disk / "ballast").unlink()


def disk(work: Path, rng: Random, count: int) -> str:
    """The disk fills before or during a search. Then room is made, and the search is repeated."""
    (small := work / "small").mkdir()
    subprocess.run(
        ["mount", "-t", "tmpfs", "-o", f"size={3 * LEAST_ROOM}", "tmpfs", small], check=True
    )
    options = ("--evals", 30, "--jobs", 2)
    calm = place(work, "roomy")
    undisturbed, trials = calm.search(*options), 0
    try:
        for what, after, spare in [
            # With no byte free at the start, Python itself passes TMPDIR over for /tmp.
            *(("scratch", 0, 40_000), ("scratch", 3, 0), ("scratch", 3, 40_000)),
            *(("store", after, 0) for after in (0, 3)),
        ]:
            here = place(work, f"full{(trials := trials + 1)}")
            here = replace(here, **{what: small / f"{what}{trials}"})
            with contextlib.ExitStack() as full:
                if not after:
                    full.enter_context(filled(small, spare))
                with here.start(*options) as search:
                    if after:
                        wait_until(search, lambda: len(here.rows(check=False)) >= after)  # noqa: B023
                        full.enter_context(filled(small, spare))
                    messages = search.communicate()[1]
            said = messages.splitlines()[-1]
            print(f"  {what}, {spare} bytes free after {after}: {said}", flush=True)
            require(search.returncode == 2 and "is full" in said, messages)
            here.require_clean()
            kept = here.rows()
            require(len(kept) >= after and kept.items() <= calm.rows().items(), "a false outcome")
            if after:
                require_same(here.search(*options), undisturbed)
    finally:
        subprocess.run(["umount", small], check=True)
    return f"{trials} full disks were named as the cause, and no false outcome was stored"


def cache(work: Path, rng: Random, count: int) -> str:
    """Every file of the cache is damaged. The first repair is killed, and two then share one."""
    options = ("--evals", 3, "--jobs", 1)
    undisturbed = place(work, "intact").search(*options)
    files = sorted(file for file in (work / "cache").glob("*/*") if file.name != ".seal")
    damages: list[Callable[[bytes], bytes]] = [
        lambda content: content[: len(content) // 2],
        lambda content: bytes(len(content)),
        lambda content: content[:-8] + rng.randbytes(8),
    ]
    for file in files:
        file.write_bytes(rng.choice(damages)(file.read_bytes()))
    first, second = place(work, "first"), place(work, "second")
    with first.start(*options) as search:
        require(wait_until(search, lambda: any(work.glob("cache/*.partial/*/cache"))), "no repair")
        search.kill()
    first.require_no_process()
    for here, search in [(here, here.start(*options)) for here in (first, second)]:
        require_same(result(search), undisturbed)
        here.require_clean()
    require(not [*work.glob("cache/*.partial")], "a half-made entry is left")
    return f"{len(files)} damaged files were made again, and the searches were the same"


def crowd(work: Path, rng: Random, count: int) -> str:
    """Eight searches make one new store at once. Each pair has one seed, and races for its rows."""
    here = place(work, "crowd")
    searches = [here.start("--evals", 5, "--jobs", 1, "--seed", n // 2) for n in range(8)]
    results = [*map(result, searches)]
    here.require_clean()
    rows = here.rows()
    for one, twin in zip(results[::2], results[1::2], strict=True):
        require_same(one, twin)
        for each in one["evaluations"]:
            outcome, measured, _ = rows.get(" ".join(each["steps"]), ("lost", "{}", ""))
            stored = (outcome, json.loads(measured).get("speed"))
            require(stored == (each["outcome"], each["cost"]), f"{each} is stored as {stored}")
    return f"8 searches shared a store, which has all of their {len(rows)} evaluations"


TRIALS = {trial.__name__: trial for trial in (kills, disk, cache, crowd)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=", ".join(TRIALS))
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unshared", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    for name in given.trials or TRIALS:
        if name == "disk" and not given.unshared:
            again = (sys.executable, __file__, "disk", "--unshared")
            require(subprocess.run(["unshare", "-rm", *again]).returncode == 0, name)
            continue
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            (work / "total.c").write_text(PROGRAM)
            for seal in cache_folder().glob("runtime-au1500-????????????/.seal"):
                shutil.copytree(seal.parent, work / "cache" / seal.parent.name)
            print(f"{name}: {TRIALS[name](work, Random(given.seed), given.kills)}", flush=True)


if __name__ == "__main__":
    main()
