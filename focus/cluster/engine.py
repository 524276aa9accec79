"""Where evaluations run. This engine is the machine that focus was started on."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Concatenate, Protocol

from focus.errors import FocusError
from focus.evaluation.baseline import Baseline
from focus.evaluation.bench import Bench
from focus.evaluation.evaluator import Evaluator
from focus.tuner import Tuner

type Opener[State] = Callable[[], contextlib.AbstractContextManager[State]]
"""Sets up what a worker needs for many calls. It is pickled, and entered once in each worker."""


class ClusterError(FocusError):
    """The cluster can't be used. It is no fault of the program being searched."""


class Unfit(FocusError):
    """Raised by an opener on a worker that can't do the work, so that the others get it."""


class Misinstalled(Unfit, ClusterError):
    """The worker's focus or compiler is not the driver's, so it is unfit for every program."""


class Call[State](Protocol):
    def __call__[**Arguments, Answer](
        self,
        function: Callable[Concatenate[State, Arguments], Answer],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Answer:
        """Run a function on some worker's state, and wait for it. It may run more than once."""


class Engine:
    """Every call blocks and is safe across threads, so callers are the same on any engine."""

    is_cluster = False

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs

    @property
    def jobs(self) -> int:
        """How many calls at a time keep it busy."""
        return self._jobs

    def pool(self) -> Executor:
        """Threads of this process to make the calls from."""
        return ThreadPoolExecutor(self.jobs)

    def has_room(self, searches: int) -> bool:
        """Whether one more search, beside so many, would be of use to the workers."""
        return False

    @contextlib.contextmanager
    def evaluator(self, tuner: Tuner, bench: Bench, baseline: Baseline) -> Iterator[Evaluator]:
        yield Evaluator(bench, baseline, tuner.objective)

    @contextlib.contextmanager
    def station[State](
        self, opener: Opener[State], stop: threading.Event | None = None
    ) -> Iterator[Call[State]]:
        """For work that is no evaluator's. Once `stop` is set, no call waits for a worker."""
        with opener() as state:
            yield lambda function, /, *args, **kwargs: function(state, *args, **kwargs)
