"""Adapts a library once the project imports it. To import it ourselves would change the tests."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any


class _Finder:
    def __init__(self) -> None:
        self.adapters: dict[str, Callable[[Any], None]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self.adapters else None
        if spec and spec.loader:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_adapt(module: Any) -> None:
                execute(module)
                self.adapters[name](module)

            loader.exec_module = execute_and_adapt
        return spec


_finder = _Finder()


def after_import(name: str, adapt: Callable[[Any], None]) -> None:
    if not _finder.adapters:
        sys.meta_path.insert(0, _finder)
    _finder.adapters[name] = adapt
    if name in sys.modules:
        adapt(sys.modules[name])
