"""Confines a throwaway process before it calls the project's code with generated inputs.

Audit hooks name what was refused, and work everywhere. On Linux the kernel enforces the same
limits, which then hold for C code too. It stops accidents, not code that sets out to escape.
"""

import contextlib
import errno
import os
import signal
import sys
import tempfile
from collections.abc import Sequence

from .. import bootstrap
from ..control import is_within
from . import audit
from .limits import limit_resources, memory_held

try:
    from . import kernel
except ImportError:  # This Python was built without ctypes.
    kernel = None  # type: ignore[assignment]

DEFAULT_MEMORY_BYTES = 1 << 30
_FILE_BYTES = 1 << 26
_PROCESS_EVENTS = frozenset({*audit.SPAWN_EVENTS, "os.fork", "os.forkpty", "os.kill", "os.killpg"})
_NETWORK_EVENTS = frozenset(
    f"socket.{name}"
    for name in (
        *("connect", "bind", "sendto", "sendmsg"),
        *("getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo"),
    )
)
#: These reach a server from C, where only the kernel can stop them.
_NATIVE_CLIENTS = ("psycopg", "psycopg2", "MySQLdb", "pyodbc", "cx_Oracle", "grpc", "pycurl", "zmq")
#: With a database proxy, the first two connect to that, and the last two may use any Unix socket.
_PROXIED_CLIENTS, _UNIX_SOCKET_CLIENTS = ("psycopg", "psycopg2"), ("MySQLdb", "pyodbc")


class RefusedError(PermissionError):
    """The sandbox stopped this. It says nothing about the code that tried it."""


class Sandbox:
    """The confinement of this process."""

    def __init__(self, folder: str, writable: Sequence[str], proxy: str | None = None) -> None:
        #: The current and the temporary folder.
        self.folder = folder
        self._writable, self._proxy = writable, proxy
        #: What was refused, even if the code caught the error. The caller may clear it.
        self.refusals: list[str] = []
        #: Whether the kernel enforces the limits too.
        self.holds_for_c_code = False

    def unconfined_client(self) -> str | None:
        """A loaded library that could reach a server from here all the same."""
        if self.holds_for_c_code:
            loose = [*_UNIX_SOCKET_CLIENTS] if self._proxy else []
        else:
            loose = [n for n in _NATIVE_CLIENTS if not (self._proxy and n in _PROXIED_CLIENTS)]
        return next((name for name in loose if name in sys.modules), None)

    def _refuse(self, what: str) -> None:
        self.refusals.append(what)
        raise RefusedError(errno.EACCES, f"mutsieve's sandbox refused {what}")

    def _check(self, path: str) -> None:
        if not any(is_within(path, place) for place in self._writable):
            self._refuse(f"a write to {path}")

    def _check_address(self, arguments: audit.Arguments) -> None:
        if not self._proxy or arguments[1:] != (self._proxy,):
            self._refuse("the network")

    def start(self) -> None:
        audit.listen_for_changes(self._check)
        audit.listen(_NETWORK_EVENTS, self._check_address)
        audit.listen(_PROCESS_EVENTS, lambda _: self._refuse("to start or signal a process"))


def confine(
    folder: str,
    seconds: float | None = None,
    memory_bytes: int = DEFAULT_MEMORY_BYTES,
    also_writable: Sequence[str] = (),
    proxy: str | None = None,
) -> Sandbox:
    """From now on: writes in `folder` alone, no network, no new process. It cannot be undone.

    `folder` becomes the current and the temporary folder. `memory_bytes` is on top of what the
    process holds. After `seconds` of CPU time SIGPROF ends it, even inside C code; a process
    that hangs while idle is for its parent to end. `proxy` is a Unix socket that stays open.
    """
    folder = os.path.realpath(folder)
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    tempfile.tempdir = os.environ["TMPDIR"] = folder
    sys.dont_write_bytecode = True
    limit_resources(memory_held() + memory_bytes, _FILE_BYTES)
    if seconds is not None:
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
    writable = [folder, os.devnull, *also_writable]
    with contextlib.suppress(RuntimeError):  # Outside a working copy there is no write guard.
        writable.append(bootstrap.guard().control.events_path)
    sandbox = Sandbox(folder, writable, proxy)
    if kernel is not None:
        kernel.end_with_parent()
        holds_writes = kernel.restrict_writes(writable)
        sandbox.holds_for_c_code = kernel.refuse_sockets_and_processes(bool(proxy)) and holds_writes
    sandbox.start()
    return sandbox
