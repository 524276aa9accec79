"""`--dry-run`, for every command that can start a cluster."""

from collections.abc import Mapping
from typing import Any

from focus import cluster
from focus.cli.terminal import show_json
from focus.options import Options

_SHAPING = ("scheduler", "cluster", "interface", "directive", "jobs")


def show_job_script(given: Mapping[str, Any], as_json: bool) -> None:
    script = cluster.job_script(Options(**{n: given[n] for n in _SHAPING if n in given}))
    if as_json:
        show_json({"script": script})
    else:
        print(script, end="")
