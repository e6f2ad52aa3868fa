"""Tells a test that checks something from one that cannot fail, by reading it."""

import ast
import builtins
from collections.abc import Iterator

from ..outline import Function

_EXPECTING = ("raises", "warns", "deprecated_call")
_SKIPPING = {"skip", "skipif", "skipIf", "skipUnless", "skipTest", "xfail", "expectedFailure"}
_ANY_ERROR = {"Exception", "BaseException"}
#: Names whose value never depends on the code under test.
_INDEPENDENT = {*dir(builtins), "pytest", "approx", "unittest"} - {"open"}


def _last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def _names(*nodes: ast.AST) -> set[str]:
    walked = (child for node in nodes for child in ast.walk(node))
    return {child.id for child in walked if isinstance(child, ast.Name)}


def _is_always_true(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp):
        verdicts = [_is_always_true(value) for value in test.values]
        return any(verdicts) if isinstance(test.op, ast.Or) else all(verdicts)
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq):
        return ast.dump(test.left) == ast.dump(test.comparators[0])
    if isinstance(test, ast.Call) and _last_name(test.func) == "isinstance":
        return _last_name(test.args[-1]) == "object" if test.args else False
    return isinstance(test, ast.Tuple) or (isinstance(test, ast.Constant) and bool(test.value))


def _swallows_failure(node: ast.Try) -> bool:
    return any(
        (handler.type is None or _names(handler.type) & {"AssertionError", *_ANY_ERROR})
        and not any(isinstance(child, ast.Raise) for child in ast.walk(handler))
        for handler in node.handlers
    )


def _checked_by_call(call: ast.Call, block: list[ast.stmt]) -> list[ast.AST]:
    name = _last_name(call.func)
    if name not in _EXPECTING and not name.startswith("assert"):
        return []
    if len(call.args) == 2 and ast.dump(call.args[0]) == ast.dump(call.args[1]):
        return []
    if call.args and _last_name(call.args[0]) in _ANY_ERROR:
        has_pattern = "Regex" in name or any(each.arg == "match" for each in call.keywords)
        if not has_pattern:
            return []  # A mistake in the test itself would satisfy it.
    if name == "assertTrue" and call.args and _is_always_true(call.args[0]):
        return []
    is_on_mock = isinstance(call.func, ast.Attribute) and name.startswith("assert_")
    return [*call.args, *call.keywords, *block, *([call.func] if is_on_mock else [])]


def _checked(node: ast.AST) -> Iterator[ast.AST]:
    """Whatever the assertions under `node` look at."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Assert) and not _is_always_true(node.test):
        yield node.test
    elif isinstance(node, ast.Call):
        yield from _checked_by_call(node, [])
    elif isinstance(node, ast.With | ast.AsyncWith):
        for item in node.items:
            if isinstance(item.context_expr, ast.Call):
                yield from _checked_by_call(item.context_expr, node.body)
    elif isinstance(node, ast.Try) and _swallows_failure(node):
        children = [*node.handlers, *node.orelse, *node.finalbody]
    for child in children:
        yield from _checked(child)


def _links(function: Function) -> Iterator[set[str]]:
    """Groups of names through which one value can reach another."""
    for node in ast.walk(function):
        if isinstance(node, Function | ast.ClassDef):
            yield from [{node.name, *_names(node)}] if node is not function else []
        elif isinstance(node, ast.For | ast.AsyncFor):
            yield _names(node.target, node.iter)
        elif isinstance(node, ast.withitem | ast.Assign | ast.AugAssign | ast.AnnAssign):
            yield _names(node)
        elif isinstance(node, ast.ExceptHandler) and node.name:
            yield {node.name, "<raised>"}
        elif isinstance(node, ast.Expr) and not any(_checked(node)):
            yield _names(node)


def _asserts_on_code(function: Function, shadowed: set[str]) -> bool:
    """Whether an assertion looks at more than values that the test itself computed."""
    walked = list(ast.walk(function))
    local = {n.id for n in walked if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    independent = _INDEPENDENT - shadowed - local
    links = [link - independent for link in _links(function)]
    while reached := {name for link in links if link - local for name in link & local}:
        local -= reached
    return bool(_names(*_checked(function)) - local - independent)


def weakness(test: Function, module: ast.Module) -> str | None:
    """Why this test, in a module of its own, would prove nothing."""
    walked = list(ast.walk(module))
    if any(
        isinstance(node, ast.Attribute)
        and node.attr in _SKIPPING
        and _names(node) & {"pytest", "mark", "unittest", "self"}
        for node in walked
    ):
        return "It is marked to be skipped, or as expected to fail."
    shadowed = {node.asname or node.name for node in walked if isinstance(node, ast.alias)}
    shadowed -= {"pytest", "approx", "unittest"}
    called = {_last_name(node.func) for node in ast.walk(test) if isinstance(node, ast.Call)}
    helpers = [node for node in walked if isinstance(node, Function) and node.name in called]
    if any(_asserts_on_code(function, shadowed) for function in [test, *helpers]):
        return None
    return "It asserts nothing about the code under test, so no wrong result would fail it."
