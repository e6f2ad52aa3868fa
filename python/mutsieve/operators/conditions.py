"""Conditions negated, forced, or short of one operand."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from ..outline import Function
from .code import FUNCTIONS, Code, Edit
from .places import asks_about_environment
from .statements import is_deletable

_NEGATED_BY_MUTMUT = (ast.Eq, ast.NotEq, ast.Is, ast.IsNot, ast.In, ast.NotIn)
_CAN_BE_EMPTY = re.compile(r"\b(int|float|Decimal|str|bytes|bool|list|dict|set|Any|timedelta)\b")


def _negated(code: Code, test: ast.expr) -> Iterator[Edit]:
    match test:
        case ast.UnaryOp(op=ast.Not()):
            pass  # mutmut drops the `not`.
        case ast.Compare(ops=[op]) if isinstance(op, _NEGATED_BY_MUTMUT):
            pass
        case ast.BoolOp():
            pass  # A test that notices a dropped operand notices this too.
        case _:
            yield code.replace(test, f"not {code.atom(test)}")


def _forced(code: Code, test: ast.expr, value: bool) -> Iterator[Edit]:
    # Dropping each operand asks more of the tests than dropping them all.
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == value:
        return
    if any(isinstance(node, ast.NamedExpr) for node in ast.walk(test)):
        yield code.replace(test, f"{code.atom(test)} {'or' if value else 'and'} {value}")
    else:
        yield code.replace(test, str(value))


@lru_cache(maxsize=64)
def _emptiable_parameters(code: Code, function: Function) -> set[str]:
    """Those that can be 0 or empty, going by their annotation or else their use."""
    names = (n for n in ast.walk(function) if isinstance(n, ast.Name))
    numbers = {
        name.id
        for name in names
        if isinstance(user := code.parent(name), ast.BinOp | ast.Slice) or _is_ordering(user)
    }
    return {
        each.arg
        for each in ast.walk(function.args)
        if isinstance(each, ast.arg)
        and (
            _CAN_BE_EMPTY.search(code.source(each.annotation))
            if each.annotation
            else each.arg in numbers
        )
    }


def _may_be_empty(code: Code, name: ast.Name) -> bool:
    function = next((n for n in code.ancestors(name) if isinstance(n, FUNCTIONS)), None)
    return function is not None and name.id in _emptiable_parameters(code, function)


def _is_ordering(node: ast.AST) -> bool:
    orderings = ast.Lt | ast.LtE | ast.Gt | ast.GtE
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], orderings)


def condition(code: Code, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.If(test=ast.Constant()) | ast.While(test=ast.Constant()):
            pass
        case ast.If(test=test) if asks_about_environment(test):
            pass
        case ast.If(test=test, body=body, orelse=orelse):
            # Deleting the only statement of a guard comes to the same.
            if orelse or len(body) > 1 or not is_deletable(code, body[0]):
                yield from _forced(code, test, False)
            # If a guard that always raises goes unnoticed, so does every mutant below it.
            is_guard = isinstance(body[-1], ast.Raise) and code.siblings(node)[-1] is not node
            if orelse or not is_guard:
                yield from _forced(code, test, True)
                yield from _negated(code, test)
        case ast.While(test=test):
            yield from _forced(code, test, False)
        case ast.match_case(guard=ast.expr() as guard):
            yield from _forced(code, guard, True)
        case ast.Compare(
            left=ast.Name() as name, ops=[ast.Is() | ast.IsNot() as op], comparators=[other]
        ) if isinstance(other, ast.Constant) and other.value is None:
            is_tested = isinstance(code.parent(node), ast.If | ast.IfExp | ast.BoolOp)
            if is_tested and _may_be_empty(code, name):
                yield code.replace(node, f"not {name.id}" if isinstance(op, ast.Is) else name.id)


def operand(code: Code, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.BoolOp):
        spans = [code.span(value) for value in node.values]
        for index, value in enumerate(node.values):
            # Without a name that it binds, the rest could only crash.
            if not any(isinstance(each, ast.NamedExpr) for each in ast.walk(value)):
                yield code.remove(spans, index)
    elif isinstance(node, ast.comprehension):
        for test in node.ifs:
            yield from _forced(code, test, True)
