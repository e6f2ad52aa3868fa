"""Reports the ports and servers that the tests use, and keeps mutants from any others."""

import errno
import os
import re
from _socket import SOCK_STREAM

from ..unpatched import realpath
from . import audit
from .guard import Guard

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|0\.0\.0\.0|::1?|::ffff:127.*|", re.IGNORECASE)


class NetworkGuard:
    """`src/model/address.ts` has the form of an address."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        #: By port, the name that was last looked up. A connection is made to a number.
        self._names: dict[str, str] = {}

    def start(self) -> None:
        audit.listen(["socket.getaddrinfo"], self._on_lookup)
        audit.listen(["socket.bind"], self._on_bind)
        audit.listen(["socket.connect"], self._on_connect)

    def _on_lookup(self, arguments: audit.Arguments) -> None:
        if isinstance(arguments[0], (str, bytes)):
            self._names[str(arguments[1])] = os.fsdecode(arguments[0])

    def _socket_path(self, address: object) -> str | None:
        if not isinstance(address, (str, bytes, os.PathLike)):
            return None
        name = os.fsdecode(address)
        path = name.replace("\0", "@") if name.startswith("\0") else realpath(name)
        is_own = self._guard.is_own(path) or path == self._guard.control.settings["databaseProxy"]
        return None if is_own else path

    def _on_bind(self, arguments: audit.Arguments) -> None:
        address = arguments[1]
        if isinstance(address, tuple) and len(address) > 1:
            self._guard.report("bind", f"port {address[1]}")
        elif path := self._socket_path(address):
            self._guard.report("bind", path)

    def _on_connect(self, arguments: audit.Arguments) -> None:
        connection, address = arguments
        if connection.type != SOCK_STREAM:  # Such a socket is often connected only to find a route.
            return
        if isinstance(address, tuple) and len(address) > 1:
            self._check(str(address[0]), address[1])
        elif path := self._socket_path(address):
            self._guard.report("connect", path)

    def _check(self, host: str, port: object) -> None:
        is_local = _LOOPBACK.fullmatch(host)
        server = f"{'localhost' if is_local else self._names.get(str(port), host).lower()}:{port}"
        policy = self._guard.policy
        is_foreign = not is_local or port in policy["localPorts"]
        if is_foreign and policy["servers"] is not None and server not in policy["servers"]:
            self._guard.report("denied", server)
            raise PermissionError(errno.EACCES, f"mutsieve refused {server}: it is not disposable")
        self._guard.report("connect", server)
