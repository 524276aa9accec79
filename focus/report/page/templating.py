"""Fills a template, so that users' names stay text."""

from collections.abc import Callable, Mapping

import jinja2
from markupsafe import Markup

from focus.report.files import MARK
from focus.report.page.text import legible, signed_percent
from focus.report.summary import amount


def render(template: str, filters: Mapping[str, Callable[..., object]], **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "amount": amount,
        "times": "{:.3f}\N{MULTIPLICATION SIGN}".format,
        "change": _change,
        "counted": _counted,
        **filters,
    }
    return environment.get_template(template).render(mark=MARK, **values)


def _shown(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return legible(value, lambda character: character.isprintable() or character in "\n\t")
    return value


def _change(after: float, before: float) -> str:
    return signed_percent(after / before - 1) if before else ""


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
