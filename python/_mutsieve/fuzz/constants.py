"""Finds the values that a function's own code singles out."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from _mutsieve.fuzz.shapes import Shape
from _mutsieve.strategies import boundary_values

_MOST = 16
_LONGEST_TEXT = 40


@dataclass(frozen=True)
class Constants:
    #: What it compares with, and the numbers on either side.
    numbers: tuple[int | float, ...]
    texts: tuple[str, ...]
    #: What it looks up by name.
    keys: tuple[str, ...]

    def values_for(self, shape: Shape, usual: Any) -> list[Any]:
        """Those that fit the shape. `usual` is an ordinary value of it."""
        if shape.kind == "union":
            return [value for part in shape.parts for value in self.values_for(part, None)]
        if shape.kind == "many":
            return [shape.detail([each]) for each in self.values_for(shape.parts[0], None)]
        if shape.kind == "mapping" and usual and self.keys and shape.parts[0].detail is str:
            whole = dict.fromkeys(self.keys, next(iter(usual.values())))
            edges = boundary_values(shape.parts[1])[1:4]
            return [whole, *({**whole, key: edge} for key in self.keys for edge in edges)]
        if shape.kind != "scalar":
            return []
        if shape.detail is str:
            forms = ("{0}", "a{0}1", "a{0}1{0}2")
            return [form.format(text) for form in forms for text in self.texts]
        if shape.detail is float:
            return [float(each) for each in self.numbers if abs(each) < 1e300]
        return [each for each in self.numbers if type(each) is shape.detail]


def _working_nodes(tree: ast.AST) -> Iterator[ast.AST]:
    """Without docstrings and messages, which say nothing about inputs."""
    pending = [tree]
    while pending:
        node = pending.pop()
        is_prose = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_prose and not isinstance(node, ast.Raise | ast.JoinedStr | ast.arguments):
            yield node
            pending += list(ast.iter_child_nodes(node))[::-1]


def _compared(node: ast.expr, scope: Mapping[str, Any]) -> Any:
    match node:
        case ast.Constant(value=value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(n) | float(n))):
            return -n
        case ast.Name(id=name):
            return scope.get(name)
    return None


def constants_of(tree: ast.AST, scope: Mapping[str, Any]) -> Constants:
    """`scope` holds the module's names, whose limits and tables count too."""
    compared: list[Any] = []
    texts: list[Any] = []
    keys: list[str] = []
    for node in _working_nodes(tree):
        match node:
            case ast.Compare(left=left, comparators=others):
                compared += (_compared(each, scope) for each in (left, *others))
            case ast.MatchValue(value=value):
                compared.append(_compared(value, scope))
            case ast.Subscript(slice=ast.Constant(value=str(key))):
                keys.append(key)
            case ast.Constant(value=text):
                texts.append(text)
            case ast.Name(id=name) if type(scope.get(name)) in (dict, list, tuple):
                texts += islice(scope[name], 4)
    numbers = [n + step for n in compared if type(n) in (int, float) for step in (0, -1, 1)]
    texts = [text for text in texts + compared if type(text) is str and len(text) <= _LONGEST_TEXT]
    return Constants(
        tuple(dict.fromkeys(numbers))[: 3 * _MOST],
        tuple(dict.fromkeys(texts))[:_MOST],
        tuple(dict.fromkeys(keys))[:_MOST],
    )
