"""What web frameworks, mail libraries and ORMs do with their arguments."""

import ast
import re

from .callees import arguments_for
from .program import Program
from .syntax import (
    NOT_LITERAL,
    ancestors,
    call_of,
    function_of,
    keyword_of,
    keyword_value,
    label_of,
    last_name,
    literal,
    parent,
    position_of,
    receiver_of,
    targets_of,
    word_set,
    words,
)
from .uses import Use
from .variables import reads_in

Parameters = dict[str | int, Use]
"""By position and by keyword."""

_MAIL: Parameters = {
    **dict.fromkeys([0, "subject"], Use.MAIL_SUBJECT),
    **dict.fromkeys([1, "message", "body", "html_message"], Use.MAIL_BODY),
}
_FLASK_MAIL: Parameters = {
    **dict.fromkeys([0, "subject"], Use.MAIL_SUBJECT),
    **dict.fromkeys([2, "body", "html"], Use.MAIL_BODY),
}
_NOTICE: Parameters = dict.fromkeys([1, "message", "extra_tags"], Use.NOTICE)

#: By a pattern of the name under which a function is imported.
_FUNCTIONS: dict[str, Parameters] = {
    r"django\.core\.mail\..*(send_mail|mail_admins|mail_managers|Email\w+)": _MAIL,
    r"flask_mailman\.(send_mail|Email\w+)": _MAIL,
    r"flask_mail\.Message|fastapi_mail\.MessageSchema": _FLASK_MAIL,
    r"django\.contrib\.messages\..*add_message": dict.fromkeys([2, "message"], Use.NOTICE),
    r"django\.contrib\.messages\..*(debug|info|success|warning|error)": _NOTICE,
    r"(flask|quart)\..*flash": dict.fromkeys([0, 1, "message", "category"], Use.NOTICE),
    r"(flask\w*|quart|werkzeug)\..*abort": dict.fromkeys(
        [1, "description", "message"], Use.ERROR_DATA
    ),
    r"(django|rest_framework)\..*ValidationError": {"params": Use.MESSAGE},
    r"(fastapi|pydantic)\..*": dict.fromkeys(["title", "description", "summary"], Use.HELP),
}
#: By a method's name, as the receiver's type is not known.
_METHODS: dict[str, Parameters] = {
    "email_user": _MAIL,
    "message_user": _NOTICE,
    "add_error": dict.fromkeys([1, "error"], Use.ERROR_DATA),
    "set_content": {0: Use.MAIL_BODY},
    **{name: {"batch_size": Use.SPEED} for name in ("bulk_create", "bulk_update")},
    **dict.fromkeys(["iterator", "yield_per"], dict.fromkeys([0, "chunk_size"], Use.SPEED)),
}
_EAGER_LOADS = word_set("select_related prefetch_related only defer")
_LOADER_OPTIONS = word_set("joinedload selectinload subqueryload lazyload load_only undefer defer")
_QUERIES = word_set("""
    Q filter filter_by exclude get create update values get_or_create update_or_create
    get_object_or_404 get_list_or_404 aget acreate aupdate
""")
_ERROR_STATUS = re.compile(
    r"HTTP_[45]\d\d_\w+|BAD_REQUEST|UNAUTHORIZED|PAYMENT_REQUIRED|FORBIDDEN|NOT_FOUND|CONFLICT|GONE"
    r"|UNPROCESSABLE_\w+|TOO_MANY_REQUESTS|INTERNAL_SERVER_ERROR|BAD_GATEWAY|SERVICE_UNAVAILABLE"
)
_ERROR_RESPONSE = re.compile(r"HttpResponse(BadRequest|Forbidden|NotFound|Gone|ServerError)")
_HEADER_NAME = re.compile(
    r"(X|Content|Cache|Accept|Access|Retry|Reply|Last|If|WWW|User|Set|Message|In)(-[A-Z]\w*)+"
    r"|Authorization|ETag|Location|Vary"
)
_HEADER_METHODS = word_set("add_header set_header get_header getheader has_header send_header")
_KEYED_METHODS = word_set(
    "get getlist get_all get_list getall add set setdefault append pop remove"
)
_MAILS = ("django.core.mail.", "flask_mail")
_KEYED_BY_HEADER = (
    *("email.", "django.http.HttpResponse", "django.http.JsonResponse", "django.http.response."),
    *("django.http.FileResponse", "django.http.StreamingHttpResponse"),
    *("django.shortcuts.render", "django.shortcuts.redirect", "rest_framework.response."),
)


def use_in_framework(program: Program, call: ast.Call, argument: ast.AST) -> Use | None:
    origin = program.origin(call.func) or ""
    tables = (table for pattern, table in _FUNCTIONS.items() if re.fullmatch(pattern, origin))
    parameters = next(tables, _METHODS.get(last_name(call), {}) if receiver_of(call) else {})
    position = position_of(argument, call)
    return parameters.get((keyword_of(argument) or "") if position is None else position)


def _names_error_status(node: ast.AST | None) -> bool:
    code = literal(node)
    return (
        400 <= code < 600 if type(code) is int else bool(_ERROR_STATUS.fullmatch(last_name(node)))
    )


def _is_error_status(program: Program, node: ast.AST | None) -> bool:
    """Written out, kept by a caught error, or a parameter for which callers give such a status."""
    if isinstance(node, ast.Attribute) and is_caught_error(node.value):
        return not {"status", "code"}.isdisjoint(words(node.attr))
    given = arguments_for(program, node) if isinstance(node, ast.Name) else []
    known: list[ast.AST | None] = [
        each for each in given if _names_error_status(each) or literal(each) is not NOT_LITERAL
    ]
    return all(map(_names_error_status, known or [node]))


def is_caught_error(node: ast.AST) -> bool:
    """The name that `except` binds, or the last parameter of a function that handles errors."""
    function = function_of(node)
    decorators = [
        word for each in getattr(function, "decorator_list", []) for word in words(last_name(each))
    ]
    names = [up.name for up in ancestors(node) if isinstance(up, ast.ExceptHandler)]
    if function and {"errorhandler", "handler"}.intersection(decorators):
        names += [each.arg for each in function.args.args[-1:]]
    return isinstance(node, ast.Name) and node.id in names


def is_error_body(program: Program, node: ast.AST) -> bool:
    """The body of a response with a status of 400 or more, as an argument or in Flask's tuple."""
    above, call = parent(node), call_of(node)
    if isinstance(above, ast.Tuple) and isinstance(parent(above), ast.Return):
        return above.elts[0] is node and any(_is_error_status(program, s) for s in above.elts[1:2])
    if call is None or "response" not in words(last_name(call)):
        return False
    is_body = node in call.args[:1] or keyword_of(node) in ("content", "data", "text", "response")
    statuses = [*call.args[1:2], keyword_value(call, "status"), keyword_value(call, "status_code")]
    is_error = _ERROR_RESPONSE.fullmatch(last_name(call)) or any(
        _is_error_status(program, status) for status in statuses
    )
    return is_body and bool(is_error)


def is_eager_load(program: Program, argument: ast.AST) -> bool:
    """An argument that names what an ORM fetches now, and would otherwise fetch on first use."""
    call = call_of(argument)
    if call is None or program.functions.get(last_name(call)):
        return False
    if last_name(call) == "options":
        return any(last_name(node) in _LOADER_OPTIONS for node in ast.walk(argument))
    return last_name(call) in _EAGER_LOADS and receiver_of(call) is not None


def is_column_value(argument: ast.AST) -> bool:
    """A keyword argument of a query, for which None is NULL."""
    return keyword_of(argument) is not None and last_name(call_of(argument)) in _QUERIES


def is_mail_subject(program: Program, target: ast.expr) -> bool:
    if isinstance(target, ast.Attribute):
        return target.attr == "subject" and program.comes_from(target.value, _MAILS)
    return isinstance(target, ast.Subscript) and literal(target.slice) == "Subject"


def _is_given_as_headers(node: ast.AST) -> bool:
    above, call = parent(node), call_of(node)
    if isinstance(above, ast.Tuple) and isinstance(parent(above), ast.Return):
        # Flask's body, status and headers.
        return above.elts[2:] == [node] and literal(above.elts[1]) in range(100, 600)
    return "headers" in words(label_of(node) or last_name(receiver_of(call) if call else None))


def _holds_headers(program: Program, node: ast.AST) -> bool:
    """By its name, by what made it, or by where it or its variable is passed."""
    function = function_of(node)
    variables = [each.id for each in [node, *targets_of(node)] if isinstance(each, ast.Name)]
    reads = [read for name in variables for read in reads_in(function, name)] if function else []
    return (
        "headers" in words(last_name(node))
        or program.comes_from(node, _KEYED_BY_HEADER)
        or any(map(_is_given_as_headers, [node, *reads]))
    )


def is_header_name(program: Program, node: ast.AST) -> bool:
    """A key of something that holds headers, or one spelt like a common header."""
    above, call = parent(node), call_of(node)
    if isinstance(above, ast.Subscript) and above.slice is node:
        holder = above.value
    elif isinstance(above, ast.Dict) and node in above.keys:
        holder = above
    elif isinstance(above, ast.Compare) and isinstance(above.ops[0], ast.In | ast.NotIn):
        holder = above.comparators[0]
    elif call and node in call.args[:1] and (receiver := receiver_of(call)):
        if last_name(call) in _HEADER_METHODS:
            return True
        if last_name(call) not in _KEYED_METHODS:
            return False
        holder = receiver
    else:
        return False
    return _holds_headers(program, holder) or bool(_HEADER_NAME.fullmatch(str(literal(node))))
