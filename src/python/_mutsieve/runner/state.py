"""A digest of the state that one test can leave for the next.

If the tests that reach a mutant pass and leave the same state as they do without it, the other
tests cannot notice the mutant, and need not run.
"""

import contextvars
import functools
import gc
import logging
import os
import sys
from collections import deque
from types import FunctionType, ModuleType
from typing import Any

from _mutsieve.control import is_within

_MAX_DEPTH = 12
_SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, bytearray, range})
_PRINTABLE_MODULES = frozenset({"decimal", "datetime", "fractions", "itertools", "re", "array"})
_BOOKKEEPING = frozenset({"pytestmark", "_abc_impl"})
_LRU_CACHE = type(functools.lru_cache(len))
_ENVIRONMENT = os.environ


def _is_state(name: object) -> bool:
    is_special = isinstance(name, str) and (
        name.startswith(("@", "_hypothesis")) or name[:2] == "__" == name[-2:]
    )
    return not is_special and name not in _BOOKKEEPING


def _attributes(value: object) -> dict[Any, Any]:
    """Read without running any of the object's own code."""
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        return {}


class StateReader:
    def __init__(self, copy: str) -> None:
        self._copy = copy
        self._is_project: dict[str, bool] = {}
        self._modules: dict[str, ModuleType] = {}
        self._seen: dict[int, tuple[object, int]] = {}

    def of_process(self) -> int:
        self._find_modules()
        environment = {k: v for k, v in _ENVIRONMENT.items() if k != "PYTEST_CURRENT_TEST"}
        try:
            folder = os.getcwd()
        except OSError:
            folder = ""
        decimal = sys.modules.get("decimal")
        surroundings = (
            environment,
            os.environ is _ENVIRONMENT,
            folder,
            sys.path,
            sys.getrecursionlimit(),
            logging.root.level,
            logging.root.manager.disable,
            decimal and (decimal.getcontext().prec, decimal.getcontext().rounding),
        )
        modules = [self._namespace(vars(self._modules[name]), 0) for name in sorted(self._modules)]
        return hash((*modules, self._digest(surroundings, 0)))

    def of_value(self, value: object) -> int:
        self._seen = {}
        return self._digest(value, 0)

    def _find_modules(self) -> None:
        self._seen = {}
        for name, module in list(sys.modules.items()):
            if name not in self._is_project:
                path = _attributes(module).get("__file__")
                self._is_project[name] = isinstance(path, str) and is_within(
                    os.path.abspath(path), self._copy
                )
            if self._is_project[name] and isinstance(module, ModuleType):
                self._modules[name] = module

    def _namespace(self, attributes: Any, depth: int) -> int:
        items = list(attributes.items())
        return hash(frozenset((k, self._digest(v, depth + 1)) for k, v in items if _is_state(k)))

    def _digest(self, value: Any, depth: int) -> int:
        kind = type(value)
        if kind in _SCALARS:
            return hash((kind.__name__, hex(value) if kind is int else repr(value)))
        if depth > _MAX_DEPTH or kind is ModuleType:
            return 0
        address = id(value)
        if address not in self._seen:
            self._seen[address] = (value, 1)  # Holding the value keeps its address from reuse.
            self._seen[address] = (
                value,
                hash((kind.__name__, self._contents(value, kind, depth + 1))),
            )
        return self._seen[address][1]

    def _all(self, values: Any, depth: int) -> tuple[int, ...]:
        return tuple([self._digest(value, depth) for value in list(values)])

    def _contents(self, value: Any, kind: type, depth: int) -> object:
        if kind in (list, tuple, deque):
            return self._all(value, depth)
        if kind in (set, frozenset):
            return frozenset(self._all(value, depth))
        if kind is dict:
            return frozenset(self._all(value.items(), depth))
        if issubclass(kind, type):
            is_ours = _attributes(value).get("__module__") in self._modules
            return value.__name__, is_ours and self._namespace(vars(value), depth)
        if kind is FunctionType:
            return self._function(value, depth)
        if kind is contextvars.ContextVar:
            return self._digest(value.get(None), depth)
        module = str(kind.__module__).partition(".")[0]
        if module in _PRINTABLE_MODULES and kind.__repr__ is not object.__repr__:
            return repr(value)
        if module in ("_pytest", "hypothesis", "pluggy", "typing"):
            return None
        if (
            kind.__module__ in self._modules
            or kind is _LRU_CACHE
            or issubclass(kind, (dict, list, set, tuple))
        ):
            # The collector knows the slots, the items of a container and a cache's entries.
            attributes = _attributes(value)
            held = [
                each
                for each in gc.get_referents(value)
                if type(each) is not dict or each.keys() != attributes.keys()
            ]
            return self._namespace(attributes, depth), frozenset(self._all(held, depth))
        # Another library's object: its own attributes, and little of what they lead to.
        return self._namespace(_attributes(value), max(depth, _MAX_DEPTH - 3))

    def _function(self, function: FunctionType, depth: int) -> object:
        cells = [held for cell in function.__closure__ or () for held in gc.get_referents(cell)]
        # A default can be state only if it is mutable.
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        mutable = [value for value in defaults if type(value) not in _SCALARS]
        return (
            function.__code__,
            self._all([*cells, *mutable], depth),
            self._namespace(vars(function), depth),
        )
