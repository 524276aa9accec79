"""How inner loops are compiled."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.extending import intrinsic

Record = Any
"""One element of a structured array. Compiled code reads and writes its fields in place."""

# Without Numba's runtime nothing can be allocated, and no array's references are counted, which
# would cost more than a simulated instruction does.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_NO_WRAPPERS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    # Numba watches only the function's own file, but names its cache after the function. So the
    # name carries a digest of all that may be inlined: the function's package, and this one.
    folders = (Path(inspect.getfile(function)).parent, Path(__file__).parent)
    sources = (path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))
    function.__qualname__ += "_" + hashlib.sha256(b"".join(sources)).hexdigest()[:12]
    return cast(Function, numba.njit(nogil=True, cache=True, **_OPTIONS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(Function, numba.njit(forceinline=True, **_NO_WRAPPERS, **_OPTIONS)(function))


def _count_ones(_typing_context: Any, value: Any) -> Any:
    return numba.int64(numba.int64), lambda _context, builder, _types, args: builder.ctpop(*args)


count_ones = cast(Callable[[int], int], intrinsic(_count_ones))
"""The number of bits set in a 64-bit integer. Only compiled code can call it."""

wide = cast(Callable[[Any], int], np.int64)
"""Makes a signed 64-bit integer. In compiled code, mixing in an unsigned one gives floats."""
