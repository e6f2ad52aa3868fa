"""Changes that probably alter nothing at all."""

import ast
import codecs
import re
import warnings
from functools import lru_cache
from types import CodeType
from typing import Any

from .callees import callees
from .change import Change
from .effects import calls_in
from .library import library_default
from .rule import Rules
from .syntax import (
    NOT_LITERAL,
    Function,
    call_of,
    defaults_of,
    keyword_of,
    keyword_value,
    label_of,
    last_name,
    literal,
    loop_of,
    parent,
    position_of,
    same,
    targets_of,
    words,
)
from .text import is_sql, whole_text
from .truthiness import is_only_tested, is_only_tested_or_guarded
from .uses import Use

RULES = Rules()

#: Strings, quoted names and placeholders. A string may go on in the next part of the query.
_CASED_SQL = re.compile(r"'[^']*'?|\"[^\"]*\"?|[%:{]\(?\w+\)?\w?")
_STRICTNESS = ({ast.Lt, ast.LtE}, {ast.Gt, ast.GtE})


def _without_positions(value: Any) -> Any:
    """Code without its line and column numbers."""
    if not isinstance(value, CodeType):
        return repr(value)
    names = (value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars)
    handlers = getattr(value, "co_exceptiontable", None)
    return (
        value.co_code,
        value.co_flags,
        names,
        handlers,
        [*map(_without_positions, value.co_consts)],
    )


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
    """It changes a type that only a type checker reads."""
    return change.uses == {Use.TYPING} and change.new is not None


def _codec(name: Any) -> str | None:
    try:
        return codecs.lookup(name).name
    except (LookupError, TypeError, ValueError):
        return None


@RULES.rule(3)
def codec_name(change: Change) -> bool:
    """Both spellings name the same codec."""
    names = {*words(label_of(change.old)), *words(last_name(call_of(change.old)))}
    is_codec = names & {"encode", "decode", "encoding", "codec", "charset", "bytes", "str", "text"}
    is_passed_on = call_of(change.old) and str(change.old_value).lower().startswith("utf")
    return bool((is_codec or is_passed_on) and change.is_recasing and _codec(change.old_value))


@RULES.rule(6)
def ignored_case(change: Change) -> bool:
    """It changes the case of text whose case is ignored."""
    if not change.is_recasing:
        return False
    call, above, text = call_of(change.old), parent(change.old), str(change.old_value)
    origin = (change.program.origin(call.func) or "") if call else ""
    if call and origin.startswith("re.") and position_of(change.old, call) == 0:
        flags = {last_name(node) for node in ast.walk(call)}
        same_escapes = re.findall(r"\\.|\(\?.", text) == re.findall(r"\\.|\(\?.", change.new_value)
        return same_escapes and (text.startswith("(?i)") or bool(flags & {"I", "IGNORECASE"}))
    if is_sql(whole_text(change.old)):
        return _CASED_SQL.findall(text) == _CASED_SQL.findall(change.new_value)
    return (
        last_name(call) in ("float", "Decimal", "fromhex")
        or origin == "hashlib.new"
        or (isinstance(above, ast.Attribute) and above.attr in ("lower", "upper", "casefold"))
    )


def _default_for(change: Change, call: ast.Call) -> Any:
    """The value that the callee uses instead, or its source if it is not a literal."""
    own = callees(change.program, call)
    if not own:
        return library_default(call, change.program.origin(call.func), change.old)
    found = [defaults_of(c.function.args).get(c.parameter(change.old, call) or "") for c in own]
    if not all(same(each, found[0]) for each in found):
        return NOT_LITERAL
    return found[0] if literal(found[0]) is NOT_LITERAL else literal(found[0])


@RULES.rule(4)
def default_argument(change: Change) -> bool:
    """The dropped argument equals the callee's default."""
    call, value = call_of(change.old), change.old_value
    if call is None or change.new is not None:
        return False
    if change.shifts_arguments:
        return last_name(call) == "range" and len(call.args) == 2 and value == 0
    default = _default_for(change, call)
    if isinstance(default, ast.AST):
        return same(default, change.old) and last_name(default).isupper()
    if last_name(call) in ("encode", "decode") and _codec(value):
        return _codec(value) == _codec(default)
    return value is not NOT_LITERAL and type(value) is type(default) and bool(value == default)


@RULES.rule(6)
def implied_option_setting(change: Change) -> bool:
    """The argument parser works out the same setting by itself."""
    call, keyword = call_of(change.old), keyword_of(change.old)
    if call is None or last_name(call) not in ("add_argument", "add_option"):
        return False
    flags = [flag for flag in map(literal, call.args) if isinstance(flag, str)]
    named = next((flag for flag in flags if flag.startswith("--")), "".join(flags[:1]))
    action = literal(keyword_value(call, "action"))
    return change.is_removal and (
        (keyword == "dest" and change.old_value == named.lstrip("-").replace("-", "_"))
        or (keyword == "type" and last_name(change.old) == "str")
        or (keyword == "action" and action == "store")
        or (keyword == "default" and action == "store_true" and change.old_value is False)
    )


@RULES.rule(8)
def unread_value(change: Change) -> bool:
    """The value is overwritten before use, or never read."""
    old, call = change.old, call_of(change.old)
    is_computed_with = call is not None and not callees(change.program, call)
    if isinstance(old, ast.stmt) or change.new is None or is_computed_with or calls_in(old):
        return False
    return not change.uses


def _is_falsy(value: Any) -> bool:
    return value is not NOT_LITERAL and not isinstance(value, ast.AST) and not value


@RULES.rule(9)
def falsy_for_falsy(change: Change) -> bool:
    """One falsy value replaces another, and only its truth is tested."""
    program, call, new = change.program, call_of(change.old), change.new_value
    if call and change.new is None and not change.shifts_arguments:
        new = _default_for(change, call)
    if not (_is_falsy(change.old_value) and _is_falsy(new)):
        return False
    is_flag = change.old_value is False
    return is_only_tested(program, change.old, is_flag) or is_only_tested_or_guarded(
        program, change.old
    )


def _picked(test: ast.Compare) -> list[ast.AST | None]:
    """The two values between which a comparison chooses, if that is all it does."""
    above = parent(test)
    if isinstance(above, ast.IfExp) and above.test is test:
        return [above.body, above.orelse]
    if not isinstance(above, ast.If) or len(above.body) != 1:
        return []
    only, outer = above.body[0], parent(above)
    if isinstance(only, ast.Assign) and not above.orelse:
        return [only.value, *targets_of(only.value)]
    last = outer.body[-1] if isinstance(outer, Function) else None
    if isinstance(only, ast.Return) and isinstance(last, ast.Return):
        return [only.value, last.value]
    return []


@RULES.rule(12)
def tie_between_equals(change: Change) -> bool:
    """The comparison picks one of its own two sides, so a tie gives the same value either way."""
    old, new = change.old, change.new
    if not (isinstance(old, ast.Compare) and isinstance(new, ast.Compare) and len(old.ops) == 1):
        return False
    picked = sorted(ast.unparse(each) for each in _picked(old) if each)
    is_strictness = {type(old.ops[0]), type(new.ops[0])} in _STRICTNESS
    return is_strictness and picked == sorted(map(ast.unparse, [old.left, *old.comparators]))


@RULES.rule(7)
def unused_split_limit(change: Change) -> bool:
    """Only the outermost piece of the split is taken, which the limit does not alter."""
    call = call_of(change.old)
    above = parent(call)
    if call is None or not isinstance(above, ast.Subscript) or change.new_value in (None, 0):
        return False
    is_limit = position_of(change.old, call) == 1 or keyword_of(change.old) == "maxsplit"
    return is_limit and (last_name(call), literal(above.slice)) in (("split", 0), ("rsplit", -1))


@RULES.rule(5)
def return_for_last_break(change: Change) -> bool:
    """Nothing follows the loop, so leaving it and returning are the same."""
    loop = loop_of(change.old)
    function = parent(loop)
    is_swap = isinstance(change.old, ast.Break) and isinstance(change.new, ast.Return)
    return is_swap and isinstance(function, Function) and function.body[-1] is loop
