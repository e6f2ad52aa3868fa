"""Conditions negated, forced, or short of one operand."""

import ast
import re
from collections.abc import Iterator

from .code import Code, Edit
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


def _may_be_empty(code: Code, name: ast.Name) -> bool:
    """Whether it is a parameter that can be 0 or empty, going by its annotation or its use."""
    function = next((n for n in code.ancestors(name) if hasattr(n, "returns")), None)
    nodes = list(ast.walk(function)) if function else []
    parameter = next((n for n in nodes if isinstance(n, ast.arg) and n.arg == name.id), None)
    if parameter is None:
        return False
    if parameter.annotation:
        return bool(_CAN_BE_EMPTY.search(code.source(parameter.annotation)))
    users = (code.parent(n) for n in nodes if isinstance(n, ast.Name) and n.id == name.id)
    return any(isinstance(user, ast.BinOp | ast.Slice) or _is_ordering(user) for user in users)


def _is_ordering(node: ast.AST) -> bool:
    orderings = ast.Lt | ast.LtE | ast.Gt | ast.GtE
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], orderings)


def condition(code: Code, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.If(test=ast.Constant()) | ast.While(test=ast.Constant()):
            pass
        case ast.If(test=test, body=body, orelse=orelse):
            # Deleting the only statement of a guard comes to the same.
            if orelse or len(body) > 1 or not is_deletable(code, body[0]):
                yield from _forced(code, test, False)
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
