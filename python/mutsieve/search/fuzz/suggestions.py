"""Suggests inputs for a function from its syntax alone. None of its code is imported or run."""

import ast
import builtins
import inspect
import math
import typing
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from ...channel import Channel, Message
from ...syntax.nodes import Function, parse_quietly
from ..seeds.examples import Example, parse_literal, proposed_example
from ..values.constants import constants_of
from ..values.parameters import VARIADIC, Parameter, spread, typed_parameter
from ..values.pools import edge_values
from ..values.samples import BOUNDARIES
from ..values.shapes import ANYTHING, UNKNOWN, narrowed, shape_of
from ..values.source import QUALIFIED, Snippet, to_source
from .preconditions import is_refused

_TYPES = {kind.__name__: kind for kind in BOUNDARIES}
_LARGEST_EXACT_INTEGER = 2**53
Suggestion = tuple[dict[str, Any], str, str]


def _hint(node: ast.expr) -> Any:
    """The annotation as a type, as far as the standard library's names go."""
    match node:
        case ast.Constant(value=str(text)):
            return _hint(ast.parse(text, mode="eval").body)
        case ast.Constant(value=value):
            return value
        case ast.Name(id=name) | ast.Attribute(attr=name):
            places = (_TYPES, vars(typing), vars(builtins))
            return next(place[name] for place in places if name in place)
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return (_hint(left) or type(None)) | _hint(right)
        case ast.Subscript(value=outer, slice=inner) if ast.unparse(outer).endswith("Literal"):
            return _hint(outer)[ast.literal_eval(inner)]
        case ast.Subscript(value=outer, slice=ast.Tuple(elts=[first, *_])) if ast.unparse(
            outer
        ).endswith("Annotated"):
            return _hint(first)
        case ast.Subscript(value=outer, slice=inner):
            return _hint(outer)[_hint(inner)]
        case ast.Tuple(elts=items):
            return tuple(map(_hint, items))
        case ast.List(elts=items):
            return list(map(_hint, items))
    raise ValueError("not a type")


def _parameter(described: Message, function: Function) -> Parameter:
    kind = getattr(inspect.Parameter, described["kind"].upper())
    parameter = inspect.Parameter(described["name"], kind)
    if described["default"] is not None:
        try:
            parameter = parameter.replace(default=parse_literal(described["default"]))
        except ValueError:
            parameter = parameter.replace(default=None)
    if described["annotation"] is None:
        return typed_parameter(parameter, None, ast.get_docstring(function) or "", function)
    try:
        hint = _hint(ast.parse(described["annotation"], mode="eval").body)
    except (ValueError, TypeError, LookupError, SyntaxError, StopIteration, RuntimeError):
        hint = Snippet(f"<{described['annotation']}>")
    return Parameter(parameter, hint, "annotation")


def _values(parameter: Parameter, function: Function) -> list[Any]:
    shape = UNKNOWN if isinstance(parameter.hint, Snippet) else shape_of(parameter.hint)
    if shape is UNKNOWN:
        return [parameter.hint if isinstance(parameter.hint, Snippet) else Snippet("<a value>")]
    shape = shape if shape is ANYTHING else narrowed(shape, int)
    return edge_values(shape, constants_of(function, {}), first=2)


def _suggestions(parameters: tuple[Parameter, ...], function: Function) -> Iterator[Suggestion]:
    named = {
        parameter.name: parameter for parameter in parameters if parameter.kind not in VARIADIC
    }
    values = {name: _values(parameter, function) for name, parameter in named.items()}
    usual = {name: values[name][0] for name, parameter in named.items() if parameter.is_required}
    yield usual, "Ordinary values", "normal"
    edges = [[(name, value) for value in each] for name, each in values.items()]
    mistyped = [
        (name, None if parameter.hint in (str, bytes) else "abc")
        for name, parameter in named.items()
        if parameter.origin == "annotation" and parameter.hint in (int, float, str, bytes)
    ]
    for index, row in enumerate(zip_longest(*edges)):
        for name, value in filter(None, row):
            yield {**usual, name: value}, f"{name} is {to_source(value)}", "edge_case"
        for name, value in mistyped[index - 2 : index - 1] if index >= 2 else []:
            yield {**usual, name: value}, f"{name} has the wrong type", "error"


def _json(value: Any) -> Any:
    """The value itself where JSON holds it exactly, or else its Python source."""

    def is_exact(each: Any) -> bool:
        if type(each) is list:
            return all(map(is_exact, each))
        if type(each) is dict:
            return all(type(key) is str and is_exact(item) for key, item in each.items())
        if type(each) is int:
            return abs(each) < _LARGEST_EXACT_INTEGER
        return math.isfinite(each) if type(each) is float else type(each) in (str, bool, type(None))

    return value if is_exact(value) else {"python": to_source(value)}


def _message(name: str, example: Example, description: str, source: str) -> Message:
    return {
        "args": [_json(value) for value in example.args],
        "kwargs": {key: _json(value) for key, value in example.kwargs.items()},
        "call": f"{name}({QUALIFIED.arguments(example.args, example.kwargs)})",
        "description": description,
        "expected_behavior": example.expected,
        "source": source,
    }


def _inputs(request: Message, function: Function) -> Iterator[Message]:
    parameters = tuple(_parameter(each, function) for each in request["parameters"])
    signature = inspect.Signature(parameters)
    for proposal in request["proposals"]:
        if example := proposed_example(proposal):
            try:
                signature.bind(*example.args, **example.kwargs)
            except TypeError:
                continue
            yield _message(request["name"], example, proposal["description"], request["origin"])
    defaults = {s.name: s.default for s in parameters if not s.is_required}
    for given, description, expected in _suggestions(parameters, function):
        args, kwargs = spread(parameters, given)
        is_error = is_refused(function, {**defaults, **given})
        example = Example(tuple(args), kwargs, "error" if is_error else expected)
        yield _message(request["name"], example, description, "boundary")


def suggested_inputs(request: Message, function: Function) -> list[Message]:
    distinct: dict[str, Message] = {}
    for each in _inputs(request, function):
        distinct.setdefault(each["call"], each)
    return list(islice(distinct.values(), request["count"]))


def main() -> None:
    channel = Channel()
    request = channel.request()
    nodes = ast.walk(parse_quietly(request["source"]))
    function = next(n for n in nodes if isinstance(n, Function) and n.lineno == request["line"])
    channel.send({"inputs": suggested_inputs(request, function)})
