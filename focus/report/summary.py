"""A search's result for the terminal."""

from collections import Counter

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from focus.advice.steps import advice_in
from focus.evaluation.ratio import CONFIDENCE, Ratio
from focus.learning import Lesson
from focus.recipe import Outcome
from focus.result import Ending, SearchResult

_NEIGHBOURS_NAMED = 5
_EVERY_ROW_UP_TO = 50
_MOST_TRADE_OFFS = 6
_ENDINGS = {
    Ending.EXHAUSTED: "The search ended early: new recipes no longer gave new binaries.",
    Ending.TIME: "The search ran out of --time. The same command goes on from here.",
    Ending.INTERRUPTED: "Interrupted. The same command goes on from here.",
}


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 or value == int(value) else f"{value:.4g}"


def facts(rows: dict[str, str]) -> Table:
    """Labelled lines. Text is never read as markup, since it holds users' names."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in rows.items():
        table.add_row(label, Text(text))
    return table


def neighbours(lesson: Lesson) -> str:
    nearest, others = lesson.teachers[:_NEIGHBOURS_NAMED], lesson.teachers[_NEIGHBOURS_NAMED:]
    named = ", ".join(f"{teacher.program} ({teacher.distance:.2f})" for teacher in nearest)
    named += f" and {len(others)} more" if others else ""
    seen = "\nThe model has seen this program or a variant; --held-out hides it." * lesson.seen
    return named + seen or "none"


def summary(result: SearchResult) -> RenderableType:
    subject, options = result.subject, result.options
    others = [f"{n}: {amount(cost)}" for n, cost in result.levels.items() if n != subject.level]
    counted = f", counting {options.function}" if options.function else ""
    setting = {
        "Program": subject.program + counted,
        "Target": f"{subject.target}, built with {subject.compiler}",
        "Baseline": f"{subject.level}: {amount(result.baseline.cost)} {result.unit}"
        + (f" ({'; '.join(others)})" if others else ""),
        **({} if result.noise is None else {"Noise": f"{result.noise:.1%} between two timings"}),
        "Search": f"model {options.model}, searcher {options.searcher}, seed {options.seed}",
        "Neighbours": neighbours(result.lesson),
    }
    notes = [*result.notes, *filter(None, [_ENDINGS.get(result.ending)])]
    return Group(
        facts(setting),
        "",
        _evaluations(result),
        "",
        facts(_verdict(result)),
        *(Text(f"\n{note}", style="yellow") for note in notes),
    )


def _evaluations(result: SearchResult) -> Table:
    """Every evaluation of a short search; of a long one, those that improved and the last."""
    table = Table(box=None, pad_edge=False)
    for heading in ("Evaluation", "Outcome", result.unit.capitalize(), "Speed-up so far"):
        table.add_column(Text(heading), justify="left" if heading == "Outcome" else "right")
    total, curve = len(result.evaluations), [1.0, *result.curve]
    for number, scored in enumerate(result.evaluations, start=1):
        improved = curve[number] > curve[number - 1]
        if total <= _EVERY_ROW_UP_TO or improved or number == total:
            outcome = scored.evaluation.outcome
            beyond_bound = "over the bound" if outcome is Outcome.OK else ""
            cost = beyond_bound if scored.cost is None else amount(scored.cost)
            style = "green" if improved else None
            table.add_row(str(number), outcome, cost, f"{curve[number]:.3f}x", style=style)
    return table


def _verdict(result: SearchResult) -> dict[str, str]:
    best, level = result.best, result.subject.level
    outcomes = Counter(scored.evaluation.outcome for scored in result.evaluations)
    if best.steps:
        verdict = {
            "Result": f"{result.speedup:.3f}x over {level}: {amount(best.cost)} {result.unit}, "
            "output checked",
            "Recipe": " ".join(best.steps),
        }
        if advice := advice_in(best.steps):
            verdict["Functions"] = "\n".join(each.summary for each in advice)
    elif result.unconfirmed:
        verdict = {
            "Result": f"No gain is confirmed yet, so the answer is the baseline, {level}.",
            "Unconfirmed": " ".join(result.unconfirmed.recipe),
        }
    else:
        failed = outcomes and not outcomes[Outcome.OK]
        why = "Every candidate failed" if failed else "No candidate was better"
        why += " when timed again" if result.timed else ""
        verdict = {"Result": f"{why}, so the answer is the baseline, {level}."}
    if result.timed:
        verdict["Timed again"] = f"{_ratio(result.timed)}, with {CONFIDENCE:.0%} confidence"
    if len(result.inputs) > 1:
        verdict["Inputs"] = "\n".join(
            f"{_ratio(gain.speedup)}  {gain.name}" + " (held back)" * gain.given.held_back
            for gain in result.inputs
        )
    if result.options.objective != "speed" and len(result.pareto) > 1:
        verdict["Pareto front"] = _trade_offs(result)
    before, after = result.baseline.evaluation.measurements, best.evaluation.measurements
    tried = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
    recalled = f", {result.recalled} recalled from the store" if result.recalled else ""
    return verdict | {
        "Size": f"{amount(before['size'])} to {amount(after['size'])} bytes; with the C library, "
        f"{amount(before['image'])} to {amount(after['image'])}",
        "Work": f"{len(result.evaluations)} evaluations ({tried or 'none'}), "
        f"{result.builds} builds, {result.runs} runs{recalled}, {result.seconds:.1f} s",
    }


def _ratio(ratio: Ratio) -> str:
    interval = " ({:.3f} to {:.3f})".format(*ratio.interval) if ratio.interval else ""
    return f"{ratio.value:.3f}x{interval}"


def _trade_offs(result: SearchResult) -> str:
    """The two ends of the front, and evenly many between."""
    front, speed = result.pareto, result.baseline.evaluation.measurements["speed"]
    places = {round(n * (len(front) - 1) / (_MOST_TRADE_OFFS - 1)) for n in range(_MOST_TRADE_OFFS)}
    points = (front[place].measurements for place in sorted(places))
    listed = "; ".join(f"{amount(p['size'])} bytes at {speed / p['speed']:.3f}x" for p in points)
    return listed + ("" if result.noise is None else " (speeds unconfirmed)")
