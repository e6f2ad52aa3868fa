"""The one audit hook of a process. The write guard, the sandbox and the tracers listen to it."""

import os
import sys
from _thread import get_ident
from collections.abc import Callable, Iterable
from functools import partial
from os import fsdecode, lstat, readlink
from os.path import basename, dirname, join
from typing import Any

from ..unpatched import realpath

Arguments = tuple[Any, ...]
Listener = Callable[[Arguments], None]

SPAWN_EVENTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn")
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
#: SQLite writes these beside a database, from C, where no hook sees it.
SQLITE_SUFFIXES = ("", "-journal", "-wal", "-shm")

_OWN_PROCESS = ("/proc/self/", "/proc/thread-self/")
# For each event: the index of a path, the index of its folder's descriptor, and whether the call
# follows a link.
_CHANGES: dict[str, tuple[tuple[int, int | None, bool], ...]] = {
    "os.remove": ((0, 1, False),),
    "os.rmdir": ((0, 1, False),),
    "os.rename": ((0, 2, False), (1, 3, False)),
    "os.link": ((0, 2, True), (1, 3, False)),  # The new name can change the old file.
    "os.symlink": ((1, 2, False),),
    "os.truncate": ((0, None, True),),
    "os.chmod": ((0, 2, True),),
    "os.chown": ((0, 3, True),),
    "os.utime": ((0, 3, True),),
}

_listeners: dict[str, tuple[Listener, ...]] = {}
_unheard_threads: list[int] = []


def announce(event: str, arguments: Arguments) -> None:
    """Tells the listeners of an event."""
    if event in _listeners and get_ident() not in _unheard_threads:
        for listener in _listeners[event]:
            listener(arguments)


def listen(events: Iterable[str], listener: Listener) -> None:
    """A listener stops the call by raising."""
    if not _listeners:
        sys.addaudithook(announce)
    for event in events:
        _listeners[event] = (*_listeners.get(event, ()), listener)


def stop_listening(listener: Listener) -> None:
    for event, listeners in _listeners.items():
        _listeners[event] = tuple(each for each in listeners if each != listener)


class Unheard:
    """A block of mutsieve's own work, of which no listener is told."""

    def __enter__(self) -> None:
        _unheard_threads.append(get_ident())

    def __exit__(self, *_error: object) -> None:
        _unheard_threads.pop()


def exists(path: str) -> bool:
    """Like `os.path.lexists`, and safe from a test's mock of that."""
    try:
        lstat(path)
    except (OSError, ValueError):
        return False
    return True


def descriptor_path(descriptor: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        return fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024))).rstrip("\0")
    return readlink(f"/proc/self/fd/{descriptor}")


def _real_path(path: Any, folder: int | None = None, follows: bool = True) -> list[str]:
    """The real path that an argument names, or nothing if it names none."""
    try:
        name = fsdecode(path)
        if folder is not None and folder >= 0:
            name = join(descriptor_path(folder), name)
        if name.startswith(_OWN_PROCESS):
            return []
        name = name.rstrip(os.sep) or name
        if follows or basename(name) in ("", ".", ".."):
            return [realpath(name)]
        return [join(realpath(dirname(name)), basename(name))]
    except (TypeError, ValueError, OSError):
        return []


def database_file(database: Any) -> tuple[str, str]:
    """The real path of the file that SQLite would open, if any, and the query of its URI."""
    name, query = fsdecode(database) if isinstance(database, (str, bytes, os.PathLike)) else "", ""
    if name.startswith("file:"):
        from urllib.parse import unquote

        name, _, query = unquote(name.removeprefix("file:")).partition("?")
    is_file = name not in ("", ":memory:") and "mode=memory" not in query
    return "".join(_real_path(name) if is_file else ()), query


def _database_paths(database: Any) -> list[str]:
    path, query = database_file(database)
    return [path + suffix for suffix in SQLITE_SUFFIXES if path and "mode=ro" not in query]


def changed_paths(event: str, arguments: Arguments) -> list[str]:
    """The real paths that the call behind an event would create, change or delete."""
    if event == "open":
        return _real_path(arguments[0]) if arguments[2] & WRITE_FLAGS else []
    if event == "os.mkdir":
        return [path for path in _real_path(arguments[0], arguments[2], False) if not exists(path)]
    if event == "sqlite3.connect":
        return _database_paths(arguments[0])
    return [
        path
        for index, folder, follows in _CHANGES[event]
        for path in _real_path(
            arguments[index], None if folder is None else arguments[folder], follows
        )
    ]


def listen_for_changes(listener: Callable[[str], None]) -> None:
    """Calls `listener` with each real path that is about to be created, changed or deleted."""

    def tell(event: str, arguments: Arguments) -> None:
        for path in changed_paths(event, arguments):
            listener(path)

    for event in ("open", "os.mkdir", "sqlite3.connect", *_CHANGES):
        listen([event], partial(tell, event))
