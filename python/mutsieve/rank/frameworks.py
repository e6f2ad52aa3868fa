"""What web frameworks and ORMs do with their arguments."""

import ast
import re

from ..syntax.nodes import name_of
from .program import Codebase
from .syntax import (
    call_of,
    keyword_of,
    keyword_value,
    label_of,
    literal,
    parent,
    position_of,
    receiver_of,
    word_set,
    words,
)
from .uses import Use

#: By a pattern of the imported name, or of `.method`: a use, and the arguments that have it.
_CALLS: dict[str, tuple[Use, tuple[str | int, ...]]] = {
    r"django\.contrib\.messages\..*add_message": (Use.NOTICE, (2, "message")),
    r"django\.contrib\.messages\..*|\.message_user": (Use.NOTICE, (1, "message", "extra_tags")),
    r"(flask|quart)\..*flash": (Use.NOTICE, (0, 1, "message", "category")),
    r"(flask\w*|quart|werkzeug)\..*abort": (Use.ERROR_DATA, (1, "description", "message")),
    r"\.add_error": (Use.ERROR_DATA, (1, "error")),
    r"(django|rest_framework)\..*ValidationError": (Use.MESSAGE, ("params",)),
}
_EAGER_LOADS = word_set("select_related prefetch_related defer")
_QUERIES = word_set("Q filter filter_by exclude get create update values get_or_create")
_LOADER_OPTIONS = word_set("joinedload selectinload subqueryload")
_ERROR_STATUS = re.compile(r"HTTP_[45]\d\d_\w+|BAD_REQUEST|UNAUTHORIZED|FORBIDDEN|NOT_FOUND")
_ERROR_RESPONSE = re.compile(r"HttpResponse(BadRequest|Forbidden|NotFound|Gone|ServerError)")
_HEADER_NAME = re.compile(r"[A-Z]\w*(-[A-Z]\w*)+|Authorization|ETag|Location|Vary")


def use_in_framework(program: Codebase, call: ast.Call, argument: ast.AST) -> Use | None:
    name = program.origin(call.func) or f".{name_of(call)}"
    rows = (row for pattern, row in _CALLS.items() if re.fullmatch(pattern, name))
    use, arguments = next(rows, (None, ()))
    return use if (keyword_of(argument) or position_of(argument, call)) in arguments else None


def _is_error_status(node: ast.AST | None) -> bool:
    return literal(node) in range(400, 600) or bool(_ERROR_STATUS.fullmatch(name_of(node)))


def is_error_body(node: ast.AST) -> bool:
    """The body of a response with a status of 400 or more, as an argument or in Flask's tuple."""
    above, call = parent(node), call_of(node)
    if isinstance(above, ast.Tuple) and isinstance(parent(above), ast.Return):
        return above.elts[0] is node and any(map(_is_error_status, above.elts[1:2]))
    if call is None or "response" not in words(name_of(call)):
        return False
    is_body = node in call.args[:1] or keyword_of(node) in ("content", "data", "text", "response")
    statuses = [*call.args[1:2], keyword_value(call, "status"), keyword_value(call, "status_code")]
    is_error = _ERROR_RESPONSE.fullmatch(name_of(call)) or any(map(_is_error_status, statuses))
    return is_body and bool(is_error)


def is_eager_load(argument: ast.AST) -> bool:
    """An argument that names what an ORM fetches now, and would otherwise fetch on first use."""
    name = name_of(call_of(argument))
    return name in _EAGER_LOADS or (name == "options" and name_of(argument) in _LOADER_OPTIONS)


def is_column_value(argument: ast.AST) -> bool:
    """A keyword argument of a query, for which None is NULL."""
    return keyword_of(argument) is not None and name_of(call_of(argument)) in _QUERIES


def is_header_name(node: ast.AST) -> bool:
    """A key of something that is called `headers`, or a response's key that is spelt like one."""
    above, call = parent(node), call_of(node)
    if isinstance(above, ast.Subscript) and above.slice is node:
        holder = name_of(above.value)
    elif isinstance(above, ast.Dict) and node in above.keys:
        holder = label_of(above)
    elif call and node in call.args[:1]:
        holder = f"{name_of(receiver_of(call))} {name_of(call)}"
    else:
        return False
    is_spelt_so = _HEADER_NAME.fullmatch(str(literal(node))) and "response" in words(holder)
    return bool(is_spelt_so or {"header", "headers"}.intersection(words(holder)))
