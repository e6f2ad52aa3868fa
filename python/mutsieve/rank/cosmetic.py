"""Changes to what people read, or to speed, and to nothing that a caller relies on."""

import ast

from .callees import callees
from .change import Change
from .effects import ACCUMULATORS, calls_in, is_action
from .flow import uses_of
from .rule import Rules
from .sinks import HARMLESS, MESSAGE_WORDS, Use, output_of
from .syntax import (
    ancestors,
    call_of,
    defaults_of,
    function_of,
    is_prose,
    is_text,
    label_of,
    last_name,
    parent,
    plain_words,
    receiver_of,
    same,
    targets_of,
    word_set,
    words,
)

RULES = Rules()

_PROBLEM_WORDS = MESSAGE_WORDS | word_set("""
    error errors err warning warnings warn problem problems issue issues failure fail invalid
    violation violations validate validation validator description detail
""")
_CACHES = word_set("cache cached memo memos memoized")


def _is_required(change: Change, call: ast.Call) -> bool:
    """Without the argument, the call itself fails."""
    return any(
        (name := callee.parameter(argument, call)) and name not in defaults_of(callee.function.args)
        for callee in callees(change.program, call)
        for argument in [call.args[-1] if change.shifts_arguments else change.old]
    )


def _only_feeds(change: Change, use: Use) -> bool:
    """Whether the change reaches `use`, and nothing that a caller relies on."""
    uses, call = uses_of(change.program, change.old), call_of(change.old)
    if use not in uses or not uses <= HARMLESS:
        return False
    if change.new is None and call and _is_required(change, call):
        return False
    if change.shifts_arguments and call and not output_of(change.program, call):
        # The next argument takes this one's position, and may be more than wording.
        return all(uses_of(change.program, later) <= HARMLESS for later in call.args)
    return not change.is_removal or not any(
        is_action(change.program, each) for each in calls_in(change.old)
    )


def _is_in_condition(change: Change) -> bool:
    path = [change.old, *ancestors(change.old)]
    return any(isinstance(up := parent(node), ast.If) and up.test is node for node in path)


@RULES.rule(32)
def speed_only(change: Change) -> bool:
    """It can change only how fast the code runs."""
    return _only_feeds(change, Use.SPEED)


@RULES.rule(30)
def lost_message(change: Change) -> bool:
    """An exception loses its message, or part of it, but keeps its type and data."""
    return change.is_removal and _only_feeds(change, Use.MESSAGE)


@RULES.rule(22)
def exception_wording(change: Change) -> bool:
    """It changes only the wording of an error."""
    return _only_feeds(change, Use.MESSAGE)


@RULES.rule(22)
def warning_wording(change: Change) -> bool:
    """It changes only the wording of a warning."""
    return _only_feeds(change, Use.WARNING_TEXT)


@RULES.rule(26)
def printed_text(change: Change) -> bool:
    """It changes only a printed message."""
    is_output = uses_of(change.program, change.old) - HARMLESS == {Use.PRINTED_DATA}
    call = call_of(whole_text(change.old))
    is_printed = is_prose(change.old) or (call and output_of(change.program, call))
    if is_output and is_printed and change.is_rewording and plain_words(change.old):
        return True
    return _only_feeds(change, Use.PRINTED_TEXT)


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
    stores = [n for n in inside if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store)]
    gives_result = any(isinstance(each, ast.Return) and each.value for each in inside)
    return gives_result and any(same(store.value, cache) for store in stores)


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


def whole_text(node: ast.AST) -> ast.AST:
    """The outermost expression that builds the string that `node` is part of."""
    found = node
    for above in ancestors(node):
        if isinstance(above, ast.stmt | ast.Compare) or node is getattr(above, "test", None):
            break
        found, node = above if is_text(above) else found, above
    return found


@RULES.rule(31)
def complaint_wording(change: Change) -> bool:
    """It rewords a sentence that reports a problem to a person."""
    text, function = whole_text(change.old), function_of(change.old)
    is_inside = change.is_rewording or (text is not change.old and change.is_removal)
    if not is_inside or not is_prose(text) or isinstance(parent(text), ast.Compare):
        return False
    call = call_of(text)
    names = [label_of(text), last_name(call), function.name if function else ""]
    if call and last_name(call) in ACCUMULATORS:
        names.append(last_name(receiver_of(call)))
    return any(_PROBLEM_WORDS.intersection(words(name)) for name in names)
