"""Writes values as the source that a person would type."""

import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import math
import os
import pathlib
import re
import uuid
from collections.abc import Callable, Iterable
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from _mutsieve.witness.vocabulary import InexpressibleError, Vocabulary

_DEEPEST, _MOST_ITEMS, _LONGEST_TEXT = 6, 40, 2000
_EXACT_FLOAT_CHARACTERS = 9
# Held from the start, as libraries that freeze time replace the module's own.
_DATETIME, _DATE = datetime.datetime, datetime.date
_BY_TEXT = {
    decimal.Decimal: "decimal.Decimal",
    fractions.Fraction: "fractions.Fraction",
    uuid.UUID: "uuid.UUID",
}


class Writer:
    """`is_expectation` writes what a value compares equal to, rather than how to build it."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        is_expectation: bool,
        special: Callable[[Any], str | None] = lambda _: None,
    ) -> None:
        self._vocabulary = vocabulary
        self._is_expectation = is_expectation
        self._special = special

    def write(self, value: Any, depth: int = 0) -> str:
        if depth > _DEEPEST:
            raise InexpressibleError
        kind = type(value)
        if value is None or kind is bool:
            return repr(value)
        if (source := self._special(value)) is not None:
            return source
        if kind in (int, str, bytes, complex, range, bytearray):
            if (value.bit_length() if kind is int else len(repr(value))) > _LONGEST_TEXT:
                raise InexpressibleError
            return repr(value)
        if kind is float:
            return self._float(value)
        return self._collection(value, depth + 1) or self._object(value, depth + 1)

    def _float(self, value: float) -> str:
        if not math.isfinite(value):
            if self._is_expectation and math.isnan(value):
                raise InexpressibleError
            return f"float({str(value)!r})"
        if self._is_expectation and len(repr(value)) > _EXACT_FLOAT_CHARACTERS:
            return f"pytest.approx({float(f'{value:.8g}')!r})"
        return repr(value)

    def _items(self, values: Iterable[Any], depth: int) -> list[str]:
        items = list(values)
        if len(items) > _MOST_ITEMS:
            raise InexpressibleError
        return [self.write(item, depth) for item in items]

    def _collection(self, value: Any, depth: int) -> str | None:
        kind = type(value)
        if self._is_expectation:  # A subclass that keeps `==` equals the plain literal.
            plain = (dict, list, tuple, set, frozenset, str, bytes)
            kind = next((b for b in plain if issubclass(kind, b) and kind.__eq__ is b.__eq__), kind)
        if kind in (str, bytes) and not isinstance(value, enum.Enum):
            return self.write(value[:] if kind is bytes else str.__str__(value), depth)
        if kind in (dict, collections.OrderedDict):
            pairs = zip(self._items(value, depth), self._items(value.values(), depth), strict=True)
            source = "{" + ", ".join(f"{key}: {item}" for key, item in pairs) + "}"
            return source if kind is dict else f"collections.OrderedDict({source})"
        if kind in (list, collections.deque):
            source = f"[{', '.join(self._items(value, depth))}]"
            return source if kind is list else f"collections.deque({source})"
        if kind is tuple:
            return f"({', '.join(self._items(value, depth))}{',' * (len(value) == 1)})"
        if kind in (set, frozenset):
            source = "{" + ", ".join(sorted(self._items(value, depth))) + "}" if value else ""
            return source if source and kind is set else f"{kind.__name__}({source})"
        return None

    def _object(self, value: Any, depth: int) -> str:
        kind, name_of = type(value), self._vocabulary.name_of
        if issubclass(kind, enum.Enum) and str(value.name).isidentifier():
            return f"{name_of(kind)}.{value.name}"
        if issubclass(kind, (type, FunctionType, BuiltinFunctionType, ModuleType)):
            source = name_of(value)
            if self._is_expectation and (source.startswith("lambda") or _is_private(source)):
                raise InexpressibleError
            return source
        if kind in _BY_TEXT:
            return f"{_BY_TEXT[kind]}({str(value)!r})"
        if issubclass(kind, _DATETIME):
            zone = f", tzinfo={self.write(value.tzinfo, depth)}" if value.tzinfo else ""
            fields = [*value.timetuple()[:6], *filter(None, [value.microsecond])]
            return f"datetime.datetime({', '.join(map(str, fields))}{zone})"
        if issubclass(kind, _DATE):
            return f"datetime.date({value.year}, {value.month}, {value.day})"
        if kind in (datetime.timedelta, datetime.timezone, datetime.time):
            return repr(value)
        if issubclass(kind, pathlib.PurePath):
            return f"pathlib.Path({os.fspath(value)!r})"
        if kind is re.Pattern:
            flags = value.flags & ~re.UNICODE.value
            return f"re.compile({value.pattern!r}{f', {re.RegexFlag(flags)!r}' if flags else ''})"
        if self._is_expectation:
            raise InexpressibleError
        return self._built(value, depth)

    def _built(self, value: Any, depth: int) -> str:
        kind = type(value)
        if kind is functools.partial:
            return self._call("functools.partial", (value.func, *value.args), value.keywords, depth)
        if dataclasses.is_dataclass(kind):
            given = [field for field in dataclasses.fields(kind) if field.init]
            named = {f.name: v for f in given if (v := getattr(value, f.name)) is not f.default}
            return self._call(self._vocabulary.name_of(kind), (), named, depth)
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return self._call(self._vocabulary.name_of(kind), value, {}, depth)
        if issubclass(kind, BaseException) and kind.__module__ == "builtins":
            return self._call(kind.__name__, value.args, {}, depth)
        if kind.__name__ in ("Namespace", "SimpleNamespace"):
            return self._call(self._vocabulary.name_of(kind), (), vars(value), depth)
        if not any({"__init__", "__new__"} & set(vars(base)) for base in kind.__mro__[:-1]):
            return f"{self._vocabulary.name_of(kind)}()"
        raise InexpressibleError

    def _call(self, callee: str, given: Iterable[Any], named: dict[str, Any], depth: int) -> str:
        keywords = [f"{name}={self.write(value, depth)}" for name, value in named.items()]
        return f"{callee}({', '.join([*self._items(given, depth), *keywords])})"


def _is_private(source: str) -> bool:
    return any(part.startswith("_") for part in source.split("."))
