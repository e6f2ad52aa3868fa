"""Sends connections to PostgreSQL to this working copy's proxy. See `src/databases/proxy.ts`."""

import json
import os
from _socket import AF_UNIX, socket
from contextlib import suppress
from functools import partial
from os import dup, listdir

from ..import_hooks import after_import
from ..internals import postgres_drivers
from ..isolation import audit

_CAN_FORK, _BEGIN_FORK, _END_FORK, _IS_FLUSHED = 1, 2, 3, 4
_TARGET = ("host", "port", "user", "password", "sslmode", "sslrootcert", "sslcert", "sslkey")
_UNENCRYPTED = {"sslmode": "disable", "gssencmode": "disable", "channel_binding": "disable"}

_proxy: str | None = None


def start(proxy: str) -> None:
    global _proxy
    _proxy = proxy
    after_import("psycopg2", partial(postgres_drivers.adapt_psycopg2, _redirect))
    after_import("psycopg", partial(postgres_drivers.adapt_psycopg, _redirect))
    after_import("asyncpg.connect_utils", partial(postgres_drivers.adapt_asyncpg, _redirect, proxy))


def proxy_path() -> str | None:
    return _proxy


def _redirect(given: postgres_drivers.Parameters) -> postgres_drivers.Parameters:
    """The password carries the real server's address, so that no secret is written to a file."""
    folder = os.path.dirname(_proxy or "")
    if given["host"] == folder:  # These are the parameters of an earlier connection.
        return {}
    target = json.dumps({name: given[name] for name in _TARGET if given.get(name)})
    changes = {"host": folder, "hostaddr": "", "port": "5432", "password": target, **_UNENCRYPTED}
    # An older libpq refuses a name that it does not know.
    return changes | {name: "" for name in ("require_auth", "requirepeer") if name in given}


def _ask(code: int) -> bool:
    if _proxy is None:
        return True
    connection = socket(AF_UNIX)
    try:
        connection.setblocking(True)
        with audit.Unheard():
            connection.connect(_proxy)
        connection.sendall((8).to_bytes(4, "big") + code.to_bytes(4, "big"))
        return connection.recv(1) == b"y"
    finally:
        connection.close()


def can_fork() -> bool:
    """False while a session has what no copy of its database gets, such as uncommitted rows."""
    return _ask(_CAN_FORK)


def begin_fork() -> bool:
    """Until `end_fork`, all connections lead to new copies. False if `can_fork` is."""
    return _ask(_BEGIN_FORK)


def end_fork() -> None:
    """Puts the rows and the sessions back as they were, and drops answers meant for the fork."""
    if _proxy is None:
        return
    _ask(_END_FORK)
    inherited = list(filter(is_proxy, map(int, listdir("/dev/fd"))))
    is_flushed = not inherited
    while not is_flushed:
        is_flushed = _ask(_IS_FLUSHED)
        for descriptor in inherited:
            _drain(descriptor)


def _drain(descriptor: int) -> None:
    connection = socket(fileno=dup(descriptor))
    connection.setblocking(False)  # As all three drivers have it.
    with suppress(OSError):
        while connection.recv(1 << 16):
            pass
    connection.close()


def is_proxy(descriptor: int) -> bool:
    if _proxy is None:
        return False
    try:
        connection = socket(fileno=descriptor)
    except OSError:
        return False
    try:
        return bool(connection.getpeername() == _proxy)
    except OSError:
        return False
    finally:
        connection.detach()
