"""Calls swapped for their near misses, and calls that wrap a value dropped."""

import ast
from collections.abc import Iterator

from .code import Code, Edit, name_of


def _both_ways(*pairs: tuple[str, str]) -> dict[str, str]:
    return dict([*pairs, *((b, a) for a, b in pairs)])


_FUNCTIONS = {**_both_ways(("min", "max"), ("any", "all")), "round": "int"}
_METHODS = {
    **_both_ways(("startswith", "endswith"), ("floor", "ceil"), ("asc", "desc")),
    **_both_ways(("issubset", "issuperset"), ("union", "intersection")),
    "fullmatch": "match",
    "match": "search",
    "search": "match",
    "commit": "flush",
    "strip": "rstrip",
}
# What these return is not a version of their argument.
_NOT_WRAPPERS = {
    *("len", "type", "range", "iter", "next", "enumerate", "zip", "sum", "any", "all", "min"),
    *("max", "open", "id", "hash", "ord", "chr", "callable", "vars", "dir", "repr", "super"),
    *("print", "input", "select", "eval", "_", "gettext", "gettext_lazy"),
}
_QUESTIONS = ("is", "has", "get", "find", "load", "read", "make", "create", "build", "parse")
_WRAPPERS = {
    *("copy", "deepcopy", "sorted", "round", "escape", "quote", "quote_plus", "unquote"),
    *("abspath", "realpath", "normpath", "expanduser", "basename", "floor", "ceil"),
}
# Methods that return a version of their receiver.
_LINKS = {
    *("strip", "lstrip", "rstrip", "lower", "upper", "casefold", "title", "capitalize"),
    *("replace", "removeprefix", "removesuffix", "translate", "expandtabs", "zfill", "copy"),
    *("quantize", "normalize", "astimezone", "resolve", "absolute", "expanduser"),
    *("filter", "filter_by", "where", "exclude", "order_by", "limit", "offset", "distinct"),
    *("select_for_update", "with_for_update", "dropna", "fillna", "astype", "sort_values"),
}
_MODULES = {"copy", "re", "html", "os", "path", "math", "parse", "shlex", "dataclasses", "shutil"}


def near_miss(code: Code, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Call(func=ast.Name(id=name) as function) if name in _FUNCTIONS:
            if name != "round" or len(node.args + node.keywords) == 1:
                yield code.replace(function, _FUNCTIONS[name])
        case ast.Call(func=ast.Attribute(value=ast.Name(id="copy"), attr="copy") as function):
            yield code.replace(function, "copy.deepcopy")
        case ast.Call(func=ast.Attribute(attr=name) as function) if name in _METHODS:
            end = code.span(function)[1]
            yield Edit(end - len(name), end, _METHODS[name])


def _wrapped(call: ast.Call) -> list[ast.expr]:
    """The arguments that could stand in the call's place."""
    name, values = name_of(call), call.args
    if any(isinstance(value, ast.Starred | ast.GeneratorExp) for value in values):
        return []
    if isinstance(call.func, ast.Name):
        if name in ("min", "max"):
            return values if len(values) > 1 else []
        is_function = name.islower() and not name.lstrip("_").startswith(_QUESTIONS)
        if is_function and name not in _NOT_WRAPPERS and len(values + call.keywords) == 1:
            return values
    is_plain = not isinstance(call.func, ast.Attribute) or name_of(call.func.value) in _MODULES
    return values[:1] if is_plain and name in _WRAPPERS else []


def wrapper(code: Code, node: ast.AST) -> Iterator[Edit]:
    above = code.parent(node)
    if not isinstance(node, ast.Call) or isinstance(above, ast.Expr | ast.Await | ast.Raise):
        return
    if isinstance(above, ast.withitem) or node in getattr(above, "decorator_list", []):
        return
    for value in _wrapped(node):
        if not isinstance(value, ast.Constant):
            yield code.replace(node, code.atom(value))
    match node.func:
        case ast.Attribute(value=receiver, attr=name) if name in _LINKS:
            if name_of(receiver) not in _MODULES or name in ("strip", "lower"):
                dot = code.bare.rindex(".", 0, code.span(node.func)[1])
                yield Edit(dot, code.span(node)[1], "")
