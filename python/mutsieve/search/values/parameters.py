"""A function's parameters: the type that each takes, and how a call passes it."""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .annotations import resolve, syntax_of

VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
_MARKING_PACKAGES = {"fastapi", "typer", "ninja", "litestar", "dependency_injector"}
_HINT_BY_NAME: list[tuple[str, Any]] = [
    (r"(is|has|use|allow|should|with)_.*|flag|strict|verbose|reverse|enabled", bool),
    (r"(.*_)?(func|function|fn|callback|predicate|pred|binop)|f", Callable[..., Any]),
    (r"(.*_)?(words|names|lines|strings|tokens|keys|tags|parts|paths)", list[str]),
    (r"(.*_)?(numbers|nums|values|items|seq|sequence|list|lst|arr|array|scores|xs)", list[int]),
    (r"(.*_)?(dict|mapping|config|options|settings|record|headers|params)|d", dict[str, int]),
    (r"[nijk]|(num|n)_.*|(.*_)?(count|index|idx|size|length|limit|offset|depth|width)", int),
    (r"(.*_)?(year|month|day|age|port|number|num|step|times|digits|places)", int),
    (r"(.*_)?(price|amount|rate|ratio|weight|radius|percent|factor|seconds|total)", float),
    (r"s|(.*_)?(text|string|str|word|name|line|path|url|email|message|prefix|suffix)", str),
    (r"(.*_)?(sep|separator|password|title|sentence|query|sql|html|filename|char)", str),
]
_TEXT_METHODS = {name for name in dir(str) if not hasattr(list, name)}
_HINT_BY_METHODS: list[tuple[set[str], Any]] = [
    (_TEXT_METHODS, str),
    ({"decode"}, bytes),
    ({"items", "keys", "values", "get", "setdefault"}, dict[str, int]),
    ({"append", "extend", "sort", "insert"}, list[int]),
]
_DOCUMENTED_TYPES = {
    "str": str,
    "int": int,
    "float": float,
    "bool": bool,
    "bytes": bytes,
    "list": list[int],
    "dict": dict[str, int],
}


def is_marker(default: object) -> bool:
    """A default such as FastAPI's `Header(...)` tells a framework what to pass, and is no value."""
    return type(default).__module__.partition(".")[0] in _MARKING_PACKAGES


class Parameter(inspect.Parameter):
    """A parameter and its type. `origin` is annotation, default, docstring, use, name or none."""

    def __init__(self, plain: inspect.Parameter, hint: Any, origin: str) -> None:
        super().__init__(plain.name, plain.kind, default=plain.default, annotation=plain.annotation)
        self.hint, self.origin = hint, origin

    @property
    def is_required(self) -> bool:
        return (self.default is self.empty or is_marker(self.default)) and self.kind not in VARIADIC


def hint_of_value(value: Any) -> Any:
    """The type that an example suggests."""
    kind = type(value)
    if kind in (list, set, frozenset, tuple):
        item = hint_of_value(next(iter(value))) if value else int
        return kind[(item, ...) if kind is tuple else item]
    if kind is dict:
        pair = next(iter(value.items()), ("", 0))
        return kind[hint_of_value(pair[0]), hint_of_value(pair[1])]
    if inspect.isroutine(value):
        return Callable[..., Any]
    return Any if value is None or kind is object or isinstance(value, type) else kind


def _documented(name: str, docstring: str) -> Any:
    forms = rf":type {name}:\s*(\w+)\s*$|:param (\w+) {name}:|^\s*{name} (?:\(|: )(\w+)[),\n]"
    found = re.search(forms, docstring, re.MULTILINE)
    return _DOCUMENTED_TYPES.get(found[found.lastindex or 0], Any) if found else Any


def _uses(name: str, tree: ast.AST) -> Iterator[Any]:
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(value=ast.Name(id=used), attr=method) if used == name:
                yield from (hint for methods, hint in _HINT_BY_METHODS if method in methods)
            case ast.Call(func=ast.Name(id=used)) if used == name:
                yield Callable[..., Any]
            case ast.Call(func=ast.Name(id="range"), args=[*_, ast.Name(id=used)]) if used == name:
                yield int
            case ast.Call(
                func=ast.Attribute(value=ast.Name(id="re")), args=[_, *_, ast.Name(id=used)]
            ) if used == name:
                yield str


def _named(name: str) -> Any:
    matches = (hint for pattern, hint in _HINT_BY_NAME if re.fullmatch(pattern, name.lower()))
    return next(matches, Any)


def _hints(
    parameter: inspect.Parameter, docstring: str, tree: ast.AST
) -> Iterator[tuple[Any, str]]:
    if parameter.default is not parameter.empty and not is_marker(parameter.default):
        yield hint_of_value(parameter.default), "default"
    if parameter.kind not in VARIADIC:
        yield _documented(parameter.name, docstring), "docstring"
        yield next(_uses(parameter.name, tree), Any), "use"
        yield _named(parameter.name), "name"


def typed_parameter(
    parameter: inspect.Parameter, owner: Any, docstring: str, tree: ast.AST
) -> Parameter:
    """Names in the annotation are looked up in the module of `owner`."""
    if parameter.annotation is not parameter.empty:
        hint = resolve(parameter.annotation, owner)
        if hint is not Any:
            return Parameter(parameter, hint, "annotation")
    hints = (each for each in _hints(parameter, docstring, tree) if each[0] is not Any)
    return Parameter(parameter, *next(hints, (Any, "none")))


def parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    """The parameters of a function, a bound method or a class. Raises ValueError if unknown."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    else:
        signature = inspect.signature(function)
    source: Any = function
    if isinstance(function, type):
        source = inspect.getattr_static(function, "__init__")
        source = source if inspect.isfunction(source) else function
    source = inspect.unwrap(source)
    docstring, tree = inspect.getdoc(source) or "", syntax_of(source)
    return [
        typed_parameter(each, source, docstring, tree) for each in signature.parameters.values()
    ]


def spread(
    parameters: Sequence[inspect.Parameter], given: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """Values by parameter name, as args and kwargs. What is optional goes by name where it can."""
    args: list[Any] = []
    kwargs: dict[str, Any] = {}
    has_extra = any(p.kind is p.VAR_POSITIONAL and given.get(p.name) for p in parameters)
    has_gap = False
    for each in parameters:
        if each.name not in given:
            has_gap = True
        elif each.kind is each.VAR_KEYWORD:
            kwargs |= given[each.name]
        elif each.kind is each.VAR_POSITIONAL:
            args += () if has_gap else given[each.name]
        elif each.kind is each.POSITIONAL_ONLY:
            args += () if has_gap else [given[each.name]]
        elif each.kind is each.KEYWORD_ONLY or has_gap:
            kwargs[each.name] = given[each.name]
        elif each.default is each.empty or has_extra:
            args.append(given[each.name])
        else:
            kwargs[each.name] = given[each.name]
    return args, kwargs
