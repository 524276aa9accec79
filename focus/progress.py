"""How long work tells its caller what it is doing."""

import contextlib
from collections.abc import Callable, Iterator

type Advance = Callable[[str], None]
"""Call once for each unit of work done, with a few words on where things stand."""


class Progress:
    """Says nothing. The command line has a subclass that draws bars."""

    @contextlib.contextmanager
    def stage(self, title: str, total: int | None = None) -> Iterator[Advance]:
        yield lambda standing: None


QUIET = Progress()
