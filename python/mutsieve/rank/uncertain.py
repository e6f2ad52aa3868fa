"""Changes that can alter behaviour, but often do not, or not in a way worth a test."""

import ast
import re

from .callees import callees
from .change import Change
from .flow import uses_of
from .frameworks import is_column_value, use_in_framework
from .rule import Rules
from .syntax import (
    Function,
    ancestors,
    call_of,
    enclosing,
    function_of,
    is_looked_up,
    is_private,
    keyword_of,
    label_of,
    last_name,
    literal,
    parent,
    position_of,
    targets_of,
    word_set,
    words,
)
from .text import is_prose, is_translation, whole_text
from .truthiness import readers
from .uses import HARMLESS, Use

RULES = Rules()

_TUNING = word_set(
    "timeout delay interval backoff capacity maxsize cache buffer chunk batch workers"
)
_CODES = word_set("code type kind status state field key name id")
_SMALLEST_TUNING = 5
_MEDIA_TYPE = re.compile(r"(application|text|image|multipart)/[\w.+-]+(;|$)")


def _reaches_only(change: Change, use: Use) -> bool:
    return change.uses - HARMLESS == {use}


def _role(change: Change) -> str:
    """The name of the entry, keyword or parameter that takes the value."""
    call = call_of(change.old)
    own = callees(change.program, call) if call else []
    names = [callee.parameter(change.old, call) for callee in own if call]
    return next(filter(None, names), label_of(change.old))


@RULES.rule(38)
def unused_result(change: Change) -> bool:
    """Nothing reads the value, so only a side effect of computing it can matter."""
    return not change.uses


@RULES.rule(36)
def printed_layout(change: Change) -> bool:
    """It changes the layout of printed output, or where it goes."""
    is_layout = change.is_rewording or keyword_of(change.old) in ("end", "flush", "file", "err")
    return is_layout and _reaches_only(change, Use.PRINTED_DATA)


@RULES.rule(56)
def printed_value(change: Change) -> bool:
    """It changes a printed value, which matters if that is the program's output."""
    return _reaches_only(change, Use.PRINTED_DATA)


@RULES.rule(42)
def internal_assertion(change: Change) -> bool:
    """It changes only what an `assert` checks."""
    return _reaches_only(change, Use.ASSERTION)


@RULES.rule(55)
def warning_category(change: Change) -> bool:
    """It changes a warning's category, which only filters see."""
    return call_of(change.old) is not None and (
        _reaches_only(change, Use.WARNING) and enclosing(change.old, ast.Expr) is not None
    )


@RULES.rule(37)
def placeholder(change: Change) -> bool:
    """It changes a placeholder that is set again later, and that nothing compares with None."""
    targets = targets_of(change.old)
    if change.old_value is not None or change.new_value != "" or len(targets) != 1:
        return False
    target, program = targets[0], change.program
    reads = readers(program, target) or []
    if any(isinstance(parent(read), ast.Compare) for read in reads):
        return False
    if isinstance(target, ast.Attribute):
        return len(program.attribute_writes[target.attr]) > 1
    # Such as the last error of a loop, which is raised only after it has been set.
    return bool(reads) and all(
        isinstance(raised := enclosing(read, ast.stmt), ast.Raise)
        and Use.EXCEPTION in uses_of(program, read)
        and (raised.exc is read or last_name(raised.exc) == "cast")
        for read in reads
    )


@RULES.rule(38)
def filler(change: Change) -> bool:
    """It changes a None that only fills a place, in a mapping or an idle callback."""
    targets = targets_of(change.old)
    is_entry = bool(targets) and all(
        isinstance(target, ast.Subscript)
        and is_private(last_name(target))
        and isinstance(target.slice, ast.Name)
        for target in targets
    )
    return change.old_value is None and (is_entry or isinstance(parent(change.old), ast.Lambda))


def _computes_missing(function: Function, name: str | None) -> bool:
    """`if name is None: name = something()`."""
    return any(
        isinstance(check, ast.If)
        and ast.unparse(check.test) == f"{name} is None"
        and isinstance(filled := check.body[0], ast.Assign)
        and isinstance(filled.value, ast.Call)
        and last_name(filled.targets[0]) == name
        for check in function.body
    )


@RULES.rule(54)
def recomputed_argument(change: Change) -> bool:
    """The callee computes the missing argument for itself, perhaps with the same result."""
    call, function = call_of(change.old), function_of(change.old)
    if call is None or function is None or not change.is_removal or change.shifts_arguments:
        return False
    given = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)} - {"self"}
    if any(last_name(node) in given for node in ast.walk(change.old)):
        return False  # What the caller asked for is lost.
    own = callees(change.program, call)
    is_computed = isinstance(change.old, ast.Name | ast.Call)
    return is_computed and any(
        _computes_missing(each.function, each.parameter(change.old, call)) for each in own
    )


@RULES.rule(40)
def falsy_flag(change: Change) -> bool:
    """None replaces False, which only a strict comparison would notice."""
    is_nulled = change.new is not None and change.new_value is None
    return change.old_value is False and is_nulled and not is_column_value(change.old)


@RULES.rule(39)
def key_tag(change: Change) -> bool:
    """It renames a tag in a key, which stays as distinct as it was."""
    above = parent(change.old)
    if not (change.is_rewording and isinstance(above, ast.Tuple) and above.elts[0] is change.old):
        return False
    holders = [above, *(up for up in ancestors(above) if isinstance(up, ast.IfExp))]
    names = " ".join(f"{label_of(each)} {last_name(call_of(each))}" for each in holders)
    return re.search("hash|key", names, re.IGNORECASE) is not None


@RULES.rule(44)
def tuning_number(change: Change) -> bool:
    """It nudges a size or a delay that was probably chosen freely."""
    old, new = change.old_value, change.new_value
    is_nudge = isinstance(old, int | float) and isinstance(new, int | float)
    holder = next((up for up in [change.old, *ancestors(change.old)] if label_of(up)), change.old)
    is_tuning = _TUNING.intersection(words(label_of(holder)))
    return is_nudge and old >= _SMALLEST_TUNING and bool(is_tuning)


@RULES.rule(45)
def platform_encoding(change: Change) -> bool:
    """It falls back on the platform's encoding, which is usually the same."""
    is_utf8 = str(change.old_value).lower() in ("utf-8", "utf8")
    return change.is_removal and is_utf8 and keyword_of(change.old) == "encoding"


@RULES.rule(41)
def media_type_case(change: Change) -> bool:
    """It changes the case of a media type, which most clients ignore."""
    is_compared = isinstance(parent(change.old), ast.Compare)
    return change.is_recasing and not is_compared and bool(_MEDIA_TYPE.match(str(change.old_value)))


@RULES.rule(47)
def saved_fields(change: Change) -> bool:
    """The whole row is saved, which matters only beside another write to it."""
    return change.is_removal and keyword_of(change.old) == "update_fields"


@RULES.rule(53)
def lost_copy(change: Change) -> bool:
    """A value that is only looped over is no longer copied, which matters if the loop alters it."""
    old = change.old
    is_looped_over = old is getattr(parent(old), "iter", None)
    return is_looped_over and last_name(old) in ("list", "tuple") and change.unwrapped is not None


@RULES.rule(51)
def lost_notice(change: Change) -> bool:
    """The user is no longer told, though the work is still done."""
    call = change.old.value if isinstance(change.old, ast.Expr) else None
    if not change.is_deletion or not isinstance(call, ast.Call):
        return False
    return any(use_in_framework(change.program, call, each) == Use.NOTICE for each in call.args)


@RULES.rule(48)
def insert_position(change: Change) -> bool:
    """It moves an item within a list, which matters only if its neighbour competes with it."""
    call = call_of(change.old)
    is_index = (
        call is not None and last_name(call) == "insert" and position_of(change.old, call) == 0
    )
    return is_index and isinstance(change.new_value, int)


@RULES.rule(50)
def empty_fallback(change: Change) -> bool:
    """It changes the empty value that stands in for a missing one, which is often only a filler."""
    above, call = parent(change.old), call_of(change.old)
    is_fallback = (isinstance(above, ast.BoolOp) and above.values[-1] is change.old) or (
        call is not None and last_name(call) in ("get", "getattr") and change.old in call.args[1:]
    )
    raises = change.new is None and last_name(call) == "getattr"
    return is_fallback and change.old_value in ("", b"") and not raises


@RULES.rule(46)
def sentence(change: Change) -> bool:
    """It rewords text for people, which matters if callers rely on the exact words."""
    text, function = whole_text(change.old), function_of(change.old)
    is_matched = change.alters_key or is_looked_up(text)
    is_shown = is_prose(text) or (function is not None and function.name == "__str__")
    return change.is_rewording and is_shown and not is_matched


@RULES.rule(49)
def error_word(change: Change) -> bool:
    """It changes one word in an error's data, which matters if callers take it for a code."""
    old = change.old
    is_word = change.is_rewording and str(change.old_value).isalpha()
    is_code = change.alters_key or is_looked_up(old) or _CODES.intersection(words(_role(change)))
    return is_word and not is_code and _reaches_only(change, Use.ERROR_DATA)


@RULES.rule(57)
def lost_text(change: Change) -> bool:
    """Text for people is lost, which matters if it is required or is the result."""
    call = call_of(change.old)
    if call is None or not change.is_removal or (change.new is None and change.old in call.args):
        return False
    if is_looked_up(change.old):
        return False
    is_complaint = is_prose(change.old) and Use.MAIL_BODY not in change.uses
    return (is_complaint and not is_column_value(change.old)) or (
        is_translation(call) and change.old in call.args
    )


@RULES.rule(52)
def missing_key(change: Change) -> bool:
    """The error no longer names the missing key."""
    return last_name(call_of(change.old)) == "KeyError" and literal(change.new) is None
