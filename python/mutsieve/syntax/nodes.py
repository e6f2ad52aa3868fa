"""Parsing, and small questions about the nodes of a syntax tree."""

import ast
import copy
import warnings
from collections.abc import Iterator
from tokenize import TokenError

Function = ast.FunctionDef | ast.AsyncFunctionDef
FunctionOrClass = Function | ast.ClassDef
Import = ast.Import | ast.ImportFrom
Lines = tuple[int, int]
UNREADABLE = (SyntaxError, TokenError, RecursionError, MemoryError, OSError, ValueError)


def parse_quietly(source: str | bytes) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)


def why_unreadable(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        where = f" on line {error.lineno}" if error.lineno else ""
        return f"it has a syntax error{where}: {error.msg}"
    if isinstance(error, (RecursionError, MemoryError)):
        return "it is nested too deeply for Python's parser"
    return f"it cannot be read: {error}"


def first_line(node: ast.stmt) -> int:
    """A statement's first line, counting its decorators."""
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])


def last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def name_of(node: ast.AST | None) -> str:
    """The last name of `a`, `a.b`, `a.b()` or `a.b[c]`. Empty for anything else."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return name_of(inner)
    return ""


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)


def is_fixture(node: ast.stmt) -> bool:
    return any(name_of(each).endswith("fixture") for each in getattr(node, "decorator_list", []))


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """A node and all below it in source order, without the functions and classes it defines."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        children = reversed([*ast.iter_child_nodes(node)])
        pending += (each for each in children if not isinstance(each, FunctionOrClass | ast.Lambda))


def header(node: FunctionOrClass) -> FunctionOrClass:
    """A copy of a function or class without its body."""
    node = copy.copy(node)
    node.body = []
    return node


def imported_from(node: Import) -> str:
    """`..a` for `from ..a import b`. Empty for `import a`."""
    return "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else ""


def bound_name(alias: ast.alias) -> str:
    return (alias.asname or alias.name).partition(".")[0]
