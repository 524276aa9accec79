"""What the commands other than `search` show on the terminal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import geometric_mean

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from focus.advice.steps import advice_in
from focus.evolving import Evolved
from focus.features import FEATURES
from focus.recipe import Step
from focus.report.summary import amount, facts, neighbours
from focus.result import Description, RunResult, SearchResult, Training
from focus.rewrites import LoopReport

_PROFILE_ROWS = 20
_MARKS = (1, 2, 5, 10, 20, 50, 100, 200, 500)


def training_table(training: Training) -> RenderableType:
    programs, found = _evolved(training) if isinstance(training, Evolved) else _searched(training)
    lines = [f"Refused {name}: {reason}" for name, reason in training.refused.items()]
    lines += found
    if training.interrupted:
        lines.append("Interrupted. The same command goes on from here.")
    return Group(programs, *(Text(f"\n{line}") for line in lines))


def _evolved(evolved: Evolved) -> tuple[Table, list[str]]:
    rows = [(name, f"{speedup:.3f}x") for name, speedup in evolved.speedups.items()]
    lines = [text for each in advice_in(evolved.steps) for text in (each.summary, f"Step: {each}")]
    lines = lines or ["No function beat LLVM's own heuristic on the corpus as a whole."]
    lines.append(
        f"{evolved.speedup:.3f}x over the baseline (geometric mean) after generation "
        f"{len(evolved.curve)}, on the programs that it was evolved for"
        f"{', in timings that are not confirmed' * evolved.noisy}. "
        f"The evaluations are in {evolved.store}."
    )
    return table(("Program", ">Speed-up"), rows), lines


def _searched(training: Training) -> tuple[Table, list[str]]:
    results = training.results
    rows = [
        (r.subject.program, str(len(r.evaluations)), f"{r.speedup:.3f}x", " ".join(r.best.steps))
        for r in results
    ]
    lines = [f"{r.subject.program}: {note}" for r in results for note in r.notes]
    if results:
        first, mean = results[0], geometric_mean(result.speedup for result in results)
        lines.append(
            f"Programs trained on: {len(results)}, refused: {len(training.refused)}. "
            f"{mean:.3f}x over the baseline in {first.unit} (geometric mean; "
            f"{first.subject.target}, {first.subject.compiler}). "
            f"The evaluations are in {training.store}."
        )
    return table(("Program", ">Evaluations", ">Speed-up", "Recipe"), rows), lines


def feature_table(description: Description) -> RenderableType:
    rows = [(f.name, f"{description.features[f.name]:.3f}", f.meaning) for f in FEATURES]
    shares = description.lesson.variance_explained
    parts = " + ".join(f"{share:.1%}" for share in shares)
    return Group(
        table(("Feature", ">Value", "Meaning"), rows),
        "",
        facts(
            {
                "Program": description.program,
                "Variance explained": f"{parts} = {sum(shares):.1%}" if shares else "none",
                "Neighbours": neighbours(description.lesson),
            }
        ),
        *(Text(f"\n{note}") for note in description.notes),
    )


def step_table(steps: Sequence[Step]) -> RenderableType:
    rows = [(step.name, step.kind, step.summary) for step in steps]
    return Group(table(("Step", "Kind", "What it does"), rows), Text(f"\n{len(steps)} steps"))


def loop_table(loops: Sequence[LoopReport]) -> RenderableType:
    """For each loop, the steps that apply, then the rewrites that don't, by reason."""
    parts: list[RenderableType] = []
    for loop in loops:
        by_verdict = defaultdict[tuple[bool, str], list[str]](list)
        for verdict in loop.verdicts:
            name = verdict.step if verdict.applies else verdict.rewrite
            by_verdict[not verdict.applies, verdict.reason].append(name)
        place = f"{loop.file.name}:{loop.line}, rank {loop.rank}{', hot' * loop.is_hot}"
        parts.append(Text(f"{loop.name} ({place})", style="bold"))
        for (refused, reason), names in sorted(by_verdict.items()):
            line = f"{'no' if refused else 'yes'}: {' '.join(names)}{f' ({reason})' * bool(reason)}"
            parts.append(
                Padding(Text(line, style="" if refused else "green"), (0, 0, 0, 2), expand=False)
            )
    return Group(*parts or [Text("The program has no loops.")])


def target_table(results: Sequence[SearchResult]) -> RenderableType:
    """One program's searches on several targets, side by side."""
    longest = max(len(result.curve) for result in results)
    marks = [count for count in _MARKS if count < longest] + [longest]
    rows = [
        ["Compiler", *(result.subject.compiler for result in results)],
        ["Baseline", *(result.subject.level for result in results)],
        ["Unit", *(result.unit for result in results)],
        ["Baseline's cost", *(amount(result.baseline.cost) for result in results)],
        ["Best cost", *(amount(result.best.cost) for result in results)],
        *(
            [f"Speed-up after {count}", *(f"{[1, *r.curve[:count]][-1]:.3f}x" for r in results)]
            for count in marks
        ),
    ]
    return table(["", *(f">{result.subject.target}" for result in results)], rows)


def run_lines(result: RunResult, with_profile: bool) -> Iterator[str]:
    if result.stderr and not result.stderr.endswith(b"\n"):
        yield ""
    yield from (f"focus: {note}" for note in result.notes)
    if result.files:
        yield f"focus: files written in the scratch folder, and not kept: {', '.join(result.files)}"
    if with_profile:
        for name, cost in sorted(result.profile.items(), key=lambda row: -row[1])[:_PROFILE_ROWS]:
            yield f"{amount(cost):>15} {cost / sum(result.profile.values()):6.1%}  {name}"
    build = " ".join([result.compiler, result.level, *result.steps])
    spent = "no cost measured" if result.cost is None else f"{result.cost:.0f} {result.unit}"
    yield f"focus: {spent} ({build})"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A heading that starts with `>` is of a column of numbers."""
    built = Table(box=None, pad_edge=False)
    for place, heading in enumerate(headings, start=1):
        built.add_column(
            Text(heading.removeprefix(">")),
            justify="right" if heading.startswith(">") else "left",
            no_wrap=place < len(headings),
            overflow="fold",
        )
    for row in rows:
        built.add_row(*map(Text, row))
    return built
