"""Writes values as the source that a person would type."""

import ast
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
import sys
import uuid
from collections.abc import Callable, Iterable
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, cast

_DEEPEST, _MOST_ITEMS, _LONGEST_TEXT = 6, 40, 2000
_LONGEST_PLAIN_RUN, _MOST_DECIMAL_BITS = 40, 10_000
#: `pytest.approx` takes anything smaller for zero. Such a number is mostly a rounding error.
NOISE = 1e-12
# Bound at import, as libraries such as freezegun later replace these classes.
_DATETIME, _DATE = datetime.datetime, datetime.date
_APPROXIMATE = re.compile(r"pytest\.approx\(([^()]*|(?:\w+\.array)?\([^()]*\))\)")
_MODULES = (
    *("asyncio", "collections", "datetime", "decimal", "fractions", "functools", "io"),
    *("itertools", "pathlib", "re", "uuid"),
)
_BY_TEXT = {
    decimal.Decimal: "decimal.Decimal",
    fractions.Fraction: "fractions.Fraction",
    uuid.UUID: "uuid.UUID",
}


class InexpressibleError(ValueError):
    """The value cannot be written as source."""


def qualified_name(value: Any) -> str:
    """The name of a class or a function through its module, such as `shop.cart.Cart`."""
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", "<>")
    if not hasattr(sys.modules.get(module or ""), name.partition(".")[0]) or "<" in name:
        raise InexpressibleError(f"{name} cannot be imported")
    return name if module == "builtins" else f"{module}.{name}"


def modules_in(source: str) -> set[str]:
    """The modules to import for source that uses qualified names."""
    modules = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and isinstance(node.value, (ast.Name, ast.Attribute)):
            name = ast.unparse(node.value)
            if name in sys.modules or name in _MODULES:
                modules.add(name)
    return {name for name in modules if not any(m.startswith(f"{name}.") for m in modules)}


def without_approx(source: str) -> str:
    return _APPROXIMATE.sub(r"\1", source)


def rounded(value: Any) -> Any:
    """A float, or nested lists of them, without the digits that may differ on another machine."""
    if isinstance(value, list | tuple):
        return type(value)(map(rounded, value))
    return 0.0 if abs(value) < NOISE else float(f"{value:.8g}")


@dataclasses.dataclass(frozen=True)
class Snippet:
    """A value that is known only by its source, such as a lambda."""

    text: str


@dataclasses.dataclass(eq=False)
class Construction:
    """An instance that has not been built yet, so that choosing it runs no code of the project."""

    maker: Any
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class Writer:
    #: Gives the source for a class, a function or a module.
    name_of: Callable[[Any], str]
    #: Is asked first about each value, and may give its source.
    special: Callable[[Any], str | None] = lambda _: None
    #: Write what the value compares equal to, rather than how to build it.
    is_expectation: bool = False
    #: Refuse a value that is too large for a readable test.
    is_bounded: bool = True

    def write(self, value: Any, depth: int = 0) -> str:
        """Raises InexpressibleError for a value that has no source."""
        self._check_size(depth, _DEEPEST)
        kind = type(value)
        if value is None or kind is bool:
            return repr(value)
        if (source := self.special(value)) is not None:
            return source
        if kind is int:
            self._check_size(value.bit_length(), _LONGEST_TEXT)
            # Python refuses to write very many decimal digits.
            return hex(value) if value.bit_length() > _MOST_DECIMAL_BITS else repr(value)
        if kind in (str, bytes, range, bytearray):
            self._check_size(len(repr(value)), _LONGEST_TEXT)
            is_run = kind in (str, bytes) and len(value) > _LONGEST_PLAIN_RUN
            is_run = is_run and value == value[:1] * len(value)
            return f"{value[:1]!r} * {len(value)}" if is_run else repr(value)
        if kind is float:
            return self._float(value)
        return self._collection(value, depth + 1) or self._object(value, depth + 1)

    def arguments(self, args: Iterable[Any], kwargs: dict[str, Any], depth: int = 0) -> str:
        """What goes between the brackets of a call."""
        keywords = [f"{name}={self.write(value, depth)}" for name, value in kwargs.items()]
        return ", ".join([*self._items(args, depth), *keywords])

    def _check_size(self, size: int, most: int) -> None:
        if self.is_bounded and size > most:
            raise InexpressibleError

    def _float(self, value: float) -> str:
        if not math.isfinite(value):
            if self.is_expectation and math.isnan(value):
                raise InexpressibleError
            return f"float({str(value)!r})"
        return f"pytest.approx({rounded(value)!r})" if self.is_expectation else repr(value)

    def _array(self, value: Any, numpy: Any, depth: int) -> str:
        """NumPy's arrays and scalars. `==` on an array gives no truth value, but `approx` does."""
        self._check_size(value.size, _MOST_ITEMS)
        if value.dtype.kind not in "iuf" or (value.ndim and not numpy.isfinite(value).all()):
            raise InexpressibleError
        items = value.astype(float).tolist() if value.dtype.kind == "f" else value.tolist()
        if value.ndim == 0:
            return self.write(items, depth)
        if not self.is_expectation:
            return f"{self.name_of(numpy)}.array({items!r})"
        listed = repr(rounded(items) if value.dtype.kind == "f" else items)
        expected = listed if value.ndim == 1 else f"{self.name_of(numpy)}.array({listed})"
        return f"pytest.approx({expected})"

    def _items(self, values: Iterable[Any], depth: int) -> list[str]:
        items = list(values)
        self._check_size(len(items), _MOST_ITEMS)
        return [self.write(item, depth) for item in items]

    def _keys(self, values: Iterable[Any], depth: int) -> list[str]:
        """`approx` has no hash, so floats are exact here."""
        return [without_approx(each) for each in self._items(values, depth)]

    def _collection(self, value: Any, depth: int) -> str | None:
        kind = type(value)
        if self.is_expectation:  # A subclass that keeps `==` equals the plain literal.
            plain = (dict, list, tuple, set, frozenset, str, bytes)
            kind = next((b for b in plain if issubclass(kind, b) and kind.__eq__ is b.__eq__), kind)
            kind = str if isinstance(value, str) and value == str.__str__(value) else kind
        if kind in (str, bytes) and not isinstance(value, enum.Enum):
            return self.write(value[:] if kind is bytes else str.__str__(value), depth)
        if kind in (dict, collections.OrderedDict):
            pairs = zip(self._keys(value, depth), self._items(value.values(), depth), strict=True)
            source = "{" + ", ".join(f"{key}: {item}" for key, item in pairs) + "}"
            return source if kind is dict else f"collections.OrderedDict({source})"
        is_vector = kind in (list, tuple) and len(value) > 1 and all(map(_is_finite_float, value))
        if is_vector and self.is_expectation:
            self._check_size(len(value), _MOST_ITEMS)
            return f"pytest.approx({rounded(kind(value))!r})"
        if kind in (list, collections.deque):
            source = f"[{', '.join(self._items(value, depth))}]"
            return source if kind is list else f"collections.deque({source})"
        if kind is tuple:
            return f"({', '.join(self._items(value, depth))}{',' * (len(value) == 1)})"
        if kind in (set, frozenset):
            items = sorted(self._keys(value, depth))
            source = "{" + ", ".join(items) + "}" if value else ""
            return source if source and kind is set else f"{kind.__name__}({source})"
        return None

    def _object(self, value: Any, depth: int) -> str:
        kind, name_of = type(value), self.name_of
        if issubclass(kind, enum.Enum):
            if (value.name or "").isidentifier():  # A combination of flags may have no name.
                return f"{name_of(kind)}.{value.name}"
            return f"{name_of(kind)}({self.write(value.value, depth)})"
        if (numpy := sys.modules.get("numpy")) and issubclass(kind, numpy.ndarray | numpy.generic):
            return self._array(value, numpy, depth)
        if kind is complex:
            plain = dataclasses.replace(self, is_expectation=False)
            return f"complex({plain.arguments((value.real, value.imag), {})})"
        if issubclass(kind, (type, FunctionType, BuiltinFunctionType, ModuleType)):
            source = name_of(value)
            if self.is_expectation and (source.startswith("lambda") or _is_private(source)):
                raise InexpressibleError
            return source
        if kind in _BY_TEXT:
            return f"{_BY_TEXT[kind]}({str(value)!r})"
        if issubclass(kind, _DATETIME):
            zone = f", tzinfo={self.write(value.tzinfo, depth)}" if value.tzinfo else ""
            count = 7 if value.microsecond else 6 if value.second else 5
            fields = [*value.timetuple()[:6], value.microsecond][:count]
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
        if self.is_expectation:
            raise InexpressibleError
        return self._built(value, depth)

    def _built(self, value: Any, depth: int) -> str:
        if type(value) is Snippet:
            return value.text
        built = _construction_of(value)
        return f"{self.name_of(built.maker)}({self.arguments(built.args, built.kwargs, depth)})"


def _construction_of(value: Any) -> Construction:
    kind = type(value)
    if kind is Construction:
        return cast(Construction, value)
    if kind is functools.partial:
        return Construction(kind, (value.func, *value.args), value.keywords)
    if dataclasses.is_dataclass(kind):
        given = [field for field in dataclasses.fields(kind) if field.init]
        named = {f.name: v for f in given if (v := getattr(value, f.name)) is not f.default}
        return Construction(kind, (), named)
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return Construction(kind, value)
    if issubclass(kind, BaseException) and kind.__module__ == "builtins":
        return Construction(kind, value.args)
    if kind.__name__ in ("Namespace", "SimpleNamespace"):
        return Construction(kind, (), vars(value))
    if not any({"__init__", "__new__"} & set(vars(base)) for base in kind.__mro__[:-1]):
        return Construction(kind)
    raise InexpressibleError


def _is_finite_float(value: object) -> bool:
    return isinstance(value, float) and math.isfinite(value)


def _is_private(source: str) -> bool:
    return any(part.startswith("_") for part in source.split("."))


#: Writes values of any size, and names classes through their modules.
QUALIFIED = Writer(qualified_name, is_bounded=False)
to_source = QUALIFIED.write
