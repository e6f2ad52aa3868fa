"""Hashes objects by what they hold, not by their addresses, and runs none of their own code."""

import _thread
import contextvars
import functools
import gc
import logging
import os
import sys
from collections import deque
from collections.abc import Container
from itertools import chain
from operator import is_
from types import FunctionType, ModuleType
from typing import Any

from ..internals import freezegun
from .unseen import holds_unseen_state, is_stateful_module

_MAX_DEPTH = 12
_DEPTH_IN_OTHER_LIBRARIES = 3
_SCALARS = frozenset({type(None), bool, float, complex, range})
_PRINTABLE = frozenset({"decimal", "datetime", "fractions", "itertools", "re", "array"})
TEST_MACHINERY = frozenset({"pytest", "_pytest", "hypothesis", "pluggy", "typing"})
# What pytest, unittest, Hypothesis and `abc` keep on the project's modules and classes.
_BOOKKEEPING = (
    "pytestmark",
    "@",
    "tearDown_exceptions",
    "_hypothesis",
    "_abc_impl",
    *freezegun.CACHES,
)
# What these hold depends on when the collector last ran.
_WEAK = frozenset({"weakref", "_weakrefset"})
_LRU_CACHE = type(functools.lru_cache(len))
_ENVIRONMENT = type(os.environ)
_LOCKS = (_thread.LockType, type(_thread.RLock()))  # type: ignore[attr-defined, unused-ignore]
_READ = (bytearray, contextvars.ContextVar, logging.Logger, _thread._local, *_LOCKS)
_SEPARATOR = (None,)


def _is_state(name: object, value: object) -> bool:
    if not isinstance(name, str):
        return True
    is_test = type(value) is FunctionType and name.startswith("test")
    return not (is_test or name.startswith(_BOOKKEEPING) or name[:2] == "__" == name[-2:])


def attributes_of(value: object) -> dict[Any, Any]:
    try:
        attributes = object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        return {}
    return attributes if type(attributes) is dict else {}


class Digest:
    """One walk over some objects. It can tell later, far more cheaply, whether any has changed.

    Classes and functions count by name alone, except in `home`, the module that defines them.
    `places` are left out of every text.
    """

    def __init__(
        self, own_modules: Container[str], home: str | None, places: tuple[str, ...] = ()
    ) -> None:
        #: The globals of each module that the walk came to, by itself or by one of its functions.
        self.modules: list[dict[str, Any]] = []
        #: The names under which it met an object whose state it cannot see.
        self.unseen_holders: set[str] = set()
        self._holder: object = None
        self._unseen: set[int] = set()
        self._own_modules = own_modules
        self._home = home
        self._places = places
        self._seen: dict[int, tuple[object, int]] = {}
        self._holders: list[object] = []
        self._keyed: list[dict[Any, Any]] = []
        self._readings: list[tuple[object, object]] = []
        self._watched: tuple[object, ...] = ()
        self._held: list[object] = []

    def watch(self) -> None:
        # A tuple is passed on as it is. A list's items would be touched, and copied in each fork.
        self._watched = tuple(self._holders)
        self._held = self._now_held()

    def is_outdated(self) -> bool:
        held = self._now_held()
        if len(held) != len(self._held) or not all(map(is_, held, self._held)):
            return True
        return any(self._reading(value) != reading for value, reading in self._readings)

    def _now_held(self) -> list[object]:
        held = gc.get_referents(*self._watched)
        held += chain.from_iterable(self._keyed)
        return held

    def _reading(self, value: Any) -> object:
        """What an object holds in C, where the collector cannot see it."""
        if type(value) is contextvars.ContextVar:
            return Digest(self._own_modules, None, self._places).of(value.get(None))
        if isinstance(value, logging.Logger):  # Its attributes lead to every other logger.
            return value.name, value.level, value.disabled, value.propagate, len(value.handlers)
        if type(value) is _thread._local:
            return Digest(self._own_modules, None, self._places).of(dict(value.__dict__))
        if type(value) in _LOCKS:
            return repr(value).partition(" ")[0]
        return repr(value)

    def of_each_name(self, attributes: dict[Any, Any], depth: int = 0) -> dict[Any, int]:
        self._holders.append(attributes)
        digests, outer = {}, self._holder
        for name, value in list(attributes.items()):
            if _is_state(name, value):
                self._holder = name
                digests[name] = self.of(value, depth + 1)
        self._holder = outer
        return digests

    def _of_namespace(self, attributes: dict[Any, Any], depth: int) -> int:
        return hash(frozenset(self.of_each_name(attributes, depth).items()))

    def of(self, value: Any, depth: int = 0) -> int:
        kind = type(value)
        if kind is str or kind is bytes:
            return self._of_text(value)
        if kind is int or kind in _SCALARS:
            return hash((kind.__name__, hex(value) if kind is int else repr(value)))
        if kind is ModuleType:
            return self._module(vars(value), depth)
        if depth > _MAX_DEPTH:
            return 0
        address = id(value)
        if address not in self._seen:
            self._seen[address] = (value, 1)  # Holding the value keeps its address from reuse.
            contents = self._contents(value, kind, depth + 1)
            self._seen[address] = (value, hash((kind.__name__, contents)))
        if address in self._unseen:
            self.unseen_holders.add(str(self._holder))
        return self._seen[address][1]

    def _module(self, namespace: dict[str, Any], depth: int) -> int:
        name = namespace.get("__name__")
        self.modules.append(namespace)
        # A global is looked up where it is used. Its name means nothing in other modules.
        is_global = depth == 1 and self._home is not None
        if not is_global and is_stateful_module(name, self._own_modules):
            self.unseen_holders.add(str(self._holder))
        return self.of(name, depth + 1)

    def _of_text(self, value: str | bytes) -> int:
        text = value if isinstance(value, str) else "b" + value.decode("latin-1")
        if "/" in text:
            for place in self._places:
                text = text.replace(place, "")
        return hash(text)

    def _each(self, values: Any, depth: int) -> tuple[int, ...]:
        return tuple([self.of(value, depth) for value in list(values)])

    def _is_defined_elsewhere(self, module: object, qualified_name: str) -> bool:
        return module != self._home and "<locals>" not in qualified_name

    def _contents(self, value: Any, kind: type, depth: int) -> object:
        if kind is FunctionType:
            return self._function(value, depth)
        if kind in (list, tuple, deque, set, frozenset, dict):
            return self._container(value, kind, depth)
        if issubclass(kind, type):
            return self._class(value, depth)
        module = str(kind.__module__).partition(".")[0]
        is_printable = module in _PRINTABLE and kind.__repr__ is not object.__repr__
        if is_printable or kind in _READ:
            self._readings.append((value, self._reading(value)))
            return self._readings[-1][1]
        if module in TEST_MACHINERY or module in _WEAK or self._is_left_out(value):
            return 0
        if module == "pathlib":
            return self._of_text(str(value))  # Its attributes are caches, filled on first use.
        if holds_unseen_state(kind, self._own_modules):
            self._unseen.add(id(value))
        is_open = kind is _LRU_CACHE or issubclass(kind, (dict, list, set, tuple, deque))
        if is_open or kind.__module__ in self._own_modules:
            return self._object(value, depth)
        shallow = max(depth, _MAX_DEPTH - _DEPTH_IN_OTHER_LIBRARIES)
        return self._of_namespace(attributes_of(value), shallow)

    def _is_left_out(self, value: object) -> bool:
        if type(value) is _LRU_CACHE:
            # No caller can notice what a standard function, such as `urlsplit`, has cached.
            module = str(attributes_of(value).get("__module__"))
            is_standard = module.partition(".")[0] in sys.stdlib_module_names
            return is_standard and module not in self._own_modules
        # `State` reads the variables, without those of the shell and of pytest.
        return type(value) is _ENVIRONMENT

    def _class(self, value: type, depth: int) -> object:
        (attributes,) = gc.get_referents(type.__dict__["__dict__"].__get__(value))
        module, name = attributes.get("__module__"), type.__dict__["__qualname__"].__get__(value)
        is_ours = isinstance(module, str) and module in self._own_modules
        if not is_ours or self._is_defined_elsewhere(module, name):
            return name
        return name, self._of_namespace(attributes, depth)

    def _container(self, value: Any, kind: type, depth: int) -> object:
        if kind not in (tuple, frozenset):
            self._holders += (value, _SEPARATOR)
        if kind is dict:
            self._keyed.append(value)
            return tuple([self._each(pair, depth) for pair in list(value.items())])
        items = self._each(value, depth)
        return frozenset(items) if kind in (set, frozenset) else items

    def _object(self, value: Any, depth: int) -> object:
        """The collector knows an object's slots, a container's items and a cache's entries."""
        attributes = attributes_of(value)
        self._holders += (value, _SEPARATOR)
        held = [each for each in gc.get_referents(value) if each is not attributes]
        if issubclass(type(value), dict):
            held += dict.keys(value)
        items = self._each(held, depth)
        is_unordered = issubclass(type(value), (set, frozenset))
        return self._of_namespace(attributes, depth), frozenset(items) if is_unordered else items

    def _function(self, function: FunctionType, depth: int) -> object:
        name = function.__qualname__
        if self._is_defined_elsewhere(function.__module__, name):
            self.modules.append(function.__globals__)
            return name
        cells = function.__closure__ or ()
        self._holders += cells
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        held = self._each([*gc.get_referents(*cells), *defaults], depth)
        return name, held, self._of_namespace(vars(function), depth)
