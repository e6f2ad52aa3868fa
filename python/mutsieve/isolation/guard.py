"""The write guard, which keeps a mutant from changing files that are not its own. It is no sandbox.

Outside the working copy, a run may change only what it has made itself and the very paths that the
tests wrote with no mutant. It may make new entries only in the folders where they made some.
"""

import errno
import os
import re
import sys
from collections.abc import Iterable
from functools import partial
from os.path import basename, dirname
from types import FrameType
from typing import NoReturn

from ..control import Control, is_within
from . import audit

#: `multiprocessing` and the C library keep shared memory and semaphores here.
SHARED_MEMORY = "/dev/shm"
# pytest makes its folder for rewritten asserts with `os.makedirs`.
_BYTECODE_WRITERS = ("_bootstrap_external", "_frozen_importlib_external", "assertion.rewrite", "os")
# Where `/dev/stdout` leads when it is a pipe.
_DESCRIPTOR = re.compile(r"/proc/\d+/fd/[^/]+")


def is_bytecode(path: str) -> bool:
    """Whether a path is a `__pycache__` folder, or one of Python's own files in it."""
    name = basename(path)
    return name == "__pycache__" or (".pyc" in name and basename(dirname(path)) == "__pycache__")


def _is_in_any(path: str, folders: Iterable[str]) -> bool:
    return any(is_within(path, folder) for folder in folders)


def _is_device(path: str) -> bool:
    return is_within(path, "/dev") and not is_within(path, SHARED_MEMORY) and audit.exists(path)


def _is_harmless(path: str) -> bool:
    if _is_device(path) or _DESCRIPTOR.fullmatch(path):
        return True
    # With no folder the call fails by itself, and a test may expect that very error.
    return not audit.exists(dirname(path))


class Guard:
    """Refuses changes outside the allowed places, and reports what the tests touch."""

    def __init__(self, control: Control) -> None:
        self.control = control
        #: If set, attempts to cache bytecode anywhere else fail, which Python takes quietly.
        self.bytecode_folders: tuple[str, ...] | None = None
        #: Whether it has reported a port, a server or a file outside the copy.
        self.has_reached_out = False
        self._reported: set[tuple[str, str]] = set()
        #: What this run has made outside the copy, and what it has changed there.
        self.made: set[str] = set()
        self._changed: set[str] = set()
        policy = self.policy = control.settings["guard"]
        self._own: list[str] = policy["own"]
        self._protected: list[str] = policy["protected"]
        # With no list, this is the run with no mutant, which may write anywhere else.
        self._changeable = None if policy["changeable"] is None else set(policy["changeable"])
        self._extendable = {SHARED_MEMORY, *policy["extendable"]}

    def start(self) -> None:
        audit.listen_for_changes(self.check)
        for event in ("os.remove", "os.rename", "os.chmod", "os.chown"):
            audit.listen([event], partial(self.check_devices, event))
        # Another program may write anywhere in the copy.
        audit.listen(audit.SPAWN_EVENTS, lambda _: self.report("dirty", ""))

    def report_again(self) -> None:
        """Call it when the reports so far have been acted on."""
        self._reported = set()

    def is_own(self, path: str) -> bool:
        return _is_in_any(path, self._own)

    def is_foreign(self, path: str) -> bool:
        """Whether a file lies outside the copy, and was there before this run as it is now."""
        if _is_in_any(
            path, (*self._own, *self.made, *self._changed, self.control.settings["base"])
        ):
            return False
        return os.path.isfile(path) and ["created", path] not in self.control.events()

    def check(self, path: str) -> None:
        """Raises unless this real path may be created, changed or deleted."""
        if path in self.control.own_files:
            return
        if is_bytecode(path):
            self._check_bytecode(path)
        elif self.is_own(path):
            self.report("dirty", path)
        elif not _is_harmless(path):
            self._check_outside(path)

    def check_devices(self, event: str, arguments: audit.Arguments) -> None:
        """A run may write to `/dev/null`, but not remove or alter it, which root could do."""
        for path in filter(_is_device, audit.changed_paths(event, arguments)):
            self._refuse(path)

    def _refuse(self, path: str) -> NoReturn:
        self.report("denied", path)
        raise PermissionError(errno.EACCES, "mutsieve's write guard refused this change", path)

    def _check_outside(self, path: str) -> None:
        is_new = not audit.exists(path)
        if _is_in_any(path, self._protected) or not self._allows(path, is_new):
            self._refuse(path)
        if is_new:
            self.made.add(path)
            self.report("created", path)
        elif path not in self.made:
            self._changed.add(path)
            self.report("changed", path)

    def _allows(self, path: str, is_new: bool) -> bool:
        if self._changeable is None or path in self._changeable:
            return True
        if is_new and dirname(path) in self._extendable:
            return True
        if _is_in_any(path, (*self.made, *self.policy["disposable"])):
            return True
        # Another process of this run may have made it.
        self.made.update(made for kind, made in self.control.events() if kind == "created")
        return _is_in_any(path, self.made)

    def _check_bytecode(self, path: str) -> None:
        if self.bytecode_folders is None or _is_in_any(path, self.bytecode_folders):
            return
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
        if frame and str(frame.f_globals.get("__name__")).endswith(_BYTECODE_WRITERS):
            raise PermissionError(errno.EACCES, "bytecode is not cached here", path)

    def report(self, kind: str, detail: str) -> None:
        self.has_reached_out |= kind != "dirty"
        if (kind, detail) not in self._reported:
            self._reported.add((kind, detail))
            self.control.report(kind, detail)
