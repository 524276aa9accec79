"""The kept results as Markdown tables and as a plot."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean, median

from contest import Results, Run
from entrants import AUTO, ENTRANTS, RANDOM, RIVAL, SINGLE

from focus.report.page import drawing

BUDGETS = (2, 5, 25, 50)
type Table = Mapping[str, Results]
"""By program."""

_LINES = {AUTO: drawing.TUNED, RIVAL: drawing.WARM, RANDOM: drawing.MUTED}


def speedup(runs: Sequence[Run], evaluations: int) -> float:
    return geometric_mean(run.best(evaluations) for run in runs)


def summary(title: str, table: Table) -> str:
    """Each cell is the geometric mean over programs and seeds, and the median over programs."""

    def cell(name: str, budget: int) -> str:
        if not all(_reaches(results, name, budget) for results in table.values()):
            return ""
        values = [speedup(results[name], budget) for results in table.values()]
        return f"{geometric_mean(values):.3f} ({median(values):.3f})"

    budgets = _budgets(table)
    rows = ([name, *(cell(name, budget) for budget in budgets)] for name in ENTRANTS)
    return _markdown(
        [f"{title} ({len(table)})", *map(str, budgets)], (r for r in rows if any(r[1:]))
    )


def details(table: Table) -> str:
    last = _budgets(table)[-1]
    wanted = [(AUTO, 2), (AUTO, 5), *((name, last) for name in ENTRANTS if name != SINGLE)]
    wanted += [(name, 5) for name in ("IID", "Markov")]
    columns = [
        (name, budget)
        for name, budget in dict.fromkeys(wanted)
        if budget in _budgets(table) and any(_reaches(r, name, budget) for r in table.values())
    ]
    rows = (
        [program, *(f"{speedup(r[n], b):.2f}" if _reaches(r, n, b) else "" for n, b in columns)]
        for program, r in table.items()
    )
    return _markdown(["Program", *(f"{name} {budget}" for name, budget in columns)], rows)


def race(table: Table) -> str:
    """How long `auto` takes to reach what OpenTuner's longest searches found."""
    rival = [results[RIVAL][0] for results in table.values()]
    budget = rival[0].budget
    goal = geometric_mean(run.best(budget) for run in rival)
    spent = sum(run.seconds[-1] for run in rival) / len(rival)
    told = f"OpenTuner reaches {goal:.3f}x in {budget} evaluations and {spent:.1f} s a program."
    runs = [run for results in table.values() for run in results[AUTO]]
    for count in range(1, runs[0].budget + 1):
        if speedup(runs, count) >= goal:
            own = sum(run.seconds[:count][-1] for run in runs) / len(runs)
            share = f"{own / spent:.0%} of the time"
            return f"{told} `auto` passes that in {count} and {own:.1f} s: {share}."
    return f"{told} `auto` does not reach that."


def plot(tables: Mapping[str, Table], path: Path) -> None:
    with drawing.house_style():
        figure = drawing.Figure((4.2 * len(tables), 3.2), layout="constrained")
        for place, (title, table) in enumerate(tables.items(), 1):
            axes, counts = figure.add_subplot(1, len(tables), place), range(1, BUDGETS[-1] + 1)
            for name, colour in _LINES.items():
                each = [results[name] for results in table.values()]
                means = [geometric_mean(speedup(runs, n) for runs in each) for n in counts]
                axes.plot(counts, means, color=colour, label="focus" if name == AUTO else name)
            axes.set(title=title, xlabel="Evaluations", xscale="log", ylim=(1, None))
            axes.set_xticks([1, 2, 5, 10, 25, 50], labels=["1", "2", "5", "10", "25", "50"])
            axes.minorticks_off()
        figure.axes[0].set(ylabel="Speed-up over -O3, simulated")
        figure.axes[0].legend(loc="lower right")
        path.write_bytes(drawing.as_file(figure, path.suffix[1:]))


def _budgets(table: Table) -> list[int]:
    runs = [run for results in table.values() for each in results.values() for run in each]
    most = min(BUDGETS[-1], max(run.budget for run in runs))
    if any(run.confirmed is not None for run in runs):
        return [most]  # Only the winner was timed again.
    return [*(budget for budget in BUDGETS if budget < most), most]


def _reaches(results: Results, name: str, budget: int) -> bool:
    runs = results.get(name, [])
    return bool(runs) and (name == SINGLE or all(run.budget >= budget for run in runs))


def _markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] + ["---:"] * (len(headings) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
