"""Changes to logic: first the kind of change, then what adds to its weight."""

import ast

from .change import Change
from .crashes import crashes
from .effects import Effect, effect_in
from .rule import Rules
from .sinks import builds_exception
from .syntax import (
    NOT_LITERAL,
    call_of,
    defaulted_parameter,
    function_of,
    is_public,
    parent,
)
from .uses import HARMLESS, Use

RULES = Rules()
WEIGHTS = Rules()
#: These make a change material though its value ends up nowhere that matters.
SIDE_EFFECTS = Rules()

_REPORTS = {Use.LOG, Use.METRIC, Use.NOTICE, Use.PRINTED_TEXT, Use.PRINTED_DATA, Use.ASSERTION}
_ORDERINGS = ast.Lt | ast.LtE | ast.Gt | ast.GtE


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_ordering(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Compare) and any(isinstance(op, _ORDERINGS) for op in node.ops)


@RULES.rule(74)
def exception_data(change: Change) -> bool:
    """It changes the data that an exception or an error response carries."""
    call = call_of(change.old)
    is_argument = call is not None and builds_exception(change.program, call)
    return is_argument or change.uses - HARMLESS == {Use.ERROR_DATA}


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
    above = parent(old)
    is_test = old is getattr(above, "test", None) or old in getattr(above, "ifs", [])
    return is_negation or is_test or isinstance(old, ast.Compare | ast.BoolOp)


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


@SIDE_EFFECTS.rule(62)
def crash(change: Change) -> bool:
    """The mutant raises an error of its own, such as a TypeError or a KeyError."""
    return crashes(change)


@SIDE_EFFECTS.rule(63)
def lost_work(change: Change) -> bool:
    """A call is no longer made. Its result is only shown or unused, but it may do the work."""
    is_shown = change.uses - HARMLESS <= {Use.PRINTED_DATA, Use.ASSERTION}
    if not (change.is_removal or change.is_deletion) or not is_shown:
        return False
    # A call that only feeds the text of an error is there to describe it.
    is_description = bool(change.uses) and not change.uses & _REPORTS
    least = Effect.CERTAIN if is_description else Effect.POSSIBLE
    return effect_in(change.program, change.old) >= least


@WEIGHTS.rule(5)
def returned(change: Change) -> bool:
    """The change can reach a returned value."""
    return Use.RETURNED in change.uses


@WEIGHTS.rule(3)
def stored(change: Change) -> bool:
    """The change can reach stored state."""
    return Use.STORED in change.uses


@WEIGHTS.rule(3)
def raised(change: Change) -> bool:
    """It can decide what is raised."""
    is_data = exception_data(change)
    return not is_data and Use.EXCEPTION in change.uses


@WEIGHTS.rule(3)
def public_api(change: Change) -> bool:
    """The function is public."""
    function = function_of(change.old)
    return function is not None and is_public(function)
