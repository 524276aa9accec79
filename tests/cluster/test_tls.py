import contextlib
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest

from focus.cluster import tls

distributed = pytest.importorskip("distributed")


@contextlib.contextmanager
def connection(security):
    server = security.get_listen_args("scheduler")["ssl_context"]
    client = security.get_connection_args("worker")["ssl_context"]
    near, far = socket.socketpair()
    with ThreadPoolExecutor(1) as thread:
        joining = thread.submit(client.wrap_socket, far)
        with server.wrap_socket(near, server_side=True) as near, joining.result() as far:
            near.send(b".")
            far.recv(1)  # With nothing left unread, a close is an end of file and not a reset.
            near.setblocking(False)
            yield near, far


@pytest.mark.parametrize("use", [lambda end: end.send(b"work"), lambda end: end.recv(1)])
def test_a_dead_peer_leaves_other_connections_whole(use, monkeypatch):
    monkeypatch.setattr(ssl.SSLContext, "sslsocket_class", ssl.SSLSocket)
    tls.isolate_failures()
    security = distributed.Security.temporary()
    with connection(security) as (broken, dead), connection(security) as (whole, _):
        dead.close()
        with contextlib.suppress(OSError):
            use(broken)
        with pytest.raises(ssl.SSLWantReadError):
            whole.recv(1)
