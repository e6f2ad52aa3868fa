"""Whether anything tells one falsy value from another."""

import ast

from .callees import callees, callers
from .effects import ACCUMULATORS
from .frameworks import is_column_value
from .program import Program
from .syntax import (
    call_of,
    defaulted_parameter,
    function_of,
    is_public,
    keyword_of,
    last_name,
    parent,
    receiver_of,
    targets_of,
)
from .variables import is_local, reads_after, reads_in

_MOST_PLACES = 100
# For these, None means something else than False, or the value is kept as data.
_KEEPS_VALUE = ("default", "const", "value", "initial", "fillvalue", "verify")


def readers(program: Program, target: ast.expr) -> list[ast.AST] | None:
    """The reads of an assignment's target, or None if they cannot all be listed."""
    function = function_of(target)
    if isinstance(target, ast.Attribute) and target.attr in program.fields:
        return None
    if isinstance(target, ast.Attribute):
        return [*program.attribute_reads.get(target.attr, [])] or None
    if isinstance(target, ast.Name) and function and is_local(function, target.id):
        return [*reads_after(function, target)]
    if isinstance(target, ast.Name):
        return [*program.name_reads.get(target.id, [])] or None
    return None


def is_tested(node: ast.AST) -> bool:
    """Whether only a value's truth is asked, or whether it is None."""
    above = parent(node)
    if isinstance(above, ast.Compare):
        return isinstance(above.ops[0], ast.Is | ast.IsNot)
    if isinstance(above, ast.BoolOp):
        return is_tested(above)
    is_negated = isinstance(above, ast.UnaryOp) and isinstance(above.op, ast.Not)
    return is_negated or node is getattr(above, "test", None)


def _as_argument(
    program: Program, call: ast.Call, node: ast.AST, is_flag: bool
) -> list[ast.AST] | None:
    name = last_name(call)
    own = [(callee.function, callee.parameter(node, call)) for callee in callees(program, call)]
    if own and all(parameter for _, parameter in own):
        return [read for function, each in own for read in reads_in(function, each or "")]
    if is_column_value(node) or program.classes_named(call.func):
        return None
    if name == "bool":
        return []
    if name in ("get", "pop", "getattr") and node in call.args[1:][-1:]:
        return [call]
    is_option = keyword_of(node) not in (None, *_KEEPS_VALUE) and name not in ACCUMULATORS | {
        "dict"
    }
    is_passed_on = name == "setdefault" and "kw" in last_name(receiver_of(call))
    return [] if is_flag and (is_option or is_passed_on) else None


def _next_places(program: Program, node: ast.AST, is_flag: bool) -> list[ast.AST] | None:
    """Where a falsy value goes next; None if more than its truth may matter."""
    above, function = parent(node), function_of(node)
    if node is getattr(above, "test", None) or node in getattr(above, "ifs", []):
        return []
    if isinstance(above, ast.UnaryOp):
        return [] if isinstance(above.op, ast.Not) else None
    if isinstance(above, ast.BoolOp):
        return [] if isinstance(above.op, ast.Or) and node is not above.values[-1] else [above]
    if isinstance(above, ast.IfExp):
        return [above]
    if call := call_of(node):
        return _as_argument(program, call, node, is_flag)
    if function and (name := defaulted_parameter(node)):
        return [*reads_in(function, name)]
    if function and isinstance(above, ast.Return) and not is_public(function):
        return [*(callers(program, function) or [])] or None
    found = [readers(program, target) for target in targets_of(node)]
    if not found or None in found or isinstance(above, ast.AugAssign | ast.NamedExpr):
        return None
    return [read for reads in found for read in reads or []]


def is_only_tested(program: Program, value: ast.AST, is_flag: bool) -> bool:
    """With `is_flag`, code outside the project is assumed to test only an option's truth."""
    places = [value]
    for place in places:
        following = _next_places(program, place, is_flag)
        if following is None or len(places) > _MOST_PLACES:
            return False
        places.extend(each for each in following if each not in places)
    return True


def is_only_tested_or_guarded(program: Program, value: ast.AST) -> bool:
    """Every use tests its truth, or is in a branch that a falsy value never reaches."""
    found = [readers(program, target) for target in targets_of(value)]
    reads = [read for each in found for read in each or []]
    return (
        bool(reads)
        and None not in found
        and all(_is_guarded(read) or is_only_tested(program, read, False) for read in reads)
    )


def _is_guarded(read: ast.AST) -> bool:
    wanted, node = ast.unparse(read), read
    while (above := parent(node)) is not None:
        tests: list[ast.expr] = []
        if (isinstance(above, ast.If | ast.While) and node in above.body) or (
            isinstance(above, ast.IfExp) and node is above.body
        ):
            tests = [above.test]
        elif isinstance(above, ast.BoolOp) and isinstance(above.op, ast.And):
            tests = [value for value in above.values[:1] if value is not node]
        for test in tests:
            is_all = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And)
            parts = test.values if isinstance(test, ast.BoolOp) and is_all else [test]
            if wanted in map(ast.unparse, parts):
                return True
        node = above
    return False
