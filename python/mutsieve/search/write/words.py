"""Words for what a step does and for how a program differs, from which tests are named."""

import ast
import re

from ..code import parse, scalar, snake
from ..values.source import without_approx

_LONGEST_SLUG = 24
_MARKS = {"\n": "newline", "\t": "tab", "..": "two_dots", "%": "percent_sign", "  ": "spaces"}
_OPERATIONS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}


def is_inequality(code: str) -> bool:
    match parse(code):
        case ast.Expr(ast.Compare(ops=[ast.NotEq()])):
            return True
    return False


def action_in(code: str) -> str:
    """What a statement does, in a word or two: `cancel`, or `post_pay` for a request."""
    node = parse(code)
    value = getattr(node, "value", None)
    value = value.value if isinstance(value, ast.Await) else value
    if is_inequality(code) and isinstance(left := getattr(value, "left", None), ast.Call):
        value = left
    while (
        isinstance(value, ast.Call)
        and ast.unparse(value.func) in ("list", "asyncio.run")
        and value.args
    ):
        value = value.args[0]
    if isinstance(value, ast.BinOp):
        return _OPERATIONS.get(type(value.op), "")
    if not isinstance(value, ast.Call):
        return snake(getattr(value, "attr", ""))
    called = value.func
    while isinstance(called, ast.Call | ast.Subscript):
        called = called.func if isinstance(called, ast.Call) else called.value
    name = snake(getattr(called, "attr", getattr(called, "id", "")))
    first = value.args[0] if value.args else None
    if name in ("get", "post", "put", "patch", "delete", "open") and first:
        texts = [
            n.value
            for n in ast.walk(first)
            if isinstance(n, ast.Constant) and isinstance(n.value, str)
        ]
        words = re.findall(r"[a-zA-Z][\w-]*", " ".join(texts).partition("?")[0])
        return snake("_".join(dict.fromkeys([name, *words[-2:]])))
    if name == "invoke" and first:
        return snake(ast.unparse(first).rpartition(".")[2])
    if name == "create" and ".objects." in code:
        return snake(f"create {ast.unparse(value.func).partition('.')[0]}")
    return name


def value_in_words(source: str) -> str:
    """A short value for a name, such as `paid` for `Status.PAID`. Empty for any other."""
    source = re.sub(r"^[\w.]*Decimal\((.*)\)$", r"\1", without_approx(source))
    if source in ("[]", "{}", "()", "set()", "''"):
        return "empty"
    if re.fullmatch(r"'?-?\d{1,5}(\.\d{1,2})?'?", source):
        return snake(re.sub(r"\.0+\b", "", source).replace("-", "minus "))
    is_word = re.fullmatch(r"[A-Za-z_.]{1,40}|'[A-Za-z][A-Za-z_ ]{0,19}'", source)
    return snake(source.rpartition(".")[2]) if is_word else ""


def _argument_in_words(node: ast.expr) -> str:
    text = scalar(node)
    if isinstance(node, ast.Lambda):
        return "plain_function"
    if isinstance(text, str) and not text.isascii():
        return "non_ascii_text"
    if isinstance(text, str) and (marks := [name for mark, name in _MARKS.items() if mark in text]):
        return marks[0]
    return "" if isinstance(node, ast.Name) else value_in_words(ast.unparse(node))


def arguments_in(code: str) -> str:
    """The plain arguments of a statement's call, such as `with_10`. Empty if they are long."""
    call = getattr(parse(code), "value", None)
    if not isinstance(call, ast.Call):
        return ""
    given = [("", each) for each in call.args if scalar(each) is not None or len(call.args) == 1]
    given += [(each.arg or "", each.value) for each in call.keywords]
    slug = snake(
        "_".join(f"{name}_{word}" for name, each in given if (word := _argument_in_words(each)))
    )
    return f"with_{slug}" if 0 < len(slug) <= _LONGEST_SLUG else ""
