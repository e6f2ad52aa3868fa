"""The reads and the values of a function's variables."""

import ast
from functools import lru_cache

from ..syntax.nodes import Function
from .syntax import Loop, ancestors, function_of, parent

_DEFERRED = Function | ast.Lambda | ast.GeneratorExp | ast.ClassDef


@lru_cache(maxsize=1024)
def _mentions(node: ast.AST, name: str) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name) and each.id == name]


def reads_in(node: ast.AST, name: str) -> list[ast.Name]:
    """`x += 1` reads `x` too."""
    return [
        each
        for each in _mentions(node, name)
        if isinstance(each.ctx, ast.Load) or isinstance(parent(each), ast.AugAssign)
    ]


def reads_after(function: Function, target: ast.Name) -> list[ast.Name]:
    """The reads that may see this assignment: below it, in a loop with it, or in a closure."""
    first = min([target.lineno, *(up.lineno for up in ancestors(target) if isinstance(up, Loop))])
    return [
        read
        for read in reads_in(function, target.id)
        if read.lineno >= first
        or next(up for up in ancestors(read) if isinstance(up, _DEFERRED)) is not function
    ]


@lru_cache(maxsize=1024)
def is_local(function: Function, name: str) -> bool:
    """False if it is shared with another scope, or can be read without its name."""
    return not any(
        (isinstance(node, ast.Global | ast.Nonlocal) and name in node.names)
        or (isinstance(node, ast.Name) and node.id in ("locals", "vars", "eval", "exec"))
        for node in ast.walk(function)
    )


def is_bound(function: Function, name: str) -> bool:
    """Whether it is a parameter of the function, or is assigned in it."""
    is_parameter = any(isinstance(n, ast.arg) and n.arg == name for n in ast.walk(function))
    return is_parameter or any(isinstance(n.ctx, ast.Store) for n in _mentions(function, name))


def possible_values(node: ast.AST) -> list[ast.AST]:
    """An expression, or all that is assigned to it if it is a local variable."""
    function = function_of(node)
    mentions = _mentions(function, node.id) if function and isinstance(node, ast.Name) else []
    stores = (parent(each) for each in mentions if isinstance(each.ctx, ast.Store))
    values = [s.value for s in stores if isinstance(s, ast.Assign | ast.AnnAssign) and s.value]
    return [*values] or [node]
