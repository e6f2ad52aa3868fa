"""What a program has at hand once it has run: the material from which its variations are made."""

import ast
import contextlib
import datetime
import enum
import inspect
import sys
from collections.abc import Hashable, Iterator
from functools import lru_cache
from operator import attrgetter
from typing import Any

from ...channel import Message
from ..host.tracer import TracedCall
from ..values.calling import SYNTAX, method_call
from ..values.parameters import VARIADIC, is_marker, parameters_of, spread
from ..values.pools import boundary_values, values_for_name
from ..values.shapes import shape_of
from ..values.source import Construction
from .adapters import mocks
from .facts import Observer, home_of, is_literal

_MOST_CHOICES, _MOST_SAMPLES, _LONGEST_SAMPLE = 6, 4, 60


def _choices(observer: Observer, value: Any, owner: Any = None, name: str = "") -> list[str]:
    """The other members of an enum, or of a Django field's choices."""
    options = list(type(value)) if isinstance(value, enum.Enum) else []
    with contextlib.suppress(Exception):
        options = options or [key for key, _ in owner._meta.get_field(name).flatchoices]
    sources = (observer.source(each, False) for each in options if each != value)
    return [source for source in sources if source][:_MOST_CHOICES]


@lru_cache(maxsize=2000)
def _samples(function: Any) -> dict[str, list[Any]]:
    """For each parameter, values of the type that its hint, its name or its use suggests."""
    found = {}
    with contextlib.suppress(Exception):  # A hint may be anything.
        for each in parameters_of(function):
            values = [*values_for_name(each.name), *boundary_values(shape_of(each.hint))]
            found[each.name] = values[: _MOST_SAMPLES * (each.hint is not Any)]
    return found


def _parameters(observer: Observer, function: Any) -> Iterator[Message]:
    samples = (
        _samples(getattr(function, "__func__", function)) if isinstance(function, Hashable) else {}
    )
    for each in inspect.signature(function).parameters.values():
        if each.kind in VARIADIC or each.name.startswith("_"):
            continue
        has_default = each.default is not each.empty
        sources = (observer.source(value, False) for value in samples.get(each.name, ()))
        yield {
            "name": each.name,
            "isRequired": not has_default or is_marker(each.default),
            "isKeyword": each.kind is each.KEYWORD_ONLY,
            "default": observer.source(each.default, False) if has_default else None,
            "type": "" if each.annotation is each.empty else str(each.annotation),
            "choices": _choices(observer, each.default),
            "samples": [text for text in sources if text and len(text) <= _LONGEST_SAMPLE],
        }


def _callable(observer: Observer, function: Any) -> Message:
    is_async = inspect.iscoroutinefunction(function)
    kinds = {each.kind for each in inspect.signature(function).parameters.values()}
    return {
        "parameters": list(_parameters(observer, function)),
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
            is_public = method[0] != "_" or method in (*SYNTAX, "__call__")
            if inspect.isfunction(function) and is_public and _is_own(observer, function):
                with contextlib.suppress(Exception):
                    methods[method] = _callable(observer, getattr(value, method))
    if inspect.isfunction(value):  # A decorator may attach others to it, such as `cache_info`.
        attached = {name: each for name, each in vars(value).items() if name[0] != "_"}
        methods = {
            n: _callable(observer, f)
            for n, f in {"__call__": value, **attached}.items()
            if callable(f)
        }
    savers = [each for each in observer.adapters if hasattr(each, "saving") and each.is_row(value)]
    return {
        "kinds": [base.__name__ for base in type(value).__mro__[:-1]],
        "attributes": attributes,
        "methods": methods,
        "saving": [line for each in savers for line in each.saving(observer, name, value)],
    }


def _recorded(observer: Observer, calls: list[TracedCall]) -> Iterator[tuple[str, str]]:
    """The name and the source of each traced call that a test could make itself."""
    for name, module, given in calls:
        with contextlib.suppress(Exception):
            receiver = given.get("self", given.get("cls"))
            callee = module[name] if receiver is None else getattr(receiver, name)
            parameters = list(inspect.signature(callee).parameters.values())
            args, kwargs = spread(
                parameters,
                {p.name: given[p.name] for p in parameters if given[p.name] is not p.default},
            )
            if name == "__init__":
                built = Construction(type(receiver), tuple(args), kwargs)
                observer.built.setdefault(id(receiver), built)
            elif name[0] != "_" or name in (*SYNTAX, "__call__"):
                sources = [
                    observer.source(each, False)
                    for each in (callee if receiver is None else receiver, *args, *kwargs.values())
                ]
                holder, *written = (each or "?" for each in sources)
                written[len(args) :] = map("{}={}".format, kwargs, written[len(args) :])
                call = method_call(holder, "__call__" if receiver is None else name, written)
                if not inspect.iscoroutinefunction(callee):
                    yield name, ast.unparse(ast.parse(call))  # A `?` raises here.


def _is_dotted(node: ast.AST) -> bool:
    return _is_dotted(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)


def inventory(
    observer: Observer, request: Message, names: dict[str, Any], calls: list[TracedCall]
) -> Message:
    """`names` are those that the program sees. The request names functions of one module."""
    source, wanted = request["source"], request["inventory"]
    found: Message = {
        key: {} for key in ("objects", "data", "callees", "choices", "mocks", "routes")
    }
    for name, value in observer.roots.items():
        with contextlib.suppress(Exception):
            if mocks.is_mock(value):
                for path, mock in mocks.called(name, value):
                    found["mocks"][path] = observer.source(mock.return_value, False)
            elif observer.is_object(value) or (
                inspect.isfunction(value)
                and observer.scope.is_project_file(value.__code__.co_filename)
            ):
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
    for path in wanted["functions"]:
        with contextlib.suppress(Exception):
            module, (name, dot, method) = sys.modules[wanted["module"]], path.partition(".")
            home = home_of(getattr(module, name), wanted["module"], name)
            source = observer.names.imported(home, name) + dot + method
            found["functions"][source] = _callable(observer, attrgetter(path)(module))
    found["hasNumpy"] = "numpy" in sys.modules
    found["calls"] = list(dict.fromkeys(_recorded(observer, calls)))
    return found
