"""Reduces a type hint to one of the few shapes that values can be made for."""

import ast
import collections
import enum
import inspect
import numbers
import sys
import types
import typing
from collections import abc
from dataclasses import dataclass
from typing import Any

from ..code import expression, is_standard_value, scalar
from .annotations import resolve
from .parameters import parameters_of
from .samples import BOUNDARIES, STAND_INS
from .source import to_source

_DEEPEST = 4
_CONTAINERS: dict[Any, type] = {
    **dict.fromkeys((list, abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection), list),
    **dict.fromkeys((set, abc.Set, abc.MutableSet), set),
    **dict.fromkeys((abc.Sized, abc.Container, abc.Reversible), list),
    frozenset: frozenset,
    tuple: tuple,
}
_NUMBERS: dict[Any, type] = {
    **dict.fromkeys((numbers.Number, numbers.Real, typing.SupportsFloat), float),
    **dict.fromkeys((numbers.Integral, typing.SupportsIndex, typing.SupportsInt), int),
}
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)
_ALSO_TAKEN: dict[type, tuple[type, ...]] = {float: (int,), complex: (int, float)}
_DISPLAYS: dict[type, type] = {list: ast.List, tuple: ast.Tuple, set: ast.Set, frozenset: ast.Set}
_WRAPPED: dict[Any, Any] = {abc.Iterator: iter, collections.deque: collections.deque}


@dataclass(frozen=True)
class Shape:
    """A type, as far as it matters for making values.

    kind      detail                 parts
    scalar    its type
    choice    the values
    union                            the alternatives
    many      the container's type   the item
    tuple                            each item
    mapping                          the key and the value
    record    the keys               each value
    instance  (maker, keywords)      each argument; one with no keyword goes by position
    unknown
    """

    kind: str
    detail: Any = None
    parts: tuple["Shape", ...] = ()
    is_guess: bool = False

    @property
    def holds_guess(self) -> bool:
        """Whether a value of this shape may be of a type that the code does not take."""
        return self.is_guess or any(part.holds_guess for part in self.parts)


UNKNOWN = Shape("unknown", is_guess=True)
ANYTHING = Shape("union", parts=(Shape("scalar", int), Shape("scalar", str)), is_guess=True)


def _composite(kind: str, detail: Any, parts: abc.Iterable[Shape]) -> Shape:
    shape = Shape(kind, detail, tuple(parts))
    return UNKNOWN if any(part is UNKNOWN for part in shape.parts) else shape


def _union(parts: abc.Iterable[Shape]) -> Shape:
    known = tuple(part for part in parts if part is not UNKNOWN)
    return Shape("union", parts=known) if known else UNKNOWN


def _instance(cls: type, depth: int) -> Shape:
    if inspect.isabstract(cls) or getattr(cls, "_is_protocol", False):
        subclasses: list[type] = type.__subclasses__(cls)
        return _union(shape_of(each, depth) for each in subclasses[:3])
    if cls.__module__.partition(".")[0] in sys.stdlib_module_names or "<" in cls.__qualname__:
        return UNKNOWN
    try:
        parameters = parameters_of(cls)
    except (ValueError, TypeError):
        return Shape("instance", (cls, ()), is_guess=True)
    required = [parameter for parameter in parameters if parameter.is_required]
    keywords = tuple(
        parameter.name if parameter.kind is parameter.KEYWORD_ONLY else None
        for parameter in required
    )
    shape = _composite("instance", (cls, keywords), (shape_of(s.hint, depth) for s in required))
    is_guess = any(parameter.origin != "annotation" for parameter in required)
    return shape if shape is UNKNOWN else Shape(shape.kind, shape.detail, shape.parts, is_guess)


def _generic(origin: Any, arguments: tuple[Any, ...], depth: int) -> Shape | None:
    def part(index: int) -> Shape:
        return shape_of(arguments[index], depth) if index < len(arguments) else ANYTHING

    if origin in (typing.Union, types.UnionType):
        return _union(shape_of(each, depth) for each in arguments)
    if origin is typing.Literal:
        return Shape("choice", arguments)
    if origin is tuple and arguments and arguments[-1] is not Ellipsis:
        return _composite("tuple", None, map(part, range(len(arguments))))
    if origin in _CONTAINERS:
        item = part(0)
        is_hashable = item.kind in ("scalar", "choice", "union", "tuple")
        is_possible = item is not UNKNOWN and (is_hashable or _CONTAINERS[origin] in (list, tuple))
        empty = Shape("choice", (_CONTAINERS[origin](),))
        return Shape("many", _CONTAINERS[origin], (item,)) if is_possible else empty
    if origin in _MAPPINGS:
        shape = _composite("mapping", None, (part(0), part(1)))
        return Shape("choice", ({},)) if shape is UNKNOWN else shape
    if origin in _WRAPPED:
        items = _composite("many", list, [part(0)])
        return _composite("instance", (_WRAPPED[origin], (None,)), [items])
    if origin is type:
        named = arguments[0] if arguments else None
        is_plain = isinstance(named, type) and named is not Any and not inspect.isabstract(named)
        return Shape("choice", (named,), is_guess=True) if is_plain else UNKNOWN
    return None


def shape_of(hint: Any, depth: int = 0) -> Shape:
    """`UNKNOWN` if no value can be made."""
    if hint is None or hint is type(None):
        return Shape("choice", (None,))
    if depth > _DEEPEST:
        return UNKNOWN
    depth += 1
    if hint in (Any, object, abc.Hashable, typing.Hashable):
        return ANYTHING
    if isinstance(hint, typing.TypeVar):
        options = hint.__constraints__ or [hint.__bound__ or Any]
        return shape_of(resolve(options[0], hint), depth)
    for alias in ("__supertype__", "__value__"):
        if not isinstance(hint, type) and hasattr(hint, alias):
            return shape_of(getattr(hint, alias), depth)
    origin = typing.get_origin(hint) or hint
    if not isinstance(origin, abc.Hashable):
        return UNKNOWN
    if shape := _generic(origin, typing.get_args(hint), depth):
        return shape
    origin = _NUMBERS.get(origin, origin)
    if origin in BOUNDARIES:
        return Shape("scalar", origin)
    if origin in STAND_INS:
        return Shape("choice", STAND_INS[origin], is_guess=True)
    if not isinstance(origin, type):
        return UNKNOWN
    if issubclass(origin, enum.Enum):
        return Shape("choice", tuple(origin)) if len(origin) else UNKNOWN
    if issubclass(origin, dict) and hasattr(origin, "__required_keys__"):
        fields = origin.__annotations__
        values = (shape_of(resolve(each, origin), depth) for each in fields.values())
        return _composite("record", tuple(fields), values)
    return _instance(origin, depth)


def narrowed(shape: Shape, kind: type) -> Shape:
    """The shape with one type wherever any would do, as callers seldom mix them."""
    if shape is ANYTHING:
        return Shape("scalar", kind, is_guess=True)
    parts = tuple(narrowed(part, kind) for part in shape.parts)
    return Shape(shape.kind, shape.detail, parts, shape.is_guess) if parts else shape


def _all_fit(nodes: abc.Sequence[Any], shapes: abc.Sequence[Shape]) -> bool:
    return len(nodes) == len(shapes) and all(map(fits, nodes, shapes))


def fits(node: ast.expr, shape: Shape) -> bool:
    """Whether an expression, as `to_source` writes it, gives a value of the shape."""
    parts, value = shape.parts, scalar(node)
    match shape.kind, node:
        case "scalar", _ if value is node:
            return is_standard_value(node) and shape.detail not in (bool, int, float, str, bytes)
        case "scalar", _:
            return isinstance(value, (shape.detail, *_ALSO_TAKEN.get(shape.detail, ())))
        case "choice", _:
            options = (expression(to_source(each)) for each in shape.detail)
            return ast.unparse(node) in map(ast.unparse, options)
        case "union", _:
            return shape is ANYTHING or any(fits(node, part) for part in parts)
        case "many", ast.Call(ast.Name(name), args) if name == shape.detail.__name__:
            return all(fits(each, Shape("many", set, parts)) for each in args)
        case "many", ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return type(node) is _DISPLAYS[shape.detail] and _all_fit(items, parts * len(items))
        case "tuple", ast.Tuple(items):
            return _all_fit(items, parts)
        case "mapping", ast.Dict(keys, values):
            return _all_fit([*keys, *values], parts[:1] * len(keys) + parts[1:] * len(keys))
        case "record", ast.Dict(keys, values):
            fields = {scalar(key): each for key, each in zip(keys, values, strict=True) if key}
            is_whole = fields.keys() == set(shape.detail)
            return is_whole and _all_fit([fields[key] for key in shape.detail], parts)
        case "instance", ast.Call(maker, args, keywords):
            is_made = ast.unparse(maker).rpartition(".")[2] == shape.detail[0].__name__
            return is_made and _all_fit([*args, *(each.value for each in keywords)], parts)
    return False
