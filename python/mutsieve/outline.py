"""Describes source files without importing them: their text, functions and statements."""

import ast
import re
import warnings
from collections.abc import Iterator

from .channel import Channel, Message
from .source import code_of, decode

Function = ast.FunctionDef | ast.AsyncFunctionDef
UNREADABLE = (SyntaxError, RecursionError, MemoryError, OSError, ValueError)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# The cost of making and ranking mutants grows much faster than the depth.
_MAX_EXPRESSION_DEPTH = 80
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)


def parse_quietly(source: str | bytes) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)


def top_level_functions(module: ast.Module) -> Iterator[tuple[str | None, Function]]:
    """The functions that mutmut can mutate, each with the name of its class."""
    for node in module.body:
        if isinstance(node, _FUNCTIONS):
            yield None, node
        elif isinstance(node, ast.ClassDef):
            yield from ((node.name, child) for child in node.body if isinstance(child, _FUNCTIONS))


def is_fixture(node: ast.stmt) -> bool:
    decorators = map(ast.unparse, getattr(node, "decorator_list", ()))
    return any(re.match(r"[\w.]*fixture\b", each) for each in decorators)


def first_line(node: ast.stmt) -> int:
    decorators = node.decorator_list if isinstance(node, _DEFINITIONS) else []
    return min([node.lineno, *(decorator.lineno for decorator in decorators)])


def _last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def _header_end(start: int, body: list[ast.stmt]) -> int:
    return max(start, first_line(body[0]) - 1)


def _statements(function: Function) -> Iterator[tuple[int, int, int]]:
    """(first, last, reached from): the lines of each simple statement and each block's header."""
    for node in ast.walk(function):
        if isinstance(node, ast.Match):
            # Removing or changing a case matters whenever the match runs.
            for case in node.cases:
                start = case.pattern.lineno
                yield start, _header_end(start, case.body), node.lineno
            yield node.lineno, _last_line(node.subject), node.lineno
        elif isinstance(node, ast.ExceptHandler):
            yield node.lineno, _header_end(node.lineno, node.body), node.lineno
        elif isinstance(node, ast.stmt) and node is not function:
            start = first_line(node)
            body = getattr(node, "body", None)
            yield start, _header_end(node.lineno, body) if body else _last_line(node), start


def _expression_depth(function: Function) -> int:
    deepest = 0
    pending: list[tuple[ast.AST, int]] = [(function, 0)]
    while pending:
        node, depth = pending.pop()
        deepest = max(deepest, depth)
        pending += ((c, depth + isinstance(c, ast.expr)) for c in ast.iter_child_nodes(node))
    return deepest


def _decorators(node: Function | ast.ClassDef) -> list[str]:
    called = (d.func if isinstance(d, ast.Call) else d for d in node.decorator_list)
    return [ast.unparse(decorator) for decorator in called]


def _decorated_from(node: Function | ast.ClassDef, lines: list[str]) -> int:
    """The line of the first `@`, which a bracket can put above its expression."""
    line = first_line(node)
    while node.decorator_list and line > 1 and not lines[line - 1].lstrip().startswith("@"):
        line -= 1
    return line


def _describe(class_name: str | None, function: Function, lines: list[str]) -> Message:
    start, opening = _decorated_from(function, lines), function.body[0]
    has_docstring = ast.get_docstring(function) is not None
    return {
        "name": function.name,
        "className": class_name,
        "firstLine": start,
        "defLine": function.lineno,
        "bodyLine": first_line(opening),
        "endLine": _last_line(function),
        "docstringEndLine": _last_line(opening) if has_docstring else None,
        "decorators": _decorators(function),
        "statements": sorted(set(_statements(function))),
    }


def _out_of_reach(body: list[ast.AST], depth: int) -> Iterator[Function]:
    """Functions in a block or in a nested class, which mutmut leaves out."""
    for node in body:
        if isinstance(node, _FUNCTIONS):
            yield from [node] if depth > 1 else []
        elif not isinstance(node, ast.expr):
            inner = depth + (1 if isinstance(node, ast.ClassDef) else 2)
            yield from _out_of_reach(list(ast.iter_child_nodes(node)), inner)


def outline(data: bytes) -> Message:
    text, encoding = decode(data)
    module = parse_quietly(data)
    for _, node in top_level_functions(module):
        if _expression_depth(node) > _MAX_EXPRESSION_DEPTH:
            return {"problem": f"{node.name} nests an expression over {_MAX_EXPRESSION_DEPTH} deep"}
    lines = code_of(text).split("\n")
    functions = [_describe(owner, node, lines) for owner, node in top_level_functions(module)]
    decorated_classes = [
        (_decorated_from(node, lines), node.lineno)
        for node in module.body
        if isinstance(node, ast.ClassDef) and node.decorator_list
    ]
    return {
        "text": text,
        "encoding": encoding,
        "functions": functions,
        "decoratedClasses": decorated_classes,
        "outOfReach": [
            {"name": node.name, "line": node.lineno} for node in _out_of_reach([*module.body], 0)
        ],
    }


def why_unreadable(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        where = f" on line {error.lineno}" if error.lineno else ""
        return f"it has a syntax error{where}: {error.msg}"
    if isinstance(error, (RecursionError, MemoryError)):
        return "it is nested too deeply for Python's parser"
    return f"it cannot be read: {error}"


def main() -> None:
    channel = Channel()
    for path in channel.request()["paths"]:
        try:
            with open(path, "rb") as file:
                channel.send(outline(file.read()))
        except UNREADABLE as error:
            channel.send({"problem": why_unreadable(error)})
