"""Small questions about syntax trees."""

import ast
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from ..syntax.nodes import Function, name_of

Loop = ast.For | ast.AsyncFor | ast.While
ORDERINGS = ast.Lt | ast.LtE | ast.Gt | ast.GtE

NOT_LITERAL: Any = object()

_Node = TypeVar("_Node", bound=ast.AST)
_PARENT = "_parent"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LOOKUPS = (
    *("get", "getlist", "pop", "setdefault", "startswith", "endswith", "replace", "split"),
    *("partition", "find", "index", "compile", "match", "search", "execute"),
)


def link_parents(tree: ast.AST) -> None:
    for node in ast.walk(tree):
        for child in ast.iter_child_nodes(node):
            setattr(child, _PARENT, node)


def parent(node: ast.AST | None) -> ast.AST | None:
    found: ast.AST | None = getattr(node, _PARENT, None)
    return found


def ancestors(node: ast.AST) -> Iterator[ast.AST]:
    """Innermost first."""
    above = parent(node)
    while above is not None:
        yield above
        above = parent(above)


def enclosing(node: ast.AST, kind: type[_Node]) -> _Node | None:
    return next((above for above in ancestors(node) if isinstance(above, kind)), None)


def function_of(node: ast.AST) -> Function | None:
    return next((above for above in ancestors(node) if isinstance(above, Function)), None)


def loop_of(node: ast.AST) -> Loop | None:
    found = next((up for up in ancestors(node) if isinstance(up, Loop | Function)), None)
    return found if isinstance(found, Loop) else None


def call_of(argument: ast.AST) -> ast.Call | None:
    """The call that this is an argument of."""
    above = parent(argument)
    above = parent(above) if isinstance(above, ast.keyword) else above
    return above if isinstance(above, ast.Call) and above.func is not argument else None


def keyword_of(argument: ast.AST) -> str | None:
    above = parent(argument)
    return above.arg if isinstance(above, ast.keyword) else None


def keyword_value(call: ast.Call, name: str) -> ast.expr | None:
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)


def position_of(argument: ast.AST, call: ast.Call) -> int | None:
    """An argument's index. None for a keyword, and from a `*args` on."""
    for index, given in enumerate(call.args):
        if isinstance(given, ast.Starred):
            break
        if given is argument:
            return index
    return None


def targets_of(value: ast.AST) -> list[ast.expr]:
    """What this value is assigned to."""
    above = parent(value)
    if isinstance(above, ast.Assign) and above.value is value:
        return above.targets
    if isinstance(above, ast.AnnAssign | ast.AugAssign | ast.NamedExpr) and above.value is value:
        return [above.target]
    return []


def defaults_of(arguments: ast.arguments) -> dict[str, ast.expr]:
    positional = [*arguments.posonlyargs, *arguments.args]
    pairs = [
        *zip(reversed(positional), reversed(arguments.defaults), strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    return {parameter.arg: default for parameter, default in pairs if default is not None}


def defaulted_parameter(value: ast.AST) -> str | None:
    above = parent(value)
    defaults = defaults_of(above) if isinstance(above, ast.arguments) else {}
    return next((name for name, default in defaults.items() if default is value), None)


def label_of(value: ast.AST) -> str:
    """The name that a value is given: as a keyword, a default, a variable or a dictionary entry."""
    above = parent(value)
    if isinstance(above, ast.Dict) and value in above.values:
        key = literal(above.keys[above.values.index(value)])
        return key if isinstance(key, str) else ""
    target = next(iter(targets_of(value)), None)
    return keyword_of(value) or defaulted_parameter(value) or name_of(target)


def receiver_of(call: ast.Call) -> ast.expr | None:
    return call.func.value if isinstance(call.func, ast.Attribute) else None


def is_looked_up(node: ast.AST) -> bool:
    """Whether a value is a key, or is compared with or searched for in another."""
    above, call = parent(node), call_of(node)
    if isinstance(above, ast.List | ast.Tuple | ast.Set):
        return isinstance(parent(above), ast.Compare)
    if call:
        return name_of(call) in _LOOKUPS and node in call.args[:1]
    is_index = isinstance(above, ast.Subscript) and above.slice is node
    is_key = isinstance(above, ast.Dict) and node in above.keys
    return is_index or is_key or isinstance(above, ast.Compare | ast.MatchValue)


def is_tested(node: ast.AST) -> bool:
    """Whether only a value's truth is asked, or whether it is None."""
    above = parent(node)
    if isinstance(above, ast.Compare):
        return isinstance(above.ops[0], ast.Is | ast.IsNot)
    if isinstance(above, ast.BoolOp):
        return is_tested(above)
    is_negated = isinstance(above, ast.UnaryOp) and isinstance(above.op, ast.Not)
    return is_negated or node is getattr(above, "test", None)


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def is_public(function: Function) -> bool:
    owner = parent(function)
    is_hidden_class = isinstance(owner, ast.ClassDef) and is_private(owner.name)
    return not (is_private(function.name) or is_hidden_class or function_of(function))


def literal(node: ast.AST | None) -> Any:
    if not isinstance(node, ast.expr):
        return NOT_LITERAL
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return NOT_LITERAL
