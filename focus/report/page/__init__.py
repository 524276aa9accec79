"""`focus report`: one search as a self-contained HTML page, and its plots as files."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from focus.errors import choose
from focus.report import files
from focus.store.searches import Searches
lazy from focus.report.page.choice import choose_search
lazy from focus.report.page.drawing import as_file
lazy from focus.report.page.findings import gather
lazy from focus.report.page.html import page
lazy from focus.report.page.plots import PLOTS, draw

DEFAULT_PAGE = Path("focus-report.html")


@dataclass(frozen=True)
class Report:
    program: str
    target: str
    page: Path
    plots: tuple[Path, ...]
    notes: tuple[str, ...]


def write_report(
    program: Sequence[Path] = (),
    *,
    target: str | None = None,
    store: Path | None = None,
    out: Path = DEFAULT_PAGE,
    plots: str | None = None,
) -> Report:
    """Report the latest search of `program`, or of any. `plots` is `png` or `svg`."""
    # These load most of focus, which those who import only `page.text` shouldn't wait for.
    if plots is not None:
        choose("plot format", plots, dict.fromkeys(("png", "svg")))
    with closing(Searches(store)) as searches:
        search, notes = choose_search(searches, program, target)
        files.require_writable(out, ours=files.is_marked(out))
        findings = gather(searches, search)

    # matplotlib takes a second to import, which a wrong call shouldn't wait for.
    paths = {name: out.with_name(f"{out.stem}-{name}.{plots}") for name in PLOTS if plots}
    for path in paths.values():
        files.require_writable(path, ours=files.is_marked(path))
    figures = draw(findings)
    files.replace(out, page(findings, figures).encode())
    for name, path in paths.items():
        if name in figures:
            files.replace(path, as_file(figures[name], str(plots)))
        else:
            files.remove(path)  # An earlier report's plot would pass for this one's.
    written = tuple(path for name, path in paths.items() if name in figures)
    return Report(search.program, search.target, out, written, notes)
