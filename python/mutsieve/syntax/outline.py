"""Describes source files without importing them: their text, functions and statements."""

import ast
from collections.abc import Callable, Iterator

from ..channel import Channel, Message
from .module import ParsedModule
from .nodes import UNREADABLE, Function, FunctionOrClass, first_line, last_line, why_unreadable
from .source import decode

# The cost of making and ranking mutants grows much faster than the depth.
_MAX_EXPRESSION_DEPTH = 80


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
            yield node.lineno, last_line(node.subject), node.lineno
        elif isinstance(node, ast.ExceptHandler):
            yield node.lineno, _header_end(node.lineno, node.body), node.lineno
        elif isinstance(node, ast.stmt) and node is not function:
            start = first_line(node)
            body = getattr(node, "body", None)
            yield start, _header_end(node.lineno, body) if body else last_line(node), start


def _expression_depth(function: Function) -> int:
    deepest = 0
    pending: list[tuple[ast.AST, int]] = [(function, 0)]
    while pending:
        node, depth = pending.pop()
        deepest = max(deepest, depth)
        pending += ((c, depth + isinstance(c, ast.expr)) for c in ast.iter_child_nodes(node))
    return deepest


def _decorated_from(node: FunctionOrClass, lines: list[str]) -> int:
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
        "endLine": last_line(function),
        "docstringEndLine": last_line(opening) if has_docstring else None,
        "decorators": [
            ast.unparse(getattr(each, "func", each)) for each in function.decorator_list
        ],
        "statements": sorted(set(_statements(function))),
    }


def outline(data: bytes) -> Message:
    text, encoding = decode(data)
    module = ParsedModule(text)
    functions = {node: owner for owner, node in module.top_level_functions()}
    for node in functions:
        if _expression_depth(node) > _MAX_EXPRESSION_DEPTH:
            return {"problem": f"{node.name} nests an expression over {_MAX_EXPRESSION_DEPTH} deep"}
    return {
        "text": text,
        "encoding": encoding,
        "functions": [_describe(owner, node, module.lines) for node, owner in functions.items()],
        "decoratedClasses": [
            (_decorated_from(node, module.lines), node.lineno)
            for node in module.tree.body
            if isinstance(node, ast.ClassDef) and node.decorator_list
        ],
        # mutmut leaves out the functions in a block or in a nested class.
        "outOfReach": [
            {"name": node.name, "line": node.lineno}
            for node, around in module.definitions.items()
            if isinstance(node, Function) and node not in functions
            if not any(isinstance(each, Function) for each in around)
        ],
    }


def main(describe: Callable[[bytes], Message] = outline) -> None:
    """Sends one reply for each path of the request."""
    channel = Channel()
    for path in channel.request()["paths"]:
        try:
            with open(path, "rb") as file:
                channel.send(describe(file.read()))
        except UNREADABLE as error:
            channel.send({"problem": why_unreadable(error)})
