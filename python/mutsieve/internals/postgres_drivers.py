"""The one function through which each PostgreSQL driver makes all its connections."""

import os
import sys
from _socket import socket
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

#: By libpq's names.
Parameters = dict[str, str]
#: From where a driver would connect, the parameters that it is to use instead.
Redirect = Callable[[Parameters], Parameters]

_DEFAULTS = {"host": "localhost", "port": "5432", "user": "postgres", "password": "", "sslmode": ""}

_resolved: dict[object, Parameters] = {}


def _once(dsn: str, resolve: Callable[[], Parameters]) -> Parameters:
    """Only libpq knows its defaults, service files and password file. It tells before login."""
    key = dsn, *(item for item in os.environb.items() if item[0].startswith(b"PG"))
    if key not in _resolved:
        _resolved[key] = resolve()
    return _resolved[key]


def _is_confined() -> bool:
    """In a search's sandbox libpq cannot begin to connect, though the proxy can."""
    try:
        socket().close()
    except PermissionError:
        return True
    return False


def adapt_psycopg2(redirect: Redirect, module: Any) -> None:
    connect = module._connect

    def resolve(dsn: str) -> Parameters:
        if _is_confined():
            usual = {n: os.environ.get(f"PG{n.upper()}", value) for n, value in _DEFAULTS.items()}
            return usual | dict(module.extensions.parse_dsn(dsn))
        started = connect(dsn, async_=True)
        info = started.info
        found = {**info.dsn_parameters, "host": info.host, "password": info.password or ""}
        started.close()
        return found

    def connect_to_copy(dsn: str, *arguments: Any, **options: Any) -> Any:
        changes = redirect(_once(dsn, lambda: resolve(dsn)))
        return connect(module.extensions.make_dsn(dsn, **changes), *arguments, **options)

    module._connect = connect_to_copy


def adapt_psycopg(redirect: Redirect, module: Any) -> None:
    def resolve(dsn: str) -> Parameters:
        started = module.pq.PGconn.connect_start(dsn.encode())
        if started.status == module.pq.ConnStatus.BAD and not _is_confined():
            raise module.OperationalError(f"connection failed: {started.error_message.decode()}")
        found = {each.keyword: each.val for each in started.info if each.val}
        found |= {b"host": started.host, b"password": started.password}
        started.finish()
        return {name.decode(): value.decode() for name, value in found.items()}

    def redirected(connect: Any) -> Any:
        def connect_to_copy(kind: type, conninfo: str = "", **options: Any) -> Any:
            given = {name: options[name] for name in options.keys() - own_options}
            dsn = module.conninfo.make_conninfo(conninfo, **given)
            return connect(kind, conninfo, **options | redirect(_once(dsn, lambda: resolve(dsn))))

        own_options = connect.__kwdefaults__
        return classmethod(cast(Any, wraps(connect)(connect_to_copy)))

    for kind in (module.Connection, module.AsyncConnection):
        kind.connect = redirected(kind.connect.__func__)
    module.connect = module.Connection.connect


def adapt_asyncpg(redirect: Redirect, proxy: str, module: Any) -> None:
    connect = module._connect_addr

    async def connect_to_copy(*, addr: Any, params: Any, **options: Any) -> Any:
        if addr != proxy:  # A pool may use its first connection's address again.
            password = params.password() if callable(params.password) else params.password
            if sys.modules["inspect"].isawaitable(password):
                password = await password
            host, port = addr.split("/.s.PGSQL.") if isinstance(addr, str) else addr
            mode = params.sslmode.name.replace("_", "-") if params.ssl else "disable"
            given = {"host": host, "port": port, "user": params.user, "sslmode": mode}
            changes = redirect({**given, "password": password})
            params = params._replace(password=changes["password"], ssl=None)
        return await connect(addr=proxy, params=params, **options)

    module._connect_addr = connect_to_copy
