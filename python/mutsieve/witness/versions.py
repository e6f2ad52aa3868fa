"""Switches one process between the original project and one mutant of it."""

import contextlib
import importlib
import os
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

import pytest

from ..calls.running import Interrupted
from ..calls.scope import Scope, real_path
from ..channel import Message
from ..runner.swap import CannotSwapError, LiveFunctions, Swap
from ..syntax.source import code_of

#: The forbidden functions that the current script has called, even if it caught the error.
forbidden_calls: list[str] = []


def refuse_call(name: str) -> None:
    forbidden_calls.append(name)
    raise Interrupted


def _refusing(code: CodeType) -> CodeType:
    """Code that refuses the call. To replace `code`, it needs as many free variables."""
    cells = "".join(f"cell{index}, " for index in range(len(code.co_freevars)))
    refusal = f"__import__({__name__!r}, fromlist=['_']).refuse_call({code.co_name!r})"
    outer = compile(f"lambda {cells}: lambda *a, **k: ({refusal}, {cells})", "<refusal>", "eval")
    for _ in range(2):
        outer = next(each for each in outer.co_consts if isinstance(each, CodeType))
    return outer


class ProjectImport:
    """One import of the project's modules, in which the forbidden functions refuse to run."""

    def __init__(self, scope: Scope, names: list[str], forbidden: set[str]) -> None:
        for name in names:
            # A module may need what is not installed, or exit. Scripts that use it then fail.
            with contextlib.suppress(Exception, SystemExit):
                importlib.import_module(name)
        self.names, self.forbidden = names, forbidden
        self.modules: dict[str, ModuleType] = {
            name: module
            for name, module in sys.modules.items()
            if scope.is_project_file(getattr(module, "__dict__", {}).get("__file__") or "")
        }
        self.live = LiveFunctions(scope.copy)
        for (path, line, _), functions in self.live.functions.items():
            key = f"{os.path.relpath(path, scope.copy)}:{line}"
            for function in functions if key in forbidden else ():
                function.__code__ = _refusing(function.__code__)
        held = [value for module in self.modules.values() for value in vars(module).values()]
        held += [m for kind in held if issubclass(type(kind), type) for m in vars(kind).values()]
        self.caches = [each for each in held if type(each).__name__ == "_lru_cache_wrapper"]


@contextlib.contextmanager
def importing_mutant(mutant: Message) -> Iterator[None]:
    """Imports of the mutant's file get its mutated text."""
    get_code: Callable[..., Any] = SourceFileLoader.get_code

    def get_mutated_code(loader: SourceFileLoader, name: str) -> Any:
        if real_path(loader.path) != mutant["path"]:
            return get_code(loader, name)
        return compile(code_of(mutant["text"]), loader.path, "exec", dont_inherit=True)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SourceFileLoader, "get_code", get_mutated_code)
        yield


class Versions:
    """Swaps the mutated function's code where it can, and otherwise imports the project again."""

    def __init__(self, scope: Scope, original: ProjectImport, mutant: Message) -> None:
        self._original = self._mutated = original
        self._swap: Swap | None = None
        with contextlib.suppress(CannotSwapError):
            swap = Swap(original.live, mutant["swap"]) if mutant.get("swap") else None
            self._swap = swap if swap and swap.is_reversible else None
        if self._swap is None:
            self._mutated = self._import_again(scope, mutant)

    def _import_again(self, scope: Scope, mutant: Message) -> ProjectImport:
        for name in self._original.modules:
            del sys.modules[name]
        try:
            with importing_mutant(mutant):
                return ProjectImport(scope, self._original.names, self._original.forbidden)
        finally:
            sys.modules.update(self._original.modules)

    @contextlib.contextmanager
    def entered(self, is_mutated: bool) -> Iterator[None]:
        version = self._mutated if is_mutated else self._original
        sys.modules.update(version.modules)
        for cache in version.caches:
            cache.cache_clear()
        forbidden_calls.clear()
        if is_mutated and self._swap:
            self._swap.apply()
        try:
            yield
        finally:
            if self._swap:
                self._swap.revert()
            sys.modules.update(self._original.modules)
        if forbidden_calls:
            raise Interrupted
