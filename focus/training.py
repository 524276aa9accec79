"""Searches many programs. On a cluster they overlap, since one search can't keep it busy."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from focus.cluster import ClusterError, Engine, open_engine
from focus.described.built_in import SIMULATORS
from focus.errors import FocusError
from focus.folders import DiskFull
from focus.models import BLIND
from focus.program import Corpus, Program
from focus.result import SearchResult, Training
from focus.store.database import Store, StoreError
from focus.tuner import Tuner
from focus.tuning import Deadline, tune_on

_MOST_AT_ONCE = 128
_LOOK_SECONDS = 0.1

type _Finished = tuple[Program, SearchResult | FocusError]


def train_on(tuner: Tuner, corpus: Corpus, store: Store) -> Training:
    """The results are in the corpus's order. Ctrl-C ends it early, with `interrupted` set."""
    found: dict[Program, SearchResult | FocusError] = {}
    progress, interrupted = tuner.progress, False
    tuner.toolchain.set_up(progress)
    try:
        with (
            open_engine(tuner.options, progress) as engine,
            progress.stage("Training", len(corpus.programs)) as advance,
        ):
            searches = _Searches(engine, tuner, store)
            for program, finding in searches.run(corpus.programs):
                found[program] = finding
                advance(program.name)
    except KeyboardInterrupt:
        interrupted = True
    ordered = [(program.name, found[program]) for program in corpus.programs if program in found]
    results = tuple(each for _, each in ordered if isinstance(each, SearchResult))
    refused = {name: str(each) for name, each in ordered if isinstance(each, FocusError)}
    return Training(results, {**corpus.refused, **refused}, store.path, interrupted)


class _Searches:
    def __init__(self, engine: Engine, tuner: Tuner, store: Store) -> None:
        self._engine, self._tuner, self._store = engine, tuner, store

    def run(self, programs: Sequence[Program]) -> Iterator[_Finished]:
        if self._engine.is_cluster and self._are_independent:
            return self._overlapping(deque(programs))
        return (self._search(program, self._deadline()) for program in programs)

    @property
    def _are_independent(self) -> bool:
        """A model learns from the programs before, and a baseline would upset others' timings.

        `--time` would run out for a search while it waits behind others.
        """
        tuner = self._tuner
        exact = tuner.target.name in SIMULATORS or tuner.objective.measures == {"size"}
        return tuner.options.model == BLIND and exact and not tuner.options.time

    def _overlapping(self, programs: deque[Program]) -> Iterator[_Finished]:
        running: set[Future[_Finished]] = set()
        deadlines: list[Deadline] = []
        with ThreadPoolExecutor(_MOST_AT_ONCE) as threads:
            try:
                while programs or running:
                    if programs and self._has_room(len(running)):
                        # Noted first, so that Ctrl-C finds no search that it can't stop.
                        deadlines.append(self._deadline())
                        running.add(threads.submit(self._search, programs.popleft(), deadlines[-1]))
                    for search in wait(running, _LOOK_SECONDS, FIRST_COMPLETED).done:
                        running.remove(search)
                        yield search.result()
            finally:
                for deadline in deadlines:
                    deadline.interrupt()

    def _has_room(self, searches: int) -> bool:
        return not searches or (searches < _MOST_AT_ONCE and self._engine.has_room(searches))

    def _deadline(self) -> Deadline:
        return Deadline(self._tuner.options.time)

    def _search(self, program: Program, deadline: Deadline) -> _Finished:
        try:
            return program, tune_on(self._engine, self._tuner, program, self._store, deadline)
        except StoreError, ClusterError, DiskFull:
            raise
        except FocusError as refusal:
            return program, refusal
