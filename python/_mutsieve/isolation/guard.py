"""The write guard: an audit hook that stops accidents. It is no sandbox."""

import errno
import os
import sys
from collections.abc import Callable
from os import fsdecode, lstat, readlink
from os.path import basename, dirname, join, realpath
from types import FrameType
from typing import Any

from _mutsieve.control import Control, is_within

Arguments = tuple[Any, ...]
Listener = Callable[[Arguments], None]

WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_SYSTEM_FOLDERS = ("/dev", "/proc/self", "/proc/thread-self")
# pytest makes its folder for rewritten asserts with `os.makedirs`.
_BYTECODE_WRITERS = ("_bootstrap_external", "_frozen_importlib_external", "assertion.rewrite", "os")
SPAWN_EVENTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn")

# For each event: (index of a path, index of its folder's descriptor, whether links are followed).
CHANGES: dict[str, tuple[tuple[int, int | None, bool], ...]] = {
    "os.remove": ((0, 1, False),),
    "os.rmdir": ((0, 1, False),),
    "os.rename": ((0, 2, False), (1, 3, False)),
    "os.link": ((1, 3, False),),
    "os.symlink": ((1, 2, False),),
    "os.truncate": ((0, None, True),),
    "os.chmod": ((0, 2, True),),
    "os.chown": ((0, 3, True),),
    "os.utime": ((0, 3, True),),
}


def _exists(path: str) -> bool:
    try:
        lstat(path)
    except (OSError, ValueError):
        return False
    return True


def _folder_of(descriptor: int) -> str:
    try:
        return readlink(f"/proc/self/fd/{descriptor}")
    except OSError:
        import fcntl

        return fsdecode(
            fcntl.fcntl(descriptor, getattr(fcntl, "F_GETPATH", 50), bytes(1024))
        ).rstrip("\0")


def changed_path(path: Any, descriptor: int | None, follow: bool) -> str | None:
    """The real path that a call would change, or None if it names none."""
    try:
        name = fsdecode(path)
        if descriptor is not None and descriptor >= 0:
            name = join(_folder_of(descriptor), name)
        if name.startswith(tuple(folder + "/" for folder in _SYSTEM_FOLDERS[1:])):
            return None
        name = name.rstrip(os.sep) or name
        if follow or basename(name) in ("", ".", ".."):
            return realpath(name)
        return join(realpath(dirname(name)), basename(name))
    except (TypeError, ValueError, OSError):
        return None


class Guard:
    """Refuses changes outside the allowed places, and reports what the tests touch."""

    def __init__(self, control: Control) -> None:
        self.control = control
        # Changes to the copy or its temporary folder, apart from pytest's own `tmp_path` tree.
        self.lasting_writes = 0
        # If set, Python's attempts to cache bytecode anywhere else fail, which it takes quietly.
        self.bytecode_folders: tuple[str, ...] | None = None
        self._reported: set[tuple[str, str]] = set()
        self._listeners: dict[str, list[Listener]] = {}
        self.listen("open", self._open)
        self.listen("os.mkdir", self._mkdir)
        self.listen("sqlite3.connect", self._sqlite)
        self.listen("socket.bind", lambda arguments: self._socket("bind", arguments[1]))
        self.listen("socket.connect", lambda arguments: self._socket("connect", arguments[1]))
        for event in SPAWN_EVENTS:
            self.listen(event, lambda _: self._report("dirty"))
        for event, changes in CHANGES.items():
            self.listen(event, self._checker(changes))
        self.set_policy(control.settings["guard"])

    def set_policy(self, policy: dict[str, Any]) -> None:
        """`own` is restored after each trial, `protected` is never written, `allowed` may be."""
        self._reported.clear()
        self._own: list[str] = policy["own"]
        self._protected: list[str] = policy["protected"]
        self._allowed: list[str] | None = policy["allowed"]

    def listen(self, event: str, listener: Listener) -> None:
        self._listeners.setdefault(event, []).append(listener)

    def audit(self, event: str, arguments: Arguments) -> None:
        if event in self._listeners:
            for listener in self._listeners[event]:
                listener(arguments)

    def _checker(self, changes: tuple[tuple[int, int | None, bool], ...]) -> Listener:
        def check(arguments: Arguments) -> None:
            for path, folder, follow in changes:
                descriptor = None if folder is None else arguments[folder]
                self._check(changed_path(arguments[path], descriptor, follow))

        return check

    def _open(self, arguments: Arguments) -> None:
        path, _, flags = arguments
        if flags & WRITE_FLAGS:
            self._check(changed_path(path, None, follow=True))

    def _mkdir(self, arguments: Arguments) -> None:
        path = changed_path(arguments[0], arguments[2], follow=False)
        if path is not None and not _exists(path):
            self._check(path)

    def _sqlite(self, arguments: Arguments) -> None:
        try:
            name = fsdecode(arguments[0])
        except TypeError:
            return
        if name.startswith("file:"):
            name, _, query = name.removeprefix("file:").partition("?")
            if "mode=memory" in query or "mode=ro" in query:
                return
        if name not in ("", ":memory:"):
            self._check(changed_path(name, None, follow=True))

    def _socket(self, kind: str, address: object) -> None:
        if isinstance(address, tuple) and len(address) > 1 and address[1]:
            self._report(kind, f"port {address[1]}")
        elif isinstance(address, str) and not any(
            is_within(realpath(address.replace("\0", "@")), folder) for folder in self._own
        ):
            self._report(kind, address)

    def _check(self, path: str | None) -> None:
        if path is None or path in self.control.own_files:
            return
        if f"{os.sep}__pycache__" in path:
            self._check_bytecode(path)
            return
        if any(is_within(path, folder) for folder in self._own):
            self.lasting_writes += f"{os.sep}pytest-of-" not in path
            self._report("dirty")
            return
        if not _exists(dirname(path)):
            return  # The call fails by itself, and a test may expect that very error.
        if not any(is_within(path, folder) for folder in self._protected):
            if any(is_within(path, folder) for folder in _SYSTEM_FOLDERS):
                return
            if self._allowed is None or any(is_within(path, folder) for folder in self._allowed):
                self._report("changed" if _exists(path) else "created", path)
                return
        self._report("denied", path)
        raise PermissionError(errno.EACCES, "mutsieve's write guard refused this change", path)

    def _check_bytecode(self, path: str) -> None:
        folders = self.bytecode_folders
        if folders is None or any(is_within(path, folder) for folder in folders):
            return
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_globals is globals():
            frame = frame.f_back
        if frame and str(frame.f_globals.get("__name__")).endswith(_BYTECODE_WRITERS):
            raise PermissionError(errno.EACCES, "bytecode is not cached here", path)

    def _report(self, kind: str, detail: str = "") -> None:
        if (kind, detail) not in self._reported:
            self._reported.add((kind, detail))
            self.control.report(kind, detail)
