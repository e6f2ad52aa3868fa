"""Reports the files, folders, modules and variables that a process of a working copy asks for.

A verdict holds only while these stay as they were. See `judge/plan/changes.ts`.
"""

import os
import sys
from collections.abc import Iterator
from os import access
from os.path import basename, dirname
from types import FrameType
from typing import Any

from ..control import Control
from ..isolation import audit
from ..unpatched import realpath
from .files import ProjectFiles, path_argument, source_behind

_OWN_PACKAGE = __name__.partition(".")[0]
#: What these read follows from the code and the settings, which are compared by themselves.
#: Hypothesis reads the sources only for constants to try.
_ROUTINE_READERS = frozenset(
    {"_pytest", "iniconfig", "warnings", "traceback", "site", "hypothesis"}
)
_ROUTINE_LISTERS = _ROUTINE_READERS | {"importlib", "pkg_resources"}
_PASSING_ON = frozenset({__name__, audit.__name__, "os", "collections.abc", "_collections_abc"})
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")


def calling_packages() -> Iterator[str]:
    """The packages on the stack, up to the first that is neither ours nor a standard one."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        package = "importlib" if package.startswith("_frozen_importlib") else package
        if package != _OWN_PACKAGE:
            yield package
            if package not in sys.stdlib_module_names:
                return
        frame = frame.f_back


def is_import(path: str) -> bool:
    return source_behind(path).endswith(".py") and next(calling_packages(), "") == "importlib"


def is_routine_read() -> bool:
    return not _ROUTINE_READERS.isdisjoint(calling_packages())


class _WatchedStat:
    """Stands in for `os.stat`, which raises no audit event. It must not bind as a method would."""

    def __init__(self) -> None:
        self._stat = os.stat
        self.__name__ = self.__qualname__ = "stat"
        self.__module__ = "os"
        for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            supported.update([self] if self._stat in supported else [])

    def __call__(self, path: Any, **options: Any) -> os.stat_result:
        audit.announce("os.stat", (path,))
        return self._stat(path, **options)


class Inputs:
    def __init__(self, control: Control) -> None:
        settings = control.settings
        self._control = control
        self._files = ProjectFiles(control)
        self._reported: set[tuple[str, str]] = set()
        # Installed packages are compared by their versions.
        helpers = dirname(dirname(dirname(realpath(__file__))))
        ours = [dirname(os.__file__), helpers, settings["temporary"]]
        folders = [*ours, *settings["environments"], *settings["guard"]["protected"]]
        self._ignored = (
            *_SYSTEM_FOLDERS,
            *control.own_files,
            *(folder + os.sep for folder in folders),
        )

    def watch(self) -> None:
        audit.listen(["open"], self._on_open)
        audit.listen(["sqlite3.connect"], lambda a: self._note("read", a[0], _ROUTINE_READERS))
        audit.listen(["os.stat"], lambda a: self._note("stat", a[0], _ROUTINE_LISTERS))
        listings = ["os.listdir", "os.scandir"]
        audit.listen(listings, lambda a: self._note("read", a[0] or ".", _ROUTINE_LISTERS))
        audit.listen(["import"], lambda a: self._note_asked("import", a[0].rpartition(".")[2]))
        os.stat = _WatchedStat()
        environment: Any = type(os.environ)
        get_item = environment.__getitem__

        def watched(variables: Any, key: Any) -> Any:
            if isinstance(key, str):
                self._note_asked("variable", key)
            return get_item(variables, key)

        environment.__getitem__ = watched

    def _report(self, kind: str, detail: str) -> None:
        if (kind, detail) not in self._reported:
            self._reported.add((kind, detail))
            self._control.report(kind, detail)

    def _on_open(self, arguments: audit.Arguments) -> None:
        if arguments[2] & os.O_ACCMODE != os.O_WRONLY:
            self._note("read", arguments[0], _ROUTINE_READERS)

    def _note(self, use: str, argument: object, routine: frozenset[str]) -> None:
        path = path_argument(argument) or _SYSTEM_FOLDERS[0]
        if path.startswith(self._ignored) and not self._files.leads_through_copy(path):
            return
        if use == "read" and is_import(path):
            if name := self._files.name(source_behind(path)):
                self._report("import", basename(name[: -len(".py")].removesuffix("/__init__")))
        elif "__pycache__" not in path and routine.isdisjoint(calling_packages()):
            name = self._files.name(path)
            # To look at a folder is not to list it.
            if use == "stat" and access(path + "/.", os.F_OK):
                return
            if name is not None:
                self._report("read", name)
            elif not (real := _real_path(path) + os.sep).startswith(self._ignored):
                self._report("outside", real[:-1])

    def _note_asked(self, kind: str, name: str) -> None:
        """Notes a name that the project's own code asks for."""
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_globals.get("__name__") in _PASSING_ON:
            frame = frame.f_back
        file = frame and frame.f_globals.get("__file__")
        if isinstance(file, str) and self._files.name(file):
            self._report(kind, name)


def _real_path(path: str) -> str:
    try:
        return realpath(path)
    except OSError:  # A test has removed the current folder.
        return _SYSTEM_FOLDERS[0]
