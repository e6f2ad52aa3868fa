"""Calls swapped for their near misses, and calls that wrap a value dropped."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from ..syntax.module import Edit, ParsedModule
from ..syntax.nodes import Function, name_of
from .patterns import is_anchored
from .places import is_declared
from .statements import is_deletable


def _both_ways(*pairs: tuple[str, str]) -> dict[str, str]:
    return dict([*pairs, *((b, a) for a, b in pairs)])


_FUNCTIONS = {**_both_ways(("min", "max"), ("any", "all")), "round": "int"}
_METHODS = {
    **_both_ways(("startswith", "endswith"), ("floor", "ceil")),
    **_both_ways(("issubset", "issuperset"), ("union", "intersection")),
    "fullmatch": "match",
    "match": "search",
    "search": "match",
    "asc": "desc",
    "discard": "remove",
}
# Functions whose result is not a version of their argument.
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
# Names of functions that return a version of their first argument.
_NORMALISES = re.compile(
    r"_*(normali[sz]e|saniti[sz]e|canonicali[sz]e|clean|coerce|ensure|force|clamp|trim"
    r"|strip|truncate|(un)?escape|(un)?quote|copy|clone)(_\w+)?"
)
# Names of objects whose `get` is a request or a query.
_NOT_MAPPINGS = re.compile(r"(\w+_)?(client|requests|httpx|session|objects|api|app|cache|self)")
_NUMBERS = {"int", "float", "Decimal", "Fraction"}
_ERROR = re.compile(r"e|ex|exc|err|error|exception")
_OWN = {"self", "cls", "util", "utils", "helpers"}
_MODULES = {"copy", "re", "html", "os", "path", "math", "parse", "shlex", "dataclasses", "shutil"}


def _dot_of(code: ParsedModule, method: ast.expr) -> int:
    return code.bare.rindex(".", 0, code.span(method)[1])


def _is_optional_lookup(code: ParsedModule, call: ast.Call) -> bool:
    """`a.get(key)`, which gives None where `a[key]` raises."""
    match call:
        case ast.Call(ast.Attribute(owner, "get"), [key] | [key, ast.Constant(None)], []):
            is_used = not isinstance(code.parent(call), ast.Expr | ast.Await)
            is_mapping = not _NOT_MAPPINGS.fullmatch(name_of(owner).lstrip("_"))
            is_key = not isinstance(key, ast.Starred | ast.GeneratorExp)
            return is_used and is_mapping and is_key and not is_declared(code, call)
    return False


def _is_own_class(node: ast.expr) -> bool:
    match node:
        case ast.Attribute(ast.Name("self"), "__class__"):
            return True
        case ast.Call(ast.Name("type"), [ast.Name("self")]):
            return True
    return False


def near_miss(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Call(func=function) if _is_own_class(function):
            # A subclass gets an instance of its base.
            owner = code.parent(code.scope(node))
            if isinstance(owner, ast.ClassDef) and code.parent(owner) is code.tree:
                yield code.replace(function, owner.name)
        case ast.Call(func=function, args=[key, *_]) if _is_optional_lookup(code, node):
            yield Edit(_dot_of(code, function), code.span(node)[1], f"[{code.source(key)}]")
        case ast.Call(func=ast.Name(id=name) as function) if name in _FUNCTIONS:
            if name != "round" or len(node.args + node.keywords) == 1:
                yield code.replace(function, _FUNCTIONS[name])
        case ast.Call(func=ast.Attribute(value=ast.Name(id="copy"), attr="copy") as function):
            yield code.replace(function, "copy.deepcopy")
        case ast.Call(func=ast.Attribute(attr=name) as function) if name in _METHODS:
            if name in ("match", "search") and is_anchored(code, node):
                return
            end = code.span(function)[1]
            yield Edit(end - len(name), end, _METHODS[name])


@lru_cache(maxsize=1)
def _converters(code: ParsedModule) -> set[str]:
    """The module's functions whose result, by its annotation, their argument cannot pass for."""
    names = set()
    for node in code.tree.body:
        if isinstance(node, Function) and node.returns and node.args.args:
            sides = node.args.args[0].annotation or node.returns, node.returns
            taken, made = (set(re.findall(r"\w+", code.source(each))) for each in sides)
            is_numeric = taken & _NUMBERS and made & _NUMBERS
            if not (is_numeric or taken & made or (taken | made) & {"Any", "object"}):
                names.add(node.name)
    return names


def _wrapped(code: ParsedModule, call: ast.Call) -> list[ast.expr]:
    """The arguments that could stand in the call's place."""
    name, values = name_of(call), call.args
    if any(isinstance(value, ast.Starred | ast.GeneratorExp) for value in values):
        return []
    if isinstance(call.func, ast.Name):
        if name in ("min", "max"):
            # Of a value and its limit, only the limit is dropped.
            return [v for v in values if not name_of(v).isupper()] if len(values) > 1 else []
        if name in _converters(code):
            return []
        if name == "str" and any(_ERROR.fullmatch(name_of(value)) for value in values):
            return []  # `str(error)` only makes a message.
        is_function = name.islower() and not name.lstrip("_").startswith(_QUESTIONS)
        if is_function and name not in _NOT_WRAPPERS and len(values + call.keywords) == 1:
            # A declaration without its call only breaks the import.
            return values if name in _WRAPPERS or not is_declared(code, call) else []
    is_plain = not isinstance(call.func, ast.Attribute) or name_of(call.func.value) in _MODULES
    is_own = isinstance(call.func, ast.Attribute) and name_of(call.func.value) in _OWN
    has_one_value = all(isinstance(value, ast.Constant) for value in values[1:])
    normalises = (is_plain or is_own) and has_one_value and _NORMALISES.fullmatch(name)
    return values[:1] if normalises or (is_plain and name in _WRAPPERS) else []


def wrapper(code: ParsedModule, node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Subscript(copied, ast.Slice(None, None, None), ast.Load()):
            yield code.replace(node, code.atom(copied))
    above = code.parent(node)
    if not isinstance(node, ast.Call) or isinstance(above, ast.Expr | ast.Await | ast.Raise):
        return
    if isinstance(above, ast.withitem) or node in getattr(above, "decorator_list", []):
        return
    if any(isinstance(each, ast.Raise) for each in code.ancestors(node)):
        return
    # `a = a` would repeat the deletion of `a = int(a)`.
    is_deleted = isinstance(above, ast.Assign) and is_deletable(code, above)
    target = code.source(above.targets[0]) if is_deleted else None
    for value in _wrapped(code, node):
        if not isinstance(value, ast.Constant) and code.source(value) != target:
            yield code.replace(node, code.atom(value))
    match node.func:
        case ast.Attribute(receiver, name) if name in _LINKS and code.source(receiver) != target:
            if name_of(receiver) not in _MODULES or name in ("strip", "lower"):
                yield Edit(_dot_of(code, node.func), code.span(node)[1], "")
