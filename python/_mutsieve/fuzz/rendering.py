"""Writes values as Python source, and builds fresh values from that source."""

import datetime
import decimal
import enum
import fractions
import math
import pathlib
import sys
import uuid
from dataclasses import dataclass, field
from typing import Any

_LONGEST_PLAIN_RUN = 40
_REPR_NAMES_MODULE = (datetime.date, datetime.datetime, datetime.time, datetime.timedelta)
_MADE_FROM_TEXT = (decimal.Decimal, fractions.Fraction, uuid.UUID)


class UnrenderableError(ValueError):
    """The value cannot be written as source."""


@dataclass(frozen=True)
class Snippet:
    """A value that is known by its source alone, such as a lambda."""

    text: str
    modules: tuple[str, ...] = ()


@dataclass(eq=False)
class Recipe:
    """A call that has not been made, so that drawing an instance runs none of its class's code."""

    maker: Any
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)


def _name(thing: Any, modules: set[str]) -> str:
    module, name = thing.__module__, str(thing.__qualname__)
    if "<" in name or module not in sys.modules:
        raise UnrenderableError(f"{name} cannot be imported")
    if module == "builtins":
        return name
    modules.add(module)
    return f"{module}.{name}"


def arguments_source(args: Any, kwargs: dict[str, Any], modules: set[str]) -> str:
    """What goes between the brackets of a call."""
    named = (f"{name}={to_source(value, modules)}" for name, value in kwargs.items())
    return ", ".join([*(to_source(value, modules) for value in args), *named])


def _scalar(value: Any) -> str | None:
    kind = type(value)
    if kind is float and not math.isfinite(value):
        return f"float('{value}')"
    if kind is complex:
        return f"complex({_scalar(value.real)}, {_scalar(value.imag)})"
    if kind in (str, bytes) and len(value) > _LONGEST_PLAIN_RUN and len(set(value)) == 1:
        return f"{value[:1]!r} * {len(value)}"
    if kind is int and value.bit_length() > 10_000:
        return hex(value)  # Python refuses to write so many decimal digits.
    is_plain = value is None or kind in (bool, int, float, str, bytes, bytearray, range)
    return repr(value) if is_plain else None


def _collection(value: Any, modules: set[str]) -> str | None:
    kind = type(value)
    if kind is dict:
        pairs = (f"{to_source(k, modules)}: {to_source(v, modules)}" for k, v in value.items())
        return "{" + ", ".join(pairs) + "}"
    if kind not in (list, tuple, set, frozenset):
        return None
    items = [to_source(item, modules) for item in value]
    if kind is list:
        return f"[{', '.join(items)}]"
    if kind is tuple:
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    members = "{" + ", ".join(sorted(items)) + "}" if items else ""
    return members if kind is set and items else f"{kind.__name__}({members})"


def to_source(value: Any, modules: set[str]) -> str:
    """An expression for `value`. The modules that it needs imported are added to `modules`."""
    if text := _scalar(value) or _collection(value, modules):
        return text
    if isinstance(value, Snippet):
        modules.update(value.modules)
        return value.text
    if isinstance(value, Recipe):
        arguments = arguments_source(value.args, value.kwargs, modules)
        return f"{_name(value.maker, modules)}({arguments})"
    if isinstance(value, enum.Enum):
        owner = _name(type(value), modules)
        is_named = value.name is not None and value.name.isidentifier()
        return f"{owner}.{value.name}" if is_named else f"{owner}({value.value!r})"
    if isinstance(value, type):
        return _name(value, modules)
    if type(value) in _MADE_FROM_TEXT:
        return f"{_name(type(value), modules)}({str(value)!r})"
    if isinstance(value, pathlib.PurePath):
        modules.add("pathlib")
        return f"pathlib.Path({str(value)!r})"
    zone = getattr(value, "tzinfo", None) if type(value) in _REPR_NAMES_MODULE else False
    if zone is None or isinstance(zone, datetime.timezone):
        modules.add("datetime")
        return repr(value)
    raise UnrenderableError(f"a {type(value).__name__} cannot be written as source")


def namespace_for(modules: set[str]) -> dict[str, Any]:
    """The names that `import` statements for `modules` would bind."""
    return {name.partition(".")[0]: __import__(name) for name in modules}


def build(value: Any) -> Any:
    """A fresh copy of `value`, with its recipes carried out. That may run the project's code."""
    modules: set[str] = set()
    return eval(to_source(value, modules), namespace_for(modules))
