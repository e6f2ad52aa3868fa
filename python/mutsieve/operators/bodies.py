"""Functions with their whole body removed. `audit` tries these; they count in no score."""

import ast
from collections.abc import Collection, Iterator

from ..syntax.module import Edit, ParsedModule
from ..syntax.nodes import Function, name_of
from .places import is_logging, yield_count


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Return(value=None | ast.Constant(value=None)):
            return True
        case ast.Raise(exc=ast.expr() as error):
            return name_of(error) == "NotImplementedError"
    return is_logging(statement)


def _empty_body(function: Function) -> str:
    """A generator stays one, or every caller would crash whatever the tests check."""
    if not yield_count(function):
        return "pass"
    is_manager = any(name_of(d).endswith("contextmanager") for d in function.decorator_list)
    return "yield" if is_manager else "return; yield"


def removed_bodies(code: ParsedModule, ignored_lines: Collection[int]) -> Iterator[Edit]:
    for _, function in code.top_level_functions():
        body = function.body[ast.get_docstring(function) is not None :]
        lines = [function.lineno, *(statement.lineno for statement in body)]
        if all(map(_does_nothing, body)) or any(line in ignored_lines for line in lines):
            continue
        start, end = code.span(body[0])[0], code.span(body[-1])[1]
        if decorators := getattr(body[0], "decorator_list", None):
            start = code.bare.rindex("@", 0, code.span(decorators[0])[0])
        if code.text[start:end] != _empty_body(function):
            yield Edit(start, end, _empty_body(function))
