"""Changes that probably alter nothing at all."""

import ast
import codecs
import re
import warnings
from functools import lru_cache
from types import CodeType
from typing import Any

from ..syntax.nodes import name_of
from .callees import callees
from .change import Change
from .library import library_default
from .rule import Rules
from .syntax import (
    NOT_LITERAL,
    call_of,
    defaults_of,
    keyword_of,
    label_of,
    literal,
    parent,
    position_of,
    words,
)
from .text import is_sql, is_text, whole_text
from .uses import Use

RULES = Rules()

#: Strings, quoted names, placeholders and aliases. A string may go on in the query's next part.
_CASED_SQL = re.compile(r"'[^']*'?|\"[^\"]*\"?|[%:{]\(?\w+\)?\w?|(?<=\b[Aa][Ss]\s)\w+")


def _without_positions(value: Any) -> Any:
    """Code without its line and column numbers."""
    if not isinstance(value, CodeType):
        return repr(value)
    names = (value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars)
    handlers = getattr(value, "co_exceptiontable", None)
    constants = [*map(_without_positions, value.co_consts)]
    return (value.co_code, value.co_flags, names, handlers, constants)


@lru_cache(maxsize=2)
def _compiled(source: str) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _without_positions(compile(source, "", "exec", dont_inherit=True, optimize=0))


@RULES.rule(0)
def identical_bytecode(change: Change) -> bool:
    """Proven equivalent: it compiles to the same bytecode."""
    try:
        return bool(_compiled(change.before) == _compiled(change.after))
    except SyntaxError:
        return False


@RULES.rule(2)
def type_only(change: Change) -> bool:
    """It changes the type of a `cast`, which only a type checker reads."""
    return change.uses == {Use.TYPING} and change.new is not None


def _codec(name: Any) -> str | None:
    try:
        return codecs.lookup(name).name
    except (LookupError, TypeError, ValueError):
        return None


@RULES.rule(3)
def ignored_case(change: Change) -> bool:
    """It changes the case of text whose case is ignored, such as a codec's name or SQL."""
    if not change.is_recasing:
        return False
    call, text = call_of(change.old), str(change.old_value)
    if is_sql(whole_text(change.old)):
        return _CASED_SQL.findall(text) == _CASED_SQL.findall(change.new_value)
    names = {*words(label_of(change.old)), *words(name_of(call))}
    is_codec = names & {"encode", "decode", "encoding"} and _codec(text)
    return bool(is_codec) or name_of(call) in ("float", "Decimal")


def _default_for(change: Change, call: ast.Call) -> Any:
    """The literal that the callee uses in place of a dropped argument."""
    own = callees(change.program, call)
    if not own:
        return library_default(call, change.program.origin(call.func), change.old)
    nodes = [defaults_of(c.function.args).get(c.parameter(change.old, call) or "") for c in own]
    found = [*map(literal, nodes)]
    return found[0] if len({*map(repr, found)}) == 1 else NOT_LITERAL


@RULES.rule(4)
def default_argument(change: Change) -> bool:
    """The dropped argument equals the callee's default."""
    call, value = call_of(change.old), change.old_value
    if call is None or change.new is not None:
        return False
    if change.shifts_arguments:
        return name_of(call) == "range" and len(call.args) == 2 and value == 0
    default = _default_for(change, call)
    if name_of(call) in ("encode", "decode") and _codec(value):
        return _codec(value) == _codec(default)
    # A list that is a default is shared between calls.
    is_constant = value is not NOT_LITERAL and not isinstance(value, list | dict | set)
    return is_constant and type(value) is type(default) and bool(value == default)


@RULES.rule(7)
def unused_split_limit(change: Change) -> bool:
    """Only the outermost piece of the split is taken, which the limit does not alter."""
    call = call_of(change.old)
    above = parent(call)
    if call is None or not isinstance(above, ast.Subscript) or change.new_value in (None, 0):
        return False
    # `re.split` and `numpy.split` take something else as their second argument.
    is_of_text = not change.program.origin(call.func) and any(map(is_text, call.args[:1]))
    is_limit = position_of(change.old, call) == 1 or keyword_of(change.old) == "maxsplit"
    is_limit = is_limit and type(change.old_value) is int and change.old_value != 0
    return (
        is_of_text
        and is_limit
        and (name_of(call), literal(above.slice)) in (("split", 0), ("rsplit", -1))
    )
