"""Whether a mutant raises an error of its own, before its value gets to where it was going."""

import ast
import re
from contextlib import suppress
from string import Formatter

from ..syntax.nodes import name_of
from .callees import parameter_reads
from .change import Change
from .frameworks import is_header_name
from .syntax import (
    ORDERINGS,
    call_of,
    function_of,
    is_tested,
    keyword_of,
    literal,
    parent,
    receiver_of,
    targets_of,
    word_set,
)
from .text import is_text, is_translation
from .variables import is_local, possible_values, reads_after

_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?[-#0 +]*\d*(?:\.\d+)?(.)")
_REFUSE_NONE = word_set("""
    abs all any enumerate float int join len list max min reversed round set sorted sum tuple zip
""")


def _percent_fields(template: str) -> list[tuple[str, str]]:
    """Each field's name and conversion. `%X` takes what `%x` does, but `%S` is an error."""
    found = _PERCENT_FIELD.findall(template)
    return [(name, kind.lower() if kind in "XEFG" else kind) for name, kind in found]


def _brace_fields(template: str) -> list[tuple[str, str | None]]:
    with suppress(ValueError):
        return [
            (name, kind) for _, name, _, kind in Formatter().parse(template) if name is not None
        ]
    return []


def _outside_translation(node: ast.AST) -> ast.AST:
    call = call_of(node)
    return call if call and is_translation(call) else node


def _templates(node: ast.AST | None) -> list[str]:
    """The literal templates that an expression may stand for."""
    values = possible_values(node) if node else []
    inner = (v.args[0] if isinstance(v, ast.Call) and is_translation(v) else v for v in values)
    return [text for text in map(literal, inner) if isinstance(text, str)]


def _local_reads(value: ast.AST) -> list[ast.Name]:
    function = function_of(value)
    names = [target for target in targets_of(value) if isinstance(target, ast.Name)]
    if function is None or isinstance(parent(value), ast.AugAssign):
        return []
    return [
        read
        for name in names
        if is_local(function, name.id)
        for read in reads_after(function, name)
    ]


def _is_percent(node: ast.AST | None) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod)


def _breaks_template(change: Change) -> bool:
    old, new = change.old_value, change.new_value
    if not (isinstance(old, str) and isinstance(new, str)):
        return False
    text = _outside_translation(change.old)
    for place in [text, *_local_reads(text)]:
        above = parent(place)
        is_filled_in = is_translation(place) and bool(getattr(place, "keywords", None))
        if is_filled_in or (_is_percent(above) and place is getattr(above, "left", None)):
            return _percent_fields(old) != _percent_fields(new)
        if isinstance(above, ast.Attribute) and above.attr == "format":
            return _brace_fields(old) != _brace_fields(new)
    return False


def _loses_field(change: Change) -> bool:
    """A template's field is no longer given a value."""
    above, call = parent(change.old), call_of(change.old)
    if change.is_rewording and isinstance(above, ast.Dict) and change.old in above.keys:
        return _is_percent(parent(above))
    if change.new is not None or call is None:
        return False
    if is_translation(call):
        return not (keyword_of(change.old) and len(call.keywords) == 1)
    is_method = name_of(call) == "format" and receiver_of(call) is not None
    return is_method or name_of(call) in ("format_lazy", "format_html")


def _misses_key(change: Change) -> bool:
    above = parent(change.old)
    is_lookup = isinstance(above, ast.Subscript) and isinstance(above.ctx, ast.Load)
    is_key = is_lookup and change.old is getattr(above, "slice", None)
    return (
        is_key and change.is_rewording and not (change.is_recasing and is_header_name(change.old))
    )


def _refuses_none(node: ast.AST) -> bool:
    above, call = parent(node), call_of(node)
    if call:
        is_builtin = isinstance(call.func, ast.Name) or name_of(call) == "join"
        is_count = is_translation(call) and len(call.args) > 2 and node is call.args[-1]
        is_refused = (is_builtin and name_of(call) in _REFUSE_NONE) or name_of(call) == "sleep"
        return (
            is_count or keyword_of(node) == "stacklevel" or (is_refused and node in call.args[:1])
        )
    if isinstance(above, ast.BinOp):
        if not (_is_percent(above) and above.right is node):
            return True
        fields = [field for text in _templates(above.left) for field in _percent_fields(text)]
        return any(name or kind not in "sra%" for name, kind in fields)
    if isinstance(above, ast.Compare):
        return any(isinstance(op, ORDERINGS) for op in above.ops)
    if isinstance(above, ast.FormattedValue):
        return above.format_spec is not None and above.conversion < 0
    if isinstance(above, ast.Attribute):
        return not above.attr.startswith("__")
    if isinstance(above, ast.Subscript):
        return above.value is node
    if isinstance(above, ast.Assign):
        return any(isinstance(target, ast.Tuple | ast.List) for target in above.targets)
    is_operand = isinstance(above, ast.AugAssign | ast.Starred | ast.Await | ast.Call)
    return is_operand or node is getattr(above, "iter", None)


def _computes_with_none(change: Change) -> bool:
    value, call = change.old, call_of(change.old)
    if change.is_removal and call and name_of(call) == "get" and value in call.args[1:]:
        value = call  # Without its fallback, a missing key gives None.
    elif change.new is None or change.new_value is not None:
        return False
    reads = _local_reads(value) or parameter_reads(change.program, value) or []
    # A variable that is tested may be guarded against None.
    return any(map(_refuses_none, [value, *([] if any(map(is_tested, reads)) else reads)]))


def _translates_none(change: Change) -> bool:
    """Django calls a method of the message, and other libraries fill in its fields."""
    call = call_of(change.old)
    if call is None or not is_translation(call) or change.old not in call.args[:1]:
        return False
    is_read = (change.program.origin(call.func) or "").startswith("django.")
    return change.is_removal and (is_read or bool(call.keywords))


def _computes_with_text(change: Change) -> bool:
    """Such as `"a" - b` for `"a" + b`."""
    old = change.old
    if isinstance(old, ast.AugAssign):
        return isinstance(change.new, ast.AugAssign) and is_text(old.value)
    return isinstance(old, ast.BinOp) and isinstance(change.new, ast.BinOp) and is_text(old)


def crashes(change: Change) -> bool:
    in_text = (_breaks_template, _loses_field, _translates_none, _computes_with_text)
    return any(fails(change) for fails in (*in_text, _misses_key, _computes_with_none))
