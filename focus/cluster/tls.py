"""Keeps one broken TLS connection from breaking the others of its thread.

Python leaves a socket's error in OpenSSL's queue, and the next read of any connection raises it
(python/cpython#148594). So a worker's death would cut the driver off from its scheduler.
"""

import contextlib
import ssl
from collections.abc import Callable

_SPARE = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _leaving_no_error[**Arguments, Result](
    method: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return method(*args, **kwargs)
        except ssl.SSLError:
            raise
        except OSError:
            with contextlib.suppress(ssl.SSLError):
                _SPARE.set_ciphers("")  # It fails, and an SSLError does empty the queue.
            raise

    return call


class _Socket(ssl.SSLSocket):
    do_handshake = _leaving_no_error(ssl.SSLSocket.do_handshake)
    read = _leaving_no_error(ssl.SSLSocket.read)
    send = _leaving_no_error(ssl.SSLSocket.send)


def isolate_failures() -> None:
    ssl.SSLContext.sslsocket_class = _Socket


def dask_setup(worker: object) -> None:
    """Dask calls it in a worker that has this module as its `--preload`."""
    isolate_failures()
