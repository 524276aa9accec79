"""Times every command and Python function on small and large inputs, as a Markdown table.

python experiments/time_commands.py [--only NAME] [--corpus DIR] [PROGRAM...]

Each figure is from one fresh process. CPU time includes compilers, and memory is the peak of the
largest process. The cache has its C libraries already, but no result of an earlier run.
Searches try two recipes of two steps.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from random import Random

from focus.folders import cache_folder

ROOT = Path(__file__).resolve().parents[1]
SIDES = ("command", "function")
SINGULAR = {"targets": "target", "logs": "log"}
RESULTS = ("states-", "aestimo")
"""The cache's entries that would let a second run skip its work."""

LOOPS = (
    "for (int i = 1; i < n; i++) {{\n    a[i] = a[i - 1] * {0} + b[i];\n    sum += a[i] >> 3;\n}}",
    "for (int i = 0; i < n / 8; i++)\n    for (int j = 0; j < 8; j++)\n"
    "        b[i * 8 + j] += a[j * 8 + i] * {0};",
    "for (int i = 0; i < n; i++)\n    if (a[i] % {0} > b[i] % 7)\n        sum ^= a[i] + {0};",
    "while (sum > {0}) {{\n    b[sum & 63]++;\n    sum /= 3;\n}}",
)
ARRAYS = "unsigned *a, unsigned *b, int n"


class Row:
    """One call, as a command and as a function. Either name may be empty."""

    def __init__(self, command: str, function: str, title: str, /, *args: str, **options: object):
        """`SIDE` in a value keeps the function's files apart from the command's."""
        self.command, self.function, self.title = command, function, title
        self.args, self.options = args, options
        self.needs: Row | None = None

    def after(self, other: Row) -> Row:
        self.needs = other
        return self

    def words(self, side: str) -> list[str]:
        if side == "function":
            call = f"found = focus.{self.function}(*{self.args}, **{self.options})"
            finish = "isinstance(found, typing.Iterator) and list(found)"
            words = ["-c", f"import focus, typing; {call}; {finish}"]
        else:
            words = ["-m", "focus", *self.command.split(), *self.flags(), *self.args]
        return [sys.executable, *(word.replace("SIDE", side) for word in words)]

    def flags(self) -> Iterator[str]:
        for name, value in self.options.items():
            for each in value if isinstance(value, list) else [value]:
                text = ",".join(each) if isinstance(each, tuple) else each
                yield f"--{SINGULAR.get(name, name)}" + ("" if each is True else f"={text}")


def program_rows(corpus: Path, own: list[Path]) -> Iterator[Row]:
    small, table = ("57 lines", "sharpen.c"), ("table of 250,000 numbers", "table.c")
    long, files = ("3,000 lines", "long.c"), ("50 files", "files")
    tiny = {"evals": 2, "length": 2}

    def on_each(command: str, function: str, **options: object) -> list[Row]:
        """A function does its command's work, so one large input is enough for it."""
        shapes = [small, table, long, files, *((path.name, str(path)) for path in own)]
        return [Row(command, function * (s in shapes[:2]), *s, **options) for s in shapes]

    yield from (searches := on_each("search", "search", **tiny))
    for number, search in enumerate(searches):
        search.options["out"] = f"tuned-SIDE-{number}"
    inputs = [f"1 {number % 7} {number}" for number in range(30)]
    yield Row("search", "", "57 lines, 30 inputs", "sharpen.c", args=inputs, **tiny)
    informed = ("57 lines, store of 50,000", "sharpen.c")
    yield (in_large := Row("search", "", *informed, store="large.sqlite", **tiny))
    for shape in (small, table):
        yield Row("", "compare", *shape, targets=["au1500", "host"], objective="size", **tiny)
        yield Row("enumerate", "enumerate_space", *shape, steps=("licm", "gvn"), length=2)
    for title, folder in (("1 program", "one"), (corpus.name, str(corpus))):
        yield Row("train", "train", title, corpus=folder, store="trained-SIDE.sqlite", **tiny)
    yield Row("train --corpus one --dry-run", "job_script", "", cluster="pbs")
    yield from (row for row in on_each("run", "run") if row.title not in (long[0], files[0]))
    yield from on_each("features", "describe")
    yield Row("steps", "steps", "")
    yield from on_each("steps", "loops")
    yield Row("report", "report", *small, store="command.sqlite").after(searches[0])
    yield Row("report", "report", *informed, store="large.sqlite").after(in_large)
    for number in (0, 3):
        search, tuned = searches[number], f"tuned-command-{number}"
        yield Row("export", "export", search.title, tuned, format="make").after(search)
    for command in ("cc gcc -c", "cc --recipe recipe.json gcc -c"):
        yield from (Row(command, "", *shape) for shape in (small, long))


def other_rows() -> Iterator[Row]:
    yield Row("toolchain list", "", "")
    yield Row("aestimo", "aestimo", "4 logs of 4 decisions", logs="aestimo/four-logs.csv")
    yield Row("aestimo", "aestimo", "50 logs of 50,000 decisions", logs="logs.csv")
    yield Row("aestimo", "", "6 inputs", "aestimo/survey.c", inputs="aestimo/inputs", pairs=0)
    yield Row("libfinch", "build_libfinch", "", out="libfinch-SIDE")
    for title, spec in (("1 benchmark", "1.spec"), ("20 benchmarks", "20.spec")):
        yield Row("finch", "evolve", title, spec, gens=2, popsize=20, out=f"SIDE-{spec}")
        yield Row("finch --preflight", "preflight", title, spec)
        yield Row("fanalyzer", "analyze", title, expr="function.l", benches=spec)
    for title, name in (("1,000 evaluations", "small"), ("50,000 evaluations", "large")):
        store, archive, pooled = f"{name}.sqlite", f"SIDE-{name}.jsonl.gz", f"SIDE-{name}.sqlite"
        yield Row("store list", "list_store", title, store=store)
        yield Row("", "read_store", title, store=store)
        yield (export := Row("store export", "export_store", title, store=store, out=archive))
        yield Row("store import", "import_store", title, archive, store=f"new-{pooled}").after(
            export
        )
        yield (merge := Row("store merge", "merge_store", title, store, store=pooled))
        yield Row("store prune", "prune_store", title, "*", store=pooled, yes=True).after(merge)


def functions(rng: Random, name: str, count: int) -> str:
    """Functions of three loops each, and one more, `name`, that calls them through a table."""
    text, parts = "", [f"{name}_{at}" for at in range(count)]
    for part in parts:
        loops = "\n".join(loop.format(rng.randrange(3, 999)) for loop in rng.sample(LOOPS, 3))
        text += f"static unsigned {part}({ARRAYS})\n{{\nunsigned sum = a[1];\n"
        text += f"{loops}\nreturn sum;\n}}\n\n"
    return (
        f"{text}unsigned (*{name}_parts[])({ARRAYS}) = {{{', '.join(parts)}, 0}};\n"
        f"unsigned {name}({ARRAYS})\n{{\nunsigned sum = 0;\n"
        f"for (int i = 0; {name}_parts[i]; i++)\nsum += {name}_parts[i](a, b, n);\n"
        "return sum;\n}\n"
    )


def caller(names: list[str], data: str = "{1}") -> str:
    """A `main` that spends most of its time in the first of the functions."""
    declarations = "".join(f"unsigned {name}({ARRAYS});\n" for name in names)
    calls = "".join(f"sum += {name}(a, b, 63 + argc);\n" for name in names)
    return (
        f"#include <stdio.h>\n{declarations}const unsigned data[] = {data};\n"
        "unsigned a[64], b[64];\nint main(int argc, char **argv)\n{\nunsigned sum = 0;\n"
        f"for (int i = 0; i < {30 * len(names)}; i++) {{\n"
        "a[i % 64] = data[sum % (sizeof data / sizeof *data)];\n"
        f'sum += {names[0]}(a, b, 63 + argc);\n}}\n{calls}printf("%u\\n", sum);\n}}\n'
    )


def generate(folder: Path) -> None:
    import large_store
    from aestimo_scale import write_logs

    import focus

    shutil.copytree(ROOT / "examples", folder)
    os.chdir(folder)
    rng, parts = Random(0), [f"part{at}" for at in range(49)]
    numbers = "".join(
        f"{rng.randrange(-9999, 9999)},{chr(10) * (at % 10 == 9)}" for at in range(250_000)
    )
    benchmark = f'newbench {{ compile = "{folder}/proxycomp"; }}\n'
    for name, text in {
        "one/sharpen.c": Path("sharpen.c").read_text(),
        "long.c": functions(rng, "work", 180) + caller(["work"]),
        "table.c": functions(rng, "work", 1) + caller(["work"], f"{{{numbers}}}"),
        "files/main.c": caller(parts),
        **{f"files/{part}.c": functions(rng, part, 4) for part in parts},
        "recipe.json": '{"steps": ["c-unroll-4"]}',
        "1.spec": benchmark,
        "20.spec": benchmark * 20,
        "function.l": "(cmul (barg $b0) (darg $d0) (darg $d1))",
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    write_logs(Path("logs.csv"), inputs=50, decisions=50_000, kinds=5)
    for name, large_store.PROGRAMS in (("small", 1), ("large", 50)):
        large_store.fill(path := Path(f"{name}.sqlite"))
        with large_store.Store(path) as store, store.writing() as connection:
            connection.execute("UPDATE searches SET summary = NULL")  # There is nothing to report.
    for target in ("au1500", "host"):
        focus.run("sharpen.c", target=target, recipe=["licm"])
    for side in SIDES:
        Path(f"cache-{side}").mkdir()
        for entry in cache_folder().iterdir():
            if entry.is_dir() and not entry.name.startswith(RESULTS):
                Path(f"cache-{side}", entry.name).symlink_to(entry)
    focus.build_libfinch(".")
    link = "gcc -Iinclude finch/proxycomp.c lib/libfinch.a -o proxycomp"
    subprocess.run(link.split(), check=True)


@cache
def measure(row: Row, side: str, folder: Path) -> str:
    """Wall seconds, CPU seconds and megabytes, as cells."""
    if not getattr(row, side):
        return "| |"
    if row.needs:
        for each in SIDES:
            measure(row.needs, each, folder)
    own = {"FOCUS_STORE": f"{folder}/{side}.sqlite", "FOCUS_CACHE": f"{folder}/cache-{side}"}
    words, started = row.words(side), time.perf_counter()
    with (folder / "log").open("w") as log:
        child = subprocess.Popen(
            words,
            cwd=folder,
            env=os.environ | own,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        _, status, used = os.wait4(child.pid, 0)
    wall, cpu = time.perf_counter() - started, used.ru_utime + used.ru_stime
    if status:
        print(shlex.join(words), (folder / "log").read_text()[-1000:], sep="\n", file=sys.stderr)
        return "failed | |"
    return f"{wall:.1f} | {cpu:.1f} | {used.ru_maxrss >> 10}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("programs", nargs="*", type=Path, help="more programs to time")
    parser.add_argument("--corpus", type=Path, default=ROOT / "corpus" / "graph")
    parser.add_argument("--only", action="append", metavar="NAME", help="a command or a function")
    given = parser.parse_args()
    own = [path.resolve() for path in given.programs]
    rows = [
        row
        for row in (*program_rows(given.corpus.resolve(), own), *other_rows())
        if not given.only or {*given.only} & {row.command.partition(" ")[0], row.function}
    ]
    if not rows:
        parser.error(f"no command or function is named {' or '.join(given.only)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "inputs")
        # A child's peak memory starts at its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(generate, folder).result()
        print("| Input | Command | Wall s | CPU s | MB | Function | Wall s | CPU s | MB |")
        print("|---" * 9 + "|")
        cells = []
        for row in rows:
            cells += (f"{getattr(row, side)} | {measure(row, side, folder)}" for side in SIDES)
            print(f"| {row.title} | {' | '.join(cells[-2:])} |", flush=True)
    sys.exit(any("| failed" in cell for cell in cells))


if __name__ == "__main__":
    main()
