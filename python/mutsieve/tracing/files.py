"""Tells which file of the project a path, an audit event or a module stands for."""

import os
import sys
from os import fsdecode, getcwd
from os.path import basename, dirname, join, split
from types import ModuleType

from ..control import Control, is_within
from ..unpatched import realpath

_TAG = f".{sys.implementation.cache_tag}"


def module_files() -> dict[str, str]:
    """The file of each loaded module. A lazy module is not woken."""
    modules = [each for each in list(sys.modules.items()) if issubclass(type(each[1]), ModuleType)]
    found = ((name, object.__getattribute__(m, "__dict__").get("__file__")) for name, m in modules)
    return {name: file for name, file in found if isinstance(file, str)}


def path_argument(argument: object) -> str | None:
    """The path in the argument of an audit event, which may be a descriptor or anything else."""
    if not isinstance(argument, (str, bytes, os.PathLike)):
        return None
    path = fsdecode(argument)
    return None if "\0" in path else path


def source_behind(path: str) -> str:
    """The source that a bytecode file stands for. Any other path is returned as it is."""
    folder, name = split(path)
    if _TAG not in name or basename(folder) != "__pycache__":
        return path
    return join(dirname(folder), name.partition(_TAG)[0] + ".py")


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
            real = realpath(path)
            name = next((real[len(h) + 1 :] for h in self._homes if is_within(real, h)), None)
        if path.startswith(("/", "<")):  # A relative path changes with the current folder.
            self._names[path] = name
        return name

    def leads_through_copy(self, path: str) -> bool:
        if path.startswith("/"):
            return path.startswith((self._tree, *self._homes))
        try:
            return not path.startswith("<") and self.leads_through_copy(getcwd())
        except OSError:  # A test has removed the current folder.
            return False

    def source(self, argument: object) -> str | None:
        """The source file that an `open` event is for, even by way of its bytecode."""
        path = path_argument(argument)
        name = self.name(source_behind(path)) if path and ".py" in path else None
        return name if name in self.sources else None
