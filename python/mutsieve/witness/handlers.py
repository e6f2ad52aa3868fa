"""Tells the functions that only a framework should call, such as views and commands."""

import ast

from ..syntax.nodes import Function

_PLAIN_DECORATORS = {"functools", "contextlib", "typing", "t", "abc", "np", "numba", "nb"}


def first_function(tree: ast.AST) -> Function | None:
    return next((node for node in ast.walk(tree) if isinstance(node, Function)), None)


def is_handler(tree: ast.AST) -> bool:
    """It is registered with an object, as in `@app.get(...)`, or takes a request."""
    if (function := first_function(tree)) is None:
        return False
    callees = (each.func for each in function.decorator_list if isinstance(each, ast.Call))
    owners = {ast.unparse(each.value) for each in callees if isinstance(each, ast.Attribute)}
    takes_request = [each.arg for each in function.args.args[:1]] == ["request"]
    return takes_request or bool(owners - _PLAIN_DECORATORS)
