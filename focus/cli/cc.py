"""`focus cc`."""

import typer

lazy from focus.report.cc import cc as stand_in

SETTINGS = {"allow_extra_args": True, "ignore_unknown_options": True, "help_option_names": []}
"""Its `context_settings`: every word is the compiler's."""


def cc(context: typer.Context) -> None:
    """Stand in for the compiler in your own build, to record it or to apply a recipe."""
    stand_in(context.args)
