"""Recognises the calls in which a value ends up."""

import ast
from itertools import islice

from .callees import arguments_for, callees
from .frameworks import is_error_body, use_in_framework
from .program import Program
from .syntax import (
    ancestors,
    enclosing,
    keyword_of,
    keyword_value,
    last_name,
    literal,
    loop_of,
    parent,
    position_of,
    receiver_of,
    word_set,
    words,
)
from .text import holds_prose, is_styling, is_text, is_wording, plain_words, possible_values
from .uses import Use

_LEVELS = word_set("debug info warning warn error exception critical fatal trace success notice")
_LOGGER_METHODS = _LEVELS | word_set(
    "log msg bind setLevel addHandler removeHandler isEnabledFor setFormatter getChild"
)
_LOGGERS = word_set("log logger logging logs structlog loguru")
_LOG_MODULES = ("logging.", "structlog.", "loguru.", "syslog.", "traceback.print_", "tqdm.tqdm.")
_LOGGER_MAKERS = ("logging.", "structlog.", "loguru.", "celery.utils.log.")
_METRICS_MAKERS = ("prometheus_client.", "statsd.", "datadog.", "opentelemetry.")
_METRICS_WORDS = word_set(
    "metric metrics statsd telemetry tracer span histogram gauge datadog sentry"
)
_METRICS_METHODS = word_set("""
    inc incr increment dec decr decrement observe timing timer gauge histogram record labels emit
    count set_attribute set_tag add_event start_span start_as_current_span
""")
_PRINTERS = word_set("print pprint echo secho cprint print_exc")
_PARSER_CALLS = word_set("""
    ArgumentParser OptionParser add_argument add_option add_parser add_subparsers
    option argument command group Option Argument Typer version_option
""")
_HELP_KEYWORDS = word_set("""
    description epilog usage metavar prog title version formatter_class show_default prompt
""")
_ALWAYS_HELP = word_set("help help_text short_help doc")
_SPEED_KEYWORDS = word_set("bufsize buffering buffer_size max_workers chunksize compresslevel")
_CHUNKS = word_set("chunk buffer bufsize")
_MAPPINGS = word_set("dict defaultdict OrderedDict")
_MOST_SOURCES = 20
_SMALLEST_CHUNK = 512
_WHOLE_CALLS: dict[str | None, Use] = {"warnings.warn": Use.WARNING, "time.sleep": Use.SPEED}
MESSAGE_WORDS = word_set("message messages msg errmsg reason hint explanation")


def _is_logging(program: Program, call: ast.Call) -> bool:
    name, receiver = last_name(call), receiver_of(call)
    if (program.origin(call.func) or "").startswith(_LOG_MODULES):
        return True
    # A logger that is passed in has only its name to go by.
    if name in _LOGGER_METHODS and (
        program.comes_from(receiver, _LOGGER_MAKERS)
        or _LOGGERS.intersection(words(last_name(receiver))[-1:])
    ):
        return True
    is_statement = isinstance(parent(call), ast.Expr)
    is_named_so = set(words(name)) <= {"log", "debug", "dbg", "trace", "print"} or (
        words(name)[:1] == ["log"] and _LEVELS.issuperset(words(name)[1:])
    )
    return is_statement and is_named_so and name not in _PRINTERS and bool(words(name))


def _unstyled(node: ast.expr) -> ast.expr:
    return node.args[0] if isinstance(node, ast.Call) and node.args and is_styling(node) else node


def _printing(program: Program, call: ast.Call) -> Use | None:
    stream = receiver_of(call) if last_name(call) == "write" else keyword_value(call, "file")
    is_printer = last_name(call) in _PRINTERS
    if last_name(stream) == "stderr" or (is_printer and keyword_value(call, "err")):
        return Use.PRINTED_TEXT
    if not (last_name(stream) == "stdout" or (is_printer and stream is None)):
        return None
    guards = [above.test for above in ancestors(call) if isinstance(above, ast.If)]
    names = {word for test in guards for node in ast.walk(test) for word in words(last_name(node))}
    if names & {"debug", "verbose", "verbosity", "trace"}:
        return Use.LOG
    has_words = any(map(plain_words, filter(is_text, map(_unstyled, call.args))))
    return (
        Use.PRINTED_TEXT if has_words and not program.reads_command_line(call) else Use.PRINTED_DATA
    )


def _is_metric(program: Program, call: ast.Call) -> bool:
    receiver = receiver_of(call)
    if receiver is None or last_name(call) not in {*_METRICS_METHODS, "set"}:
        return False
    owners = {word for node in ast.walk(receiver) for word in words(last_name(node))}
    is_named_so = last_name(call) != "set" and not _METRICS_WORDS.isdisjoint(owners)
    return is_named_so or program.comes_from(receiver, _METRICS_MAKERS)


def output_of(program: Program, call: ast.Call) -> Use | None:
    """The kind of output, if the call only logs, records a metric or prints."""
    if _is_logging(program, call):
        return Use.LOG
    return Use.METRIC if _is_metric(program, call) else _printing(program, call)


def use_of_call(program: Program, call: ast.Call) -> Use | None:
    """What is lost with a call that only warns or waits."""
    return _WHOLE_CALLS.get(program.origin(call.func))


def builds_exception(program: Program, call: ast.Call) -> bool:
    if last_name(call) == "__init__":
        return program.is_exception_class(enclosing(call, ast.ClassDef))
    above = parent(call)
    is_raised = isinstance(above, ast.Raise) and above.exc is call and last_name(call)[:1].isupper()
    return is_raised or program.names_exception(call.func)


def _is_message(node: ast.AST) -> bool:
    """Prose or a filled-in template, alone or among several."""
    if isinstance(node, ast.IfExp):
        return _is_message(node.body) or _is_message(node.orelse)
    if isinstance(node, ast.List):
        return any(map(_is_message, node.elts))
    if isinstance(node, ast.BinOp) and isinstance(node.left, ast.List):
        return _is_message(node.left) or _is_message(node.right)
    is_template = isinstance(node, ast.Call) and last_name(node) == "format" and receiver_of(node)
    return bool(is_template) or holds_prose(node)


def use_in_error(value: ast.AST) -> Use:
    """For the one value that says what went wrong."""
    return Use.MESSAGE if is_text(value) or _is_message(value) else Use.ERROR_DATA


def _may_be_mapping(program: Program, node: ast.AST) -> bool:
    """Follows a value back through variables, parameters and the project's own functions."""
    pending = [node]
    for each in islice(pending, _MOST_SOURCES):
        is_made = isinstance(each, ast.Call) and last_name(each) in _MAPPINGS
        if is_made or isinstance(each, ast.Dict | ast.DictComp):
            return True
        sources: list[ast.AST] = []
        if isinstance(each, ast.Name):
            sources = [*possible_values(each), *arguments_for(program, each)]
        elif isinstance(each, ast.Call):
            inside = (n for callee in callees(program, each) for n in ast.walk(callee.function))
            sources = [n.value for n in inside if isinstance(n, ast.Return) and n.value]
        pending += [source for source in sources if source not in pending]
    return False


def _in_exception(program: Program, call: ast.Call, argument: ast.AST) -> Use | None:
    """The use of an exception's argument, or None if the project's own `__init__` decides."""
    own = callees(program, call)
    if _may_be_mapping(program, argument):
        return Use.ERROR_DATA
    names = [keyword_of(argument), *(callee.parameter(argument, call) for callee in own)]
    if _is_message(argument) or any(MESSAGE_WORDS.intersection(words(n or "")) for n in names):
        return Use.MESSAGE
    if own:
        return None
    if is_text(argument) and ("detail" in names or last_name(call) == "HTTPException"):
        return Use.MESSAGE
    is_first = position_of(argument, call) == 0
    is_message = is_text(argument) or MESSAGE_WORDS.intersection(words(last_name(argument)))
    carries_data = last_name(call) in ("KeyError", "StopIteration", "SystemExit") or any(
        not is_text(other) for other in call.args[1:]
    )
    is_numeric = isinstance(argument, ast.Constant) and not is_message
    if is_first and (is_message or not (carries_data or is_numeric)):
        return Use.MESSAGE
    return Use.ERROR_DATA


def _only_affects_speed(program: Program, call: ast.Call, argument: ast.AST) -> bool:
    name, keyword = last_name(call), keyword_of(argument)
    is_repeated = loop_of(call) is not None or isinstance(parent(call), ast.Lambda)
    size = literal(argument)
    is_chunk = (isinstance(size, int) and size >= _SMALLEST_CHUNK) or _CHUNKS.intersection(
        words(last_name(argument))
    )
    return (
        keyword in _SPEED_KEYWORDS
        or (name in ("lru_cache", "iter_content") and keyword != "typed")
        or program.origin(call.func) in ("time.sleep", "asyncio.sleep")
        or (name in ("read", "recv") and is_repeated and bool(is_chunk))
    )


def use_of_argument(program: Program, call: ast.Call, argument: ast.AST) -> Use | None:
    """None where the call is not one that these rules know."""
    name, origin, keyword = last_name(call), program.origin(call.func), keyword_of(argument)
    is_first = position_of(argument, call) == 0
    if origin in ("typing.cast", "typing_extensions.cast"):
        return Use.TYPING if is_first else None
    if keyword == "stacklevel":
        return Use.STACKLEVEL
    if origin == "warnings.warn":
        return Use.WARNING_TEXT if is_first or keyword == "message" else Use.WARNING
    if use := use_in_framework(program, call, argument):
        return use_in_error(argument) if use == Use.ERROR_DATA else use
    if is_error_body(program, argument):
        return use_in_error(argument)
    if output := output_of(program, call):
        return Use.PRINTED_DATA if keyword in ("file", "err") and output != Use.LOG else output
    if builds_exception(program, call):
        return _in_exception(program, call, argument)
    if keyword in _ALWAYS_HELP or (name in _PARSER_CALLS and keyword in _HELP_KEYWORDS):
        return Use.HELP
    if name in ("add_argument_group", "OptionGroup") and is_text(argument):
        return Use.HELP
    if name == "error" and "parser" in last_name(receiver_of(call)).lower():
        return Use.MESSAGE
    if name in _LEVELS | {"exit", "fail", "abort", "die"} and holds_prose(argument):
        return Use.MESSAGE
    parameters = [keyword, *(each.parameter(argument, call) for each in callees(program, call))]
    if "subject" in parameters and any(map(is_wording, possible_values(argument))):
        return Use.MAIL_SUBJECT
    return Use.SPEED if _only_affects_speed(program, call, argument) else None
