"""The speed-up after N evaluations on held-out programs, beside OpenTuner and random search.

    python experiments/headline [EVENT...] [--corpus DIR]

Every search is live, and each result is kept, so the same command goes on after a stop. Without
--corpus it measures the programs of experiments/measured.toml, and writes the tables and the plot
into docs/. The event `host` needs a quiet machine.
"""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

import tables
from contest import read_results
from entrants import AUTO, ENTRANTS, RIVAL
from events import EVENTS, rewritten, run
from record_training_data import LISTS, ROOT

from focus.folders import cache_folder

DOCS = ROOT / "docs"
PLOTTED = {"au1500": "Au1500, integer programs", "c6713": "C6713, all programs"}


def groups(name: str, table: tables.Table, own: bool) -> dict[str, tables.Table]:
    """The first is the one that the headline is about."""
    members = {"All programs": {*table}}
    if own and name == "au1500":
        floating = {*LISTS["floating"]}
        members = {"Integer programs": {*table} - floating, "Soft-float programs": floating}
    if own and name in PLOTTED:
        members["Integer DSP programs" if name == "au1500" else "DSP programs"] = rewritten(name)
    parts = {title: {p: table[p] for p in table if p in names} for title, names in members.items()}
    return {title: part for title, part in parts.items() if part}


def sections(name: str, table: tables.Table, own: bool) -> Iterator[str]:
    parts = groups(name, table, own)
    yield from (tables.summary(title, part) for title, part in parts.items())
    first = next(iter(parts.values()))
    if name != "host" and all({AUTO, RIVAL} <= {*results} for results in first.values()):
        yield tables.race(first)


def fill(page: Path, name: str, text: str) -> None:
    """Replace what stands between the two comments that name the event."""
    mark = f"<!-- {name} -->"
    between = re.compile(f"{mark}.*?{mark}", re.DOTALL)
    filled = between.sub(lambda _: f"{mark}\n{text}\n{mark}", page.read_text(encoding="utf-8"))
    page.write_text(filled, encoding="utf-8")


def publish(given: argparse.Namespace) -> None:
    own, plotted = not given.corpus, {}
    for name in EVENTS:
        table = {p.stem: read_results(p) for p in sorted((given.results / name).glob("*.json"))}
        if not table:
            continue
        text, details = "\n\n".join(sections(name, table, own)), tables.details(table)
        if name in (given.events or EVENTS):
            print(f"\n## {name}\n\n{text}\n\n{details}")
        if own and not given.programs and not given.entrants:
            fill(DOCS / "results.md", name, text)
            fill(DOCS / "results-by-program.md", name, details)
            plotted[name] = next(iter(groups(name, table, own).values()))
    if {*PLOTTED} <= {*plotted}:
        tables.plot(
            {title: plotted[name] for name, title in PLOTTED.items()}, DOCS / "headline.png"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("events", nargs="*", metavar="EVENT", help=", ".join(EVENTS))
    parser.add_argument("--corpus", type=Path, help="other programs, whose tables are only printed")
    parser.add_argument("--programs", nargs="+", help="only these")
    parser.add_argument("--entrants", nargs="+", choices=ENTRANTS, help="only these")
    parser.add_argument("--seeds", type=int, help="at most")
    parser.add_argument("--evals", type=int, help="at most")
    for option in ("--cflags", "--toolchain", "--compiler"):
        parser.add_argument(option)
    parser.add_argument("--counter", help="what the host measures, if not the clock")
    parser.add_argument("--time-again", action="store_true", help="the host's winners")
    parser.add_argument("--results", type=Path, help="where each search's figures are kept")
    parser.add_argument("--work", type=Path, default=cache_folder() / "headline")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    given = parser.parse_args()
    if given.corpus:
        given.work /= given.corpus.resolve().name
    given.results = given.results or (
        given.work if given.corpus else Path(__file__).with_name("results")
    )
    for name in given.events or EVENTS:
        run(name, given)
    publish(given)


if __name__ == "__main__":
    main()
