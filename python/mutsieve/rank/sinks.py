"""Recognises the calls in which a value ends up."""

import ast

from ..syntax.nodes import name_of
from .callees import callees
from .frameworks import is_error_body, use_in_framework
from .program import REPORTING_PACKAGES, Codebase
from .syntax import (
    enclosing,
    keyword_of,
    keyword_value,
    parent,
    position_of,
    receiver_of,
    word_set,
    words,
)
from .text import holds_prose, is_text, plain_words
from .uses import Use
from .variables import possible_values

MESSAGE_WORDS = word_set("message messages msg errmsg reason hint explanation")

_LEVELS = word_set("debug info warning warn error exception critical fatal trace success notice")
_LOGGERS = word_set("log logger logging logs metric metrics statsd tracer span")
_LOGGER_METHODS = _LEVELS | word_set("""
    log msg bind setLevel isEnabledFor inc incr increment decr observe timing timer gauge histogram
    labels set_attribute set_tag add_event
""")
_PRINTERS = word_set("print pprint echo secho")
_PARSER_CALLS = word_set("ArgumentParser add_argument add_parser add_subparsers option command")
_PARSER_HELP = word_set("description epilog usage metavar prog title")
_HELP = word_set("help help_text short_help doc")
_SPEED = word_set("bufsize buffering buffer_size max_workers chunksize chunk_size batch_size")
_MAPPINGS = word_set("dict defaultdict OrderedDict")


def _is_logging(program: Codebase, call: ast.Call) -> bool:
    name, receiver = name_of(call), receiver_of(call)
    if (program.origin(call.func) or "").startswith(REPORTING_PACKAGES):
        return True
    if isinstance(receiver, ast.Call) and _is_logging(program, receiver):
        return True
    # A logger that is passed in has only its name to go by.
    if name in _LOGGER_METHODS and _LOGGERS.intersection(words(name_of(receiver))[-1:]):
        return True
    return isinstance(parent(call), ast.Expr) and name.strip("_") in ("log", "debug", "trace")


def output_of(program: Codebase, call: ast.Call) -> Use | None:
    """The kind of output, if the call only logs, records a metric, prints or waits."""
    if _is_logging(program, call):
        return Use.LOG
    if program.origin(call.func) in ("time.sleep", "asyncio.sleep"):
        return Use.SPEED
    stream = receiver_of(call) if name_of(call) == "write" else keyword_value(call, "file")
    is_printer = name_of(call) in _PRINTERS
    if name_of(stream) == "stderr" or (is_printer and keyword_value(call, "err")):
        return Use.NOTICE
    if not (name_of(stream) == "stdout" or (is_printer and stream is None)):
        return None
    has_words = any(map(plain_words, filter(is_text, call.args)))
    return Use.NOTICE if has_words and not program.reads_command_line(call) else Use.PRINTED_DATA


def builds_exception(program: Codebase, call: ast.Call) -> bool:
    if name_of(call) == "__init__":
        return program.is_exception_class(enclosing(call, ast.ClassDef))
    above = parent(call)
    is_raised = isinstance(above, ast.Raise) and above.exc is call and name_of(call)[:1].isupper()
    return is_raised or program.names_exception(call.func)


def use_in_error(value: ast.AST) -> Use:
    """For the one value that says what went wrong."""
    return Use.MESSAGE if is_text(value) or holds_prose(value) else Use.ERROR_DATA


def _is_mapping(node: ast.AST) -> bool:
    return isinstance(node, ast.Dict | ast.DictComp) or name_of(node) in _MAPPINGS


def _in_exception(program: Codebase, call: ast.Call, argument: ast.AST) -> Use | None:
    """The use of an exception's argument, or None if the project's own `__init__` decides."""
    own = callees(program, call)
    if any(map(_is_mapping, possible_values(argument))):
        return Use.ERROR_DATA
    names = [keyword_of(argument), *(callee.parameter(argument, call) for callee in own)]
    if holds_prose(argument) or any(MESSAGE_WORDS.intersection(words(n or "")) for n in names):
        return Use.MESSAGE
    if own:
        return None
    if is_text(argument) and ("detail" in names or name_of(call) == "HTTPException"):
        return Use.MESSAGE
    is_message = is_text(argument) or MESSAGE_WORDS.intersection(words(name_of(argument)))
    is_data = (
        name_of(call) in ("KeyError", "StopIteration", "SystemExit")
        or not all(map(is_text, call.args[1:]))
        or isinstance(argument, ast.Constant)
    )
    is_first = position_of(argument, call) == 0
    return Use.MESSAGE if is_first and (is_message or not is_data) else Use.ERROR_DATA


def use_of_argument(program: Codebase, call: ast.Call, argument: ast.AST) -> Use | None:
    """None where the call is not one that these rules know."""
    name, origin, keyword = name_of(call), program.origin(call.func), keyword_of(argument)
    is_first = position_of(argument, call) == 0
    if origin in ("typing.cast", "typing_extensions.cast"):
        return Use.TYPING if is_first else None
    if keyword == "stacklevel" or (origin == "warnings.warn" and is_first):
        return Use.MESSAGE
    if use := use_in_framework(program, call, argument):
        return use_in_error(argument) if use == Use.ERROR_DATA else use
    if is_error_body(argument):
        return use_in_error(argument)
    if output := output_of(program, call):
        return Use.PRINTED_DATA if keyword in ("file", "err") and output != Use.LOG else output
    if builds_exception(program, call):
        return _in_exception(program, call, argument)
    if keyword in _HELP or (name in _PARSER_CALLS and keyword in _PARSER_HELP):
        return Use.HELP
    if name in _LEVELS | {"exit", "fail", "abort"} and holds_prose(argument):
        return Use.MESSAGE
    return Use.SPEED if keyword in _SPEED or (name == "lru_cache" and keyword != "typed") else None
