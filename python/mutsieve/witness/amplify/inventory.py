"""What a draft has at hand once it has run: the material from which its variations are made."""

import ast
import contextlib
import datetime
import enum
import importlib
import inspect
from typing import Any

from ...calls.parameters import is_marker
from ...channel import Message
from .adapters import mocks
from .facts import Observer, home_of, is_literal

_MOST_CHOICES = 6


def _choices(observer: Observer, value: Any, owner: Any = None, name: str = "") -> list[str]:
    """The other members of an enum, or of a Django field's choices."""
    options = list(type(value)) if isinstance(value, enum.Enum) else []
    with contextlib.suppress(Exception):
        options = options or [key for key, _ in owner._meta.get_field(name).flatchoices]
    sources = (observer.source(each, False) for each in options if each != value)
    return [source for source in sources if source][:_MOST_CHOICES]


def parameters_of(observer: Observer, function: Any) -> list[Message]:
    parameters = []
    for each in inspect.signature(function).parameters.values():
        if each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL) or each.name.startswith("_"):
            continue
        has_default = each.default is not each.empty
        default = observer.source(each.default, False) if has_default else None
        parameters.append(
            {
                "name": each.name,
                "isRequired": not has_default or is_marker(each.default),
                "isKeyword": each.kind is each.KEYWORD_ONLY,
                "default": default,
                "type": "" if each.annotation is each.empty else str(each.annotation),
                "choices": _choices(observer, each.default),
            }
        )
    return parameters


def _callable(observer: Observer, function: Any) -> Message:
    is_async = inspect.iscoroutinefunction(function)
    kinds = {each.kind for each in inspect.signature(function).parameters.values()}
    return {
        "parameters": parameters_of(observer, function),
        "isAsync": is_async,
        "takesAnyKeyword": inspect.Parameter.VAR_KEYWORD in kinds,
    }


def _is_own(observer: Observer, function: Any) -> bool:
    return observer.scope.is_project_file(inspect.unwrap(function).__code__.co_filename)


def _object(observer: Observer, name: str, value: Any) -> Message:
    attributes, methods = {}, {}
    for attribute in observer.attributes_of(value):
        with contextlib.suppress(Exception):
            held = getattr(value, attribute)
            attributes[attribute] = {
                "value": observer.source(held, False),
                "type": type(held).__name__,
                "isTime": isinstance(held, datetime.date),
                "choices": _choices(observer, held, value, attribute),
                "isSettable": not isinstance(getattr(type(value), attribute, None), property),
            }
    for base in type(value).__mro__:
        for method, member in vars(base).items():
            function = getattr(member, "__func__", member)
            if inspect.isfunction(function) and method[0] != "_" and _is_own(observer, function):
                methods[method] = _callable(observer, getattr(value, method))
    savers = [each for each in observer.adapters if hasattr(each, "saving") and each.is_row(value)]
    return {
        "kinds": [base.__name__ for base in type(value).__mro__[:-1]],
        "attributes": attributes,
        "methods": methods,
        "saving": [line for each in savers for line in each.saving(observer, name, value)],
    }


def _is_dotted(node: ast.AST) -> bool:
    return _is_dotted(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)


def inventory(observer: Observer, source: str, names: dict[str, Any], wanted: Message) -> Message:
    """`names` are those that the draft's `source` sees. `wanted` names functions of one module."""
    found: Message = {
        key: {} for key in ("objects", "data", "callees", "choices", "mocks", "routes")
    }
    for name, value in observer.roots.items():
        with contextlib.suppress(Exception):
            if mocks.is_mock(value):
                for path, mock in mocks.called(name, value):
                    found["mocks"][path] = observer.source(mock.return_value, False)
            elif observer.is_object(value):
                found["objects"][name] = _object(observer, name, value)
            elif written := observer.source(value, False):
                found["data"][name] = written
            for adapter in observer.adapters:
                if hasattr(adapter, "routes") and (routes := list(adapter.routes(observer, value))):
                    found["routes"][name] = routes
    for node in filter(_is_dotted, ast.walk(ast.parse(source))):
        with contextlib.suppress(Exception):
            value = eval(text := ast.unparse(node), dict(names))
            if isinstance(value, enum.Enum):
                found["choices"][text] = _choices(observer, value)
            elif callable(value) and not mocks.is_mock(value):
                found["callees"][text] = _callable(observer, value)
            elif isinstance(node, ast.Name) and is_literal(written := repr(value)):
                found["data"][text] = written
    found["functions"] = {}
    for name in wanted["functions"]:
        with contextlib.suppress(Exception):
            function = getattr(importlib.import_module(wanted["module"]), name)
            source = observer.names.imported(home_of(function, wanted["module"], name), name)
            found["functions"][source] = _callable(observer, function)
    return found
