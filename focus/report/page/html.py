"""Fills the page's template."""

from collections import Counter
from collections.abc import Mapping

from matplotlib.figure import Figure

from focus.report.page.drawing import as_element
from focus.report.page.findings import Findings
from focus.report.page.templating import render


def page(findings: Findings, figures: Mapping[str, Figure]) -> str:
    return render(
        "page.html",
        {"svg": as_element},
        findings=findings,
        search=findings.search,
        figures=figures,
        outcomes=Counter(each.outcome for each in findings.search.evaluations),
    )
