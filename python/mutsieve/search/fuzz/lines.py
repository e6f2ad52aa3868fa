"""Finds the lines of each function's body that can run."""

import ast
import inspect
import warnings
from collections.abc import Iterator
from types import CodeType

from ...syntax.nodes import Function, parse_quietly


def _lines_in_functions(code: CodeType) -> Iterator[int]:
    if code.co_flags & inspect.CO_OPTIMIZED:
        yield from (line for _, _, line in code.co_lines() if line)
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _lines_in_functions(each)


def body_lines(path: str) -> dict[int, list[int]]:
    """By the line of each `def`. Those of a function hold those of the functions inside it."""
    with open(path, "rb") as file:
        tree = parse_quietly(file.read())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        runnable = set(_lines_in_functions(compile(tree, path, "exec", dont_inherit=True)))
    return {
        node.lineno: sorted(
            runnable.intersection(range(node.body[0].lineno, (node.end_lineno or 0) + 1))
        )
        for node in ast.walk(tree)
        if isinstance(node, Function)
    }
