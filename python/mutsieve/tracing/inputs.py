"""Notices the project's files and the environment variables that a process reads."""

import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..control import Control, is_within
from ..isolation import audit

_OWN_PACKAGE = __name__.partition(".")[0]
_TAG = f".{sys.implementation.cache_tag}"
_IMPORT_SYSTEM = "_frozen_importlib_external"
# These open and list files for their callers.
_FILE_MODULES = frozenset({_OWN_PACKAGE, "pathlib", "glob", "os", "shutil", "tokenize", "codecs"})
# What these read follows from the code and the settings, which are compared by themselves.
_ROUTINE_READERS = frozenset({_IMPORT_SYSTEM, "_pytest", "iniconfig", "linecache"})
_ROUTINE_LISTERS = _ROUTINE_READERS | {"importlib", "pkg_resources", "hypothesis"}


def path_argument(argument: object) -> str | None:
    """The path in the argument of an audit event, which may be a descriptor or anything else."""
    if not isinstance(argument, (str, bytes, os.PathLike)):
        return None
    path = os.fsdecode(argument)
    return None if "\0" in path else path


def source_behind(path: str) -> str:
    """The source that a bytecode file stands for. Any other path is returned as it is."""
    folder, name = os.path.split(path)
    if _TAG not in name or os.path.basename(folder) != "__pycache__":
        return path
    return os.path.join(os.path.dirname(folder), name.partition(_TAG)[0] + ".py")


def calling_package() -> str:
    """The top-level package whose code raised the audit event that is being handled."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if module == "importlib._bootstrap_external":
            return _IMPORT_SYSTEM
        if (package := module.partition(".")[0]) not in _FILE_MODULES:
            return package
        frame = frame.f_back
    return ""


class ProjectFiles:
    """Names the files of a working copy by their paths in the project."""

    def __init__(self, control: Control) -> None:
        self.sources = frozenset(control.settings["sources"])
        self._tree: str = control.settings["tree"]
        self._homes = (control.copy, control.settings["base"])
        self._names: dict[str, str | None] = {}

    def name(self, path: str) -> str | None:
        if path in self._names:
            return self._names[path]
        name = None
        if self.leads_through_copy(path):
            real = os.path.realpath(path)
            name = next((real[len(h) + 1 :] for h in self._homes if is_within(real, h)), None)
        if path.startswith(("/", "<")):  # A relative path changes with the current folder.
            self._names[path] = name
        return name

    def leads_through_copy(self, path: str) -> bool:
        if path.startswith("/"):
            return path.startswith((self._tree, *self._homes))
        try:
            return not path.startswith("<") and self.leads_through_copy(os.getcwd())
        except OSError:  # A test has removed the current folder.
            return False

    def is_above(self, path: str) -> bool:
        """Whether it is a file outside the project, reached by a link from around the copy."""
        is_linked = is_within(os.path.abspath(path), self._tree)
        return is_linked and not is_within(os.path.realpath(path), self._tree)

    def source(self, argument: object) -> str | None:
        """The source file that an `open` event is for, even by way of its bytecode."""
        path = path_argument(argument)
        name = self.name(source_behind(path)) if path and ".py" in path else None
        return name if name in self.sources else None


def watch_inputs(files: ProjectFiles, note: Callable[[str, str], None]) -> None:
    """Calls `note` with "read", "source", "list", "above" or "variable", and what was used."""

    def used(kind: str, argument: object, routine: frozenset[str]) -> None:
        path = path_argument(argument)
        if path is None or not files.leads_through_copy(path) or "__pycache__" in path:
            return
        name = files.name(path)
        if name is None:
            if kind == "read" and files.is_above(path) and os.path.isfile(path):
                note("above", os.path.realpath(path))
        elif (caller := calling_package()) not in routine:
            note(kind, name)
        elif kind == "read" and caller == "linecache" and name in files.sources:
            note("source", name)  # For `inspect.getsource`, or a warning's text.
        elif kind == "read" and caller == _IMPORT_SYSTEM and not name.endswith(".py"):
            note(kind, name)  # As `pkgutil.get_data` does.

    audit.listen(["open", "sqlite3.connect"], lambda a: used("read", a[0], _ROUTINE_READERS))
    audit.listen(
        ["os.listdir", "os.scandir"], lambda a: used("list", a[0] or ".", _ROUTINE_LISTERS)
    )
    _watch_environment(files, note)


def _watch_environment(files: ProjectFiles, note: Callable[[str, str], None]) -> None:
    """Only the variables that the project's own code asks for by name."""
    environment: Any = type(os.environ)
    get_item = environment.__getitem__

    def watched(variables: Any, key: Any) -> Any:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_globals.get("__name__") in ("os", "collections.abc"):
            frame = frame.f_back
        if frame and isinstance(key, str) and files.name(frame.f_code.co_filename) is not None:
            note("variable", key)
        return get_item(variables, key)

    environment.__getitem__ = watched
