"""Notices the moment just before the first of the project's sources is imported."""

import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import PathFinder

from _mutsieve.control import Control


class ImportGate:
    """An import hook that finds nothing itself."""

    def __init__(self, control: Control, arrive: Callable[[], object]) -> None:
        self._sources = {os.path.join(control.copy, name) for name in control.settings["sources"]}
        self._arrive = arrive
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, _target: object = None
    ) -> None:
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and os.path.realpath(spec.origin) in self._sources:
            self._arrive()

    def remove(self) -> None:
        # A new list, because the import in progress is iterating over the old one.
        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]

    def was_bypassed(self) -> bool:
        modules = [module for module in sys.modules.values() if type(module) is type(sys)]
        return any(vars(module).get("__file__") in self._sources for module in modules)
