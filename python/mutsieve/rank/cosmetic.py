"""Changes to what people read, or to speed, and to nothing that a caller relies on."""

import ast

from .callees import callees
from .change import Change
from .effects import ACCUMULATORS
from .flow import uses_of
from .frameworks import is_caught_error, is_eager_load, is_header_name, use_in_framework
from .rule import Rules
from .sinks import MESSAGE_WORDS, output_of
from .syntax import (
    ancestors,
    call_of,
    defaults_of,
    function_of,
    is_looked_up,
    label_of,
    last_name,
    literal,
    parent,
    receiver_of,
    same,
    targets_of,
    word_set,
    words,
)
from .text import is_prose, is_text, is_translation, is_wording, plain_words, whole_text
from .uses import HARMLESS, Use

RULES = Rules()

_PROBLEM_WORDS = MESSAGE_WORDS | word_set("""
    error errors err warning warnings warn problem problems issue issues failure fail invalid
    violation violations validate validation validator description detail
""")
_LABELS = word_set("label verbose_name verbose_name_plural help_text short_description placeholder")
_CACHES = word_set("cache cached memo memos memoized")


def _is_required(change: Change, call: ast.Call) -> bool:
    """Without the argument, the call itself fails."""
    if use_in_framework(change.program, call, change.old):
        has_optional_last = last_name(call) in ("abort", "flash")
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


def _is_in_condition(change: Change) -> bool:
    path = [change.old, *ancestors(change.old)]
    return any(isinstance(up := parent(node), ast.If) and up.test is node for node in path)


@RULES.rule(32)
def speed_only(change: Change) -> bool:
    """It can change only how fast the code runs."""
    is_uncached = any(last_name(each) in ("cache", "lru_cache") for each in change.lost_decorators)
    return is_uncached or _only_feeds(change, Use.SPEED)


@RULES.rule(32)
def eager_loading(change: Change) -> bool:
    """Related rows are fetched on first use instead, which costs only queries."""
    call = call_of(change.old)
    if call is None or not is_eager_load(change.program, change.old):
        return False
    # Django takes a lone None to mean "none of them". Any other bad name is an error.
    is_cleared = len(call.args) == 1 and last_name(call) not in ("only", "options")
    return change.new is None or (change.new_value is None and is_cleared)


@RULES.rule(18)
def header_case(change: Change) -> bool:
    """It changes the case of a header's name, which HTTP and mail ignore."""
    return change.is_recasing and is_header_name(change.program, change.old)


@RULES.rule(30)
def lost_message(change: Change) -> bool:
    """An exception loses its message, or part of it, but keeps its type and data."""
    return change.is_removal and _only_feeds(change, Use.MESSAGE)


@RULES.rule(22)
def exception_wording(change: Change) -> bool:
    """It changes only the wording of an error."""
    return _only_feeds(change, Use.MESSAGE)


def _rewords(change: Change) -> ast.AST | None:
    """The text for people that the change alters, and that is still there afterwards."""
    text = whole_text(change.old)
    is_inside = change.is_rewording or (text is not change.old and change.is_removal)
    is_matched = change.alters_key or is_looked_up(text)
    is_for_people = is_wording(text) or is_caught_error(change.old)
    return text if is_inside and is_for_people and not is_matched else None


@RULES.rule(23)
def error_wording(change: Change) -> bool:
    """It rewords a message inside an error's data, and keeps the keys and the codes."""
    is_labelled = change.is_rewording and label_of(change.old) in MESSAGE_WORDS | {"detail"}
    is_message = is_labelled or _rewords(change) is not None
    return is_message and change.uses - HARMLESS == {Use.ERROR_DATA}


@RULES.rule(27)
def notice_text(change: Change) -> bool:
    """It changes only the text or the style of a notice to the user."""
    return _only_feeds(change, Use.NOTICE)


@RULES.rule(28)
def mail_wording(change: Change) -> bool:
    """It changes only a mail's subject, or the words of its body."""
    is_in_body = change.uses - HARMLESS == {Use.MAIL_BODY}
    is_layout = isinstance(change.old_value, str) and not change.old_value.strip()
    is_reworded = is_in_body and change.is_rewording and (is_layout or _rewords(change) is not None)
    return is_reworded or _only_feeds(change, Use.MAIL_SUBJECT)


@RULES.rule(22)
def warning_wording(change: Change) -> bool:
    """It changes only the wording of a warning."""
    return _only_feeds(change, Use.WARNING_TEXT)


@RULES.rule(26)
def printed_text(change: Change) -> bool:
    """It changes only a printed message."""
    is_output = change.uses - HARMLESS == {Use.PRINTED_DATA}
    call = call_of(whole_text(change.old))
    is_printed = is_prose(change.old) or (call and output_of(change.program, call))
    if is_output and is_printed and change.is_rewording and plain_words(change.old):
        return True
    return _only_feeds(change, Use.PRINTED_TEXT)


@RULES.rule(26)
def plural_form(change: Change) -> bool:
    """It changes only whether a word in a sentence is plural."""
    path = [change.old, *ancestors(change.old)]
    choice = next((each for each in path if isinstance(each, ast.IfExp)), None)
    if choice is None or not (is_text(choice.body) and is_text(choice.orelse)):
        return False
    is_count = isinstance(choice.test, ast.Compare) and literal(choice.test.comparators[0]) == 1
    is_in_sentence = whole_text(choice) is not choice and is_prose(whole_text(choice))
    return is_count and is_in_sentence and not change.uses & {Use.RETURNED, Use.STORED}


@RULES.rule(24)
def repr_text(change: Change) -> bool:
    """It changes only what `repr` shows."""
    return _only_feeds(change, Use.REPR)


@RULES.rule(20)
def help_text(change: Change) -> bool:
    """It changes only help text."""
    return _only_feeds(change, Use.HELP)


@RULES.rule(25)
def stacklevel(change: Change) -> bool:
    """It changes only the line that a warning is blamed on."""
    return _only_feeds(change, Use.STACKLEVEL)


@RULES.rule(21)
def metrics(change: Change) -> bool:
    """It changes only metrics or tracing."""
    return _only_feeds(change, Use.METRIC)


@RULES.rule(19)
def logging_guard(change: Change) -> bool:
    """The condition decides only what is logged."""
    return _is_in_condition(change) and _only_feeds(change, Use.LOG)


@RULES.rule(16)
def logging(change: Change) -> bool:
    """It changes only logging or debug output."""
    return _only_feeds(change, Use.LOG)


def _looks_up_memo(node: ast.AST | None) -> bool:
    """`cache.get(key)` or `key in cache`, in a function that fills that cache on a miss."""
    if isinstance(node, ast.Call) and last_name(node) == "get":
        cache = receiver_of(node)
    elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
        cache = node.comparators[0]
    else:
        return False
    function = function_of(node)
    if function is None or not _CACHES.intersection(words(last_name(cache))):
        return False
    inside = list(ast.walk(function))
    filled = [
        *(n.value for n in inside if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store)),
        *(receiver_of(n) for n in inside if isinstance(n, ast.Call) and last_name(n) == "set"),
    ]
    gives_result = any(isinstance(each, ast.Return) and each.value for each in inside)
    return gives_result and any(same(each, cache) for each in filled)


@RULES.rule(33)
def cache_miss(change: Change) -> bool:
    """A cached result is missed and computed again, which costs only time."""
    old, function = change.old, function_of(change.old)
    if change.new is None or change.new_value is not None or function is None:
        return False
    call = call_of(old)
    if _looks_up_memo(old) or (call and old in call.args[:1] and _looks_up_memo(call)):
        return True
    # A stored None reads as a miss to `get`, but as a hit to `in`.
    lookups = [node for node in ast.walk(function) if _looks_up_memo(node)]
    caches = [receiver_of(node) if isinstance(node, ast.Call) else None for node in lookups]
    targets = targets_of(old)
    return (
        bool(lookups and targets)
        and all(len(node.args) == 1 for node in lookups if isinstance(node, ast.Call))
        and all(
            isinstance(t, ast.Subscript) and all(same(t.value, c) for c in caches) for t in targets
        )
        and not any(
            isinstance(node, ast.Subscript)
            and isinstance(node.ctx, ast.Load)
            and same(node.value, caches[0])
            for node in ast.walk(function)
        )
    )


@RULES.rule(31)
def complaint_wording(change: Change) -> bool:
    """It rewords a sentence that reports a problem to a person."""
    text, function = _rewords(change), function_of(change.old)
    if text is None or not is_prose(text):
        return False
    call = call_of(text)
    names = [label_of(text), last_name(call), function.name if function else ""]
    if call and last_name(call) in ACCUMULATORS:
        names.append(last_name(receiver_of(call)))
    return any(_PROBLEM_WORDS.intersection(words(name)) for name in names)


@RULES.rule(29)
def translated_text(change: Change) -> bool:
    """It rewords text that is translated for people."""
    call = call_of(change.old)
    is_message_id = call is not None and is_translation(call) and change.old in call.args
    return change.is_rewording and is_message_id and _rewords(change) is not None


@RULES.rule(29)
def label_text(change: Change) -> bool:
    """It rewords a field's label."""
    text = _rewords(change)
    return change.is_rewording and text is not None and label_of(text) in _LABELS
