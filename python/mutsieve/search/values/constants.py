"""Finds the numbers and strings in a function's code that may matter as its inputs."""

import ast
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ..code import scalar

_MOST = 16
_LONGEST_TEXT = 40


@dataclass(frozen=True)
class Constants:
    #: What it compares with, and the numbers on either side.
    numbers: tuple[int | float, ...] = ()
    texts: tuple[str, ...] = ()
    #: The strings that it uses as subscripts.
    keys: tuple[str, ...] = ()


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
    value = scope.get(node.id) if isinstance(node, ast.Name) else scalar(node)
    return None if type(value) is float and not math.isfinite(value) else value


def constants_of(tree: ast.AST, scope: Mapping[str, Any]) -> Constants:
    """`scope` holds the module's globals, as a function may compare with one of those."""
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
