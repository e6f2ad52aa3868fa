"""Conditions negated, forced, or short of one operand."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from ..syntax.module import Edit, ParsedModule
from ..syntax.nodes import Function, name_of
from .places import asks_about_environment
from .removal import remove
from .statements import is_deletable

_NEGATED_BY_MUTMUT = (ast.Eq, ast.NotEq, ast.Is, ast.IsNot, ast.In, ast.NotIn)
_SYMBOLS: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_CAN_BE_EMPTY = re.compile(r"\b(int|float|Decimal|str|bytes|bool|list|dict|set|Any|timedelta)\b")
_NAMES_A_VALUE = re.compile(
    r"(\w*_)?(value|val|default|initial|timeout|limit|index|count|size|seed)"
)


def _negated(code: ParsedModule, test: ast.expr) -> Iterator[Edit]:
    match test:
        case ast.UnaryOp(op=ast.Not()):
            pass  # mutmut drops the `not`.
        case ast.Compare(ops=[op]) if isinstance(op, _NEGATED_BY_MUTMUT):
            pass
        case ast.BoolOp():
            pass  # A test that notices a dropped operand notices this too.
        case _:
            yield code.replace(test, f"not {code.atom(test)}")


def _forced(code: ParsedModule, test: ast.expr, value: bool) -> Iterator[Edit]:
    # Dropping each operand asks more of the tests than dropping them all.
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == value:
        return
    if any(isinstance(node, ast.NamedExpr) for node in ast.walk(test)):
        yield code.replace(test, f"{code.atom(test)} {'or' if value else 'and'} {value}")
    else:
        yield code.replace(test, str(value))


@lru_cache(maxsize=64)
def _emptiable(code: ParsedModule, function: Function) -> set[str]:
    """The variables that can be 0 or empty, by their annotation, or else their use or name."""
    variables = (n for n in ast.walk(function) if isinstance(n, ast.Name | ast.Attribute))
    found = {
        code.source(each)
        for each in variables
        if isinstance(user := code.parent(each), ast.BinOp | ast.Slice)
        or _is_ordering(user)
        or _NAMES_A_VALUE.fullmatch(name_of(each))
    }
    for each in ast.walk(function.args):
        if isinstance(each, ast.arg) and each.annotation:
            found.discard(each.arg)
            found |= {each.arg} if _CAN_BE_EMPTY.search(code.source(each.annotation)) else set()
    return found


def _may_be_empty(code: ParsedModule, variable: ast.expr) -> bool:
    scope = code.scope(variable)
    return isinstance(scope, Function) and code.source(variable) in _emptiable(code, scope)


def _is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _is_ordering(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and type(node.ops[0]) in _SYMBOLS


def condition(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.If(test=ast.Constant()) | ast.While(test=ast.Constant()):
            pass
        case ast.If(test=test) if asks_about_environment(test):
            pass
        case ast.If(test=test, body=body, orelse=orelse):
            # Forcing a one-statement guard false would repeat the deletion of that statement.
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
        case ast.Compare(left, [ast.Is() | ast.IsNot() as op], [other]) if _is_none(other):
            is_tested = isinstance(code.parent(node), ast.If | ast.IfExp | ast.BoolOp)
            if is_tested and _may_be_empty(code, left):
                yield code.replace(node, "not " * isinstance(op, ast.Is) + code.atom(left))


def operand(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    if isinstance(node, ast.BoolOp):
        spans = [code.span(value) for value in node.values]
        for index, value in enumerate(node.values):
            # Without a name that it binds, the rest could only crash.
            if not any(isinstance(each, ast.NamedExpr) for each in ast.walk(value)):
                yield remove(code, spans, index)
    elif isinstance(node, ast.Compare) and len(node.ops) == 2:
        # `a < b < c` is `a < b and b < c`.
        first, middle, last = map(code.atom, [node.left, *node.comparators])
        low, high = (_SYMBOLS.get(type(op)) for op in node.ops)
        if low and high:
            yield code.replace(node, f"{middle} {high} {last}")
            yield code.replace(node, f"{first} {low} {middle}")
    elif isinstance(node, ast.comprehension):
        for test in node.ifs:
            yield from _forced(code, test, True)
