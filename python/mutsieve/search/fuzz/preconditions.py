"""Tells from a function's syntax whether one of its opening checks refuses some arguments."""

import ast
from typing import Any

from ...syntax.nodes import Function

_NAMES = {each.__name__: each for each in (len, isinstance, abs, int, float, str, bool, list, dict)}
_HARMLESS = (
    *(ast.BoolOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name, ast.Constant, ast.Load),
    *(ast.Tuple, ast.List, ast.Set, ast.boolop, ast.unaryop, ast.cmpop),
)


def _holds(test: ast.expr, values: dict[str, Any]) -> bool:
    """Only comparisons of the arguments are worked out. No attribute or other name is reached."""
    if not all(isinstance(node, _HARMLESS) for node in ast.walk(test)):
        return False
    try:
        code = compile(ast.Expression(test), "<check>", "eval")
        return bool(eval(code, {"__builtins__": _NAMES}, values))
    except (NameError, TypeError, ValueError, OverflowError):
        return False


def is_refused(function: Function, values: dict[str, Any]) -> bool:
    for statement in function.body:
        match statement:
            case ast.If(test=test, body=[*_, last]):
                if _holds(test, values):
                    return isinstance(last, ast.Raise)
            case ast.Expr():
                continue
            case _:
                break
    return False
