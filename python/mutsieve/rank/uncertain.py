"""Changes that can alter behaviour, but often do not, or not in a way worth a test."""

import ast

from ..syntax.nodes import name_of
from .change import Change
from .frameworks import is_column_value
from .rule import Rules
from .syntax import call_of, function_of, is_looked_up, keyword_of, parent, targets_of
from .text import is_prose
from .uses import HARMLESS, Use
from .variables import reads_in

RULES = Rules()


@RULES.rule(38)
def unused_result(change: Change) -> bool:
    """Nothing seems to read the value, so only a side effect of computing it can matter."""
    return not change.uses


@RULES.rule(50)
def printed_value(change: Change) -> bool:
    """It changes what is printed, which matters if that is the program's output."""
    return change.uses - HARMLESS == {Use.PRINTED_DATA}


@RULES.rule(40)
def falsy_flag(change: Change) -> bool:
    """One falsy value replaces another, which only a strict comparison or a database notices."""
    old, new = change.old_value, change.new_value
    if change.new is None and name_of(call_of(change.old)) == "get":
        new = None
    is_swap = (old is False and new is None) or (old is None and new == "")
    if not is_swap or is_column_value(change.old):
        return False
    scope, names = function_of(change.old) or change.old, [*map(name_of, targets_of(change.old))]
    reads = [r for n in names for r in [*reads_in(scope, n), *change.program.attribute_reads[n]]]
    return not any(isinstance(parent(read), ast.Compare) for read in reads)


@RULES.rule(47)
def saved_fields(change: Change) -> bool:
    """The whole row is saved, which matters only beside another write to it."""
    return change.is_removal and keyword_of(change.old) == "update_fields"


@RULES.rule(36)
def sentence(change: Change) -> bool:
    """It rewords text for people, which matters if callers rely on the exact words."""
    return change.is_rewording and change.alters_prose


@RULES.rule(57)
def lost_text(change: Change) -> bool:
    """Text for people is lost, which matters if it is required or is the result."""
    call = call_of(change.old)
    if not change.is_removal or (call and change.new is None and change.old in call.args):
        return False
    is_argument = call is not None and is_prose(change.old)
    is_data = is_looked_up(change.old) or is_column_value(change.old)
    return (is_argument and not is_data) or change.alters_prose
