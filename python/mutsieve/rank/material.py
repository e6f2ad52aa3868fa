"""Changes to logic: first the kind of change, then what adds to its weight."""

import ast

from .change import Change
from .crashes import crashes
from .effects import Effect, effect_in
from .rule import Rules
from .syntax import ORDERINGS, parent
from .uses import HARMLESS, Use

RULES = Rules()
WEIGHTS = Rules()
#: These make a change material though its value ends up nowhere that matters.
SIDE_EFFECTS = Rules()


def _is_ordering(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Compare) and any(isinstance(op, ORDERINGS) for op in node.ops)


@RULES.rule(68)
def exception_data(change: Change) -> bool:
    """It changes the data that an exception or an error response carries."""
    # What `exception-wording` has passed over is a key, or an argument that is required.
    return (change.uses - HARMLESS or change.uses) in ({Use.ERROR_DATA}, {Use.MESSAGE})


@RULES.rule(68)
def boundary(change: Change) -> bool:
    """It moves a boundary."""
    if type(change.old_value) in (int, float):
        return _is_ordering(parent(change.old))
    return _is_ordering(change.old) and _is_ordering(change.new)


@RULES.rule(68)
def condition(change: Change) -> bool:
    """It changes a condition."""
    old, above = change.old, parent(change.old)
    is_negation = isinstance(old, ast.UnaryOp) and isinstance(old.op, ast.Not)
    is_test = old is getattr(above, "test", None) or old in getattr(above, "ifs", [])
    return is_negation or is_test or isinstance(old, ast.Compare | ast.BoolOp)


@RULES.rule(62)
def logic(_: Change) -> bool:
    """It changes what the code computes or does."""
    return True


@SIDE_EFFECTS.rule(62)
def crash(change: Change) -> bool:
    """The mutant raises an error of its own, such as a TypeError or a KeyError."""
    return crashes(change)


@SIDE_EFFECTS.rule(62)
def lost_work(change: Change) -> bool:
    """A call is no longer made. Its result is only shown or unused, but it may do the work."""
    is_shown = change.uses - HARMLESS <= {Use.PRINTED_DATA}
    if not (change.is_removal or change.is_deletion) or not is_shown:
        return False
    # A call that only feeds the text of an error is there to describe it.
    is_description = bool(change.uses) and not change.uses & {Use.LOG, Use.NOTICE, Use.PRINTED_DATA}
    least = Effect.CERTAIN if is_description else Effect.POSSIBLE
    return effect_in(change.program, change.old) >= least


@WEIGHTS.rule(3)
def returned(change: Change) -> bool:
    """The change can reach a returned value."""
    return Use.RETURNED in change.uses
