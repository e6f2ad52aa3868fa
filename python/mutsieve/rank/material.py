"""Changes to logic: first the kind of change, then what adds to its weight."""

import ast

from .change import Change
from .flow import uses_of
from .rule import Rules
from .sinks import Use, builds_exception
from .syntax import (
    NOT_LITERAL,
    call_of,
    defaulted_parameter,
    function_of,
    is_public,
    parent,
)

RULES = Rules()
WEIGHTS = Rules()

_ORDERINGS = ast.Lt | ast.LtE | ast.Gt | ast.GtE


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_ordering(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Compare) and any(isinstance(op, _ORDERINGS) for op in node.ops)


@RULES.rule(74)
def exception_data(change: Change) -> bool:
    """It changes the data that an exception carries."""
    call = call_of(change.old)
    return call is not None and builds_exception(change.program, call)


@RULES.rule(76)
def lost_argument(change: Change) -> bool:
    """An argument is no longer passed on."""
    is_variable = change.old_value is NOT_LITERAL
    return change.is_removal and is_variable and call_of(change.old) is not None


@RULES.rule(66)
def lost_option(change: Change) -> bool:
    """A fixed argument is no longer given."""
    return change.is_removal and call_of(change.old) is not None


@RULES.rule(72)
def default_value(change: Change) -> bool:
    """It changes a parameter's default."""
    return defaulted_parameter(change.old) is not None


@RULES.rule(74)
def boundary(change: Change) -> bool:
    """It moves a boundary."""
    if _is_number(change.old_value):
        return _is_ordering(parent(change.old))
    return _is_ordering(change.old) and _is_ordering(change.new)


@RULES.rule(66)
def forced_branch(change: Change) -> bool:
    """One branch of a conditional expression is always taken."""
    new, above = change.new, parent(change.old)
    is_forced = isinstance(new, ast.BoolOp) and isinstance(new.values[-1], ast.Constant)
    return is_forced and isinstance(above, ast.IfExp) and above.test is change.old


@RULES.rule(72)
def lost_value(change: Change) -> bool:
    """A value is replaced by None."""
    return change.is_removal


@RULES.rule(73)
def condition(change: Change) -> bool:
    """It changes a condition."""
    old = change.old
    is_negation = isinstance(old, ast.UnaryOp) and isinstance(old.op, ast.Not)
    return is_negation or isinstance(old, ast.Compare | ast.BoolOp)


@RULES.rule(75)
def arithmetic(change: Change) -> bool:
    """It changes a calculation."""
    operation = ast.BinOp | ast.AugAssign | ast.UnaryOp
    is_operand = _is_number(change.old_value) and isinstance(parent(change.old), operation)
    return is_operand or isinstance(change.old, operation)


@RULES.rule(70)
def control_flow(change: Change) -> bool:
    """It changes which statements run."""
    return isinstance(change.old, ast.Break | ast.Continue | ast.Match)


@RULES.rule(62)
def text_value(change: Change) -> bool:
    """It changes a string that the code computes with."""
    return change.is_rewording


@RULES.rule(66)
def constant(change: Change) -> bool:
    """It changes a constant."""
    return change.old_value is not NOT_LITERAL


@RULES.rule(64)
def logic(_: Change) -> bool:
    """It changes the code's logic."""
    return True


@WEIGHTS.rule(5)
def returned(change: Change) -> bool:
    """The change can reach a returned value."""
    return Use.RETURNED in uses_of(change.program, change.old)


@WEIGHTS.rule(3)
def stored(change: Change) -> bool:
    """The change can reach stored state."""
    return Use.STORED in uses_of(change.program, change.old)


@WEIGHTS.rule(3)
def raised(change: Change) -> bool:
    """It can decide what is raised."""
    is_data = exception_data(change)
    return not is_data and Use.EXCEPTION in uses_of(change.program, change.old)


@WEIGHTS.rule(3)
def public_api(change: Change) -> bool:
    """The function is public."""
    function = function_of(change.old)
    return function is not None and is_public(function)
