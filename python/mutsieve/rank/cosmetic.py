"""Changes to what people read, or to speed, and to nothing that a caller relies on."""

import ast

from ..syntax.nodes import name_of
from .callees import callees
from .change import Change
from .flow import uses_of
from .frameworks import is_eager_load, is_header_name, use_in_framework
from .rule import Rules
from .sinks import output_of
from .syntax import call_of, defaults_of, parent
from .text import is_translation, plain_words, whole_text
from .uses import HARMLESS, Use

RULES = Rules()


def _is_required(change: Change, call: ast.Call) -> bool:
    """Without the argument, the call itself fails."""
    if use_in_framework(change.program, call, change.old):
        has_optional_last = name_of(call) in ("abort", "flash")
        return change.old in call.args and (len(call.args) == 1 or not has_optional_last)
    return any(
        (name := callee.parameter(argument, call)) and name not in defaults_of(callee.function.args)
        for callee in callees(change.program, call)
        for argument in [call.args[-1] if change.shifts_arguments else change.old]
    )


def _only_feeds(change: Change, use: Use) -> bool:
    """Whether the change reaches `use`, and nothing that a caller relies on."""
    uses, call = change.uses, call_of(change.old)
    if use not in uses or not uses <= HARMLESS:
        return False
    if change.new is None and call and _is_required(change, call):
        return False
    if change.shifts_arguments and call and not output_of(change.program, call):
        # The next argument takes this one's position, and may be more than wording.
        return all(uses_of(change.program, later) <= HARMLESS for later in call.args)
    return True


@RULES.rule(32)
def speed_only(change: Change) -> bool:
    """It can change only how fast the code runs."""
    call = call_of(change.old)
    if call and is_eager_load(change.old):
        # Django takes a lone None to mean "none of them". Any other bad name is an error.
        is_cleared = change.new_value is None and len(call.args) == 1
        return change.new is None or (is_cleared and name_of(call) != "options")
    is_uncached = any(name_of(each) in ("cache", "lru_cache") for each in change.lost_decorators)
    return is_uncached or _only_feeds(change, Use.SPEED)


@RULES.rule(18)
def header_case(change: Change) -> bool:
    """It changes the case of a header's name, which HTTP and mail ignore."""
    return change.is_recasing and is_header_name(change.old)


@RULES.rule(22)
def exception_wording(change: Change) -> bool:
    """It changes only the message of an error or a warning."""
    if change.old in getattr(parent(change.old), "keys", []):
        return False  # A mapping that is given as a message has keys that callers look up.
    is_in_data = change.alters_prose and change.uses - HARMLESS == {Use.ERROR_DATA}
    return is_in_data or _only_feeds(change, Use.MESSAGE)


@RULES.rule(27)
def notice_text(change: Change) -> bool:
    """It changes only a message for the user: printed, flashed or translated."""
    call = call_of(whole_text(change.old))
    is_printed = change.alters_prose or (call and output_of(change.program, call))
    is_output = is_printed and change.uses - HARMLESS == {Use.PRINTED_DATA}
    is_translated = change.alters_prose and is_translation(call_of(change.old))
    is_shown = (is_output and plain_words(change.old)) or is_translated
    return bool(is_shown and change.is_rewording) or _only_feeds(change, Use.NOTICE)


@RULES.rule(24)
def repr_text(change: Change) -> bool:
    """It changes only what `repr` shows."""
    return _only_feeds(change, Use.REPR)


@RULES.rule(20)
def help_text(change: Change) -> bool:
    """It changes only help text."""
    return _only_feeds(change, Use.HELP)


@RULES.rule(16)
def logging(change: Change) -> bool:
    """It changes only logging, metrics or debug output."""
    return _only_feeds(change, Use.LOG)
