"""What a worker keeps between calls. Dask moves only bytes, so its scheduler needs no focus."""

import contextlib
import pickle
import threading
import traceback
import weakref
from dataclasses import dataclass
from typing import Any

from focus.cluster.engine import Unfit
from focus.errors import FocusError
from focus.folders import DiskFull


@dataclass(frozen=True)
class Reply:
    answer: Any = None
    error: Exception | None = None


class Station:
    """Opens at its first call, and closes when Dask lets go of it.

    Dask does that when the driver is done with it or dies, so nothing is left on a worker.
    """

    def __init__(self, opener: bytes) -> None:
        self._opener = opener
        self._opening = threading.Lock()
        self._opened: Reply | None = None

    def __reduce__(self) -> tuple[type[Station], tuple[bytes]]:
        return Station, (self._opener,)

    def __call__(self, request: bytes) -> bytes:
        with self._opening:
            self._opened = self._opened or self._open()
        if self._opened.error:
            return pickle.dumps(self._opened)
        function, args, kwargs = pickle.loads(request)
        try:
            return pickle.dumps(Reply(function(self._opened.answer, *args, **kwargs)))
        except DiskFull as error:
            return pickle.dumps(Reply(error=Unfit(str(error))))
        except Exception as error:
            error.add_note(f"On the worker:\n{traceback.format_exc()}")
            return pickle.dumps(Reply(error=error))

    def _open(self) -> Reply:
        stack = contextlib.ExitStack()
        weakref.finalize(self, stack.close)
        try:
            return Reply(stack.enter_context(pickle.loads(self._opener)()))
        except (FocusError, OSError) as error:
            return Reply(error=error if isinstance(error, Unfit) else Unfit(str(error)))
