"""The project's code in a host: the functions that must not run, and the mutant's import."""

import os
import sys
from collections.abc import Callable, Container
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from ...runner.swap import LiveFunctions
from ...syntax.source import code_of
from ..scope import Scope, real_path
from .timer import Interrupted

#: The forbidden functions that the current program has called, even if it caught the error.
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


def forbid(live: LiveFunctions, copy: str, forbidden: Container[str]) -> None:
    """Makes the functions at these places, each as `path:line`, refuse to run."""
    for (path, line, _), functions in live.functions.items():
        for function in functions if f"{os.path.relpath(path, copy)}:{line}" in forbidden else ():
            function.__code__ = _refusing(function.__code__)


def caches_in(scope: Scope) -> list[Any]:
    """The project's `lru_cache`s. One would give the mutant a result of the original's."""
    modules = filter(None, map(sys.modules.get, scope.sources.values()))
    held = [value for module in modules for value in vars(module).values()]
    held += [m for kind in held if issubclass(type(kind), type) for m in vars(kind).values()]
    return [each for each in held if type(each).__name__ == "_lru_cache_wrapper"]


def import_mutant(path: str, text: str) -> None:
    """From now on, an import of this file gets this text."""
    get_code: Callable[..., Any] = SourceFileLoader.get_code

    def get_mutated_code(loader: SourceFileLoader, name: str) -> Any:
        if real_path(loader.path) != path:
            return get_code(loader, name)
        return compile(code_of(text), loader.path, "exec", dont_inherit=True)

    setattr(SourceFileLoader, "get_code", get_mutated_code)  # noqa: B010
