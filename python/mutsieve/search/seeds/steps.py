"""Turns the statements of a test into steps."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..code import parse, substituted
from ..program import Step

#: Builtins that only look at a result. `list` is not one, as it runs a generator.
_LOOKS = {"len", "isinstance", "type", "abs", "round", "bool", "any", "all", "hasattr", "float"}
_EXPECTS_ERROR = re.compile(r"(^|\.)(raises|assertRaises\w*|assert_raises\w*)$")
_EXPECTS_OTHER = re.compile(r"(^|\.)(warns|deprecated_call|assert[A-Z_]\w*|subTest)$")
_ASSERTION = re.compile(r"(^|\.)(assert_?[A-Za-z]\w*|assert_|fail)$")
_MOCK_ASSERTION = re.compile(r"\.assert_(called|awaited|not|any|has)")
_MOST_TURNS = 6


def _action_in(node: ast.expr) -> ast.expr | None:
    """The call that an assertion looks at: `get(1)` in `len(get(1).json()["a"])`."""
    match node:
        case ast.Await():
            return node
        case ast.Attribute(value=inner) | ast.Subscript(value=inner):
            return _action_in(inner)
        case ast.Call(func=ast.Name(id=name), args=[inner, *_]) if name in _LOOKS:
            return _action_in(inner)
        case ast.Call(func=ast.Attribute(value=ast.Call() as inner, attr="json" | "get_json")):
            return inner
        case ast.Call():
            return node
    return None


def _checked(node: ast.expr) -> Iterator[ast.expr]:
    """The parts of an asserted expression that may run the project's code."""
    match node:
        case ast.BoolOp(values=parts):
            for part in parts:
                yield from _checked(part)
        case ast.UnaryOp(op=ast.Not(), operand=part):
            yield from _checked(part)
        case ast.Compare(left=left, comparators=others):
            for part in (left, *others):
                yield from _checked(part)
        case ast.Call(func=ast.Attribute(attr="allclose" | "isclose" | "array_equal"), args=parts):
            for part in parts[:2]:
                yield from _checked(part)
        case ast.Call() | ast.Await() | ast.Attribute() | ast.Subscript() | ast.BinOp():
            yield _action_in(node) or node


def _callee(node: ast.AST) -> str:
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def _from_assertion(node: ast.stmt) -> list[tuple[ast.expr, str]] | None:
    """What an assertion runs, each with its role. None for any other statement."""
    if isinstance(node, ast.Assert):
        return [(each, "checked") for each in _checked(node.test)]
    if not isinstance(node, ast.Expr) or not isinstance(call := node.value, ast.Call):
        return None
    if _EXPECTS_ERROR.search(_callee(call)):
        is_plain = len(call.args) > 1 and not isinstance(call.args[1], ast.Constant)
        return [(ast.Call(call.args[1], call.args[2:], call.keywords), "raises")] * is_plain
    if _MOCK_ASSERTION.search(_callee(call)):
        return []
    if _ASSERTION.search(_callee(call)):
        return [(each, "checked") for part in call.args[:2] for each in _checked(part)]
    return None


def is_assertion(node: ast.stmt) -> bool:
    return _from_assertion(node) is not None


def _makes_call(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Call | ast.Await) for each in ast.walk(node))


class _WithoutAssertions(ast.NodeTransformer):
    """For the body of a loop or a condition, which stays one step."""

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            return node
        parts = _from_assertion(node) if isinstance(node, ast.stmt) else None
        if parts is None:
            return self.generic_visit(node)
        calls = (each for each, role in parts if role == "checked" and _makes_call(each))
        return list(map(ast.Expr, calls)) or [ast.Pass()]

    def generic_visit(self, node: ast.AST) -> ast.AST:
        node = super().generic_visit(node)
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [each for each in body if not isinstance(each, ast.Pass)] or body[:1]
        return node


def steps_of(body: list[ast.stmt], contexts: tuple[str, ...] = ()) -> list[Step]:
    """The statements of a test, with each assertion reduced to the calls that it makes."""
    steps: list[Step] = []
    for node in body:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        if (parts := _from_assertion(node)) is not None:
            steps += [
                Step(ast.unparse(each), contexts, role, nodes=(node, each)) for each, role in parts
            ]
        elif isinstance(node, ast.With | ast.AsyncWith):
            steps += _steps_in_block(node, contexts)
        else:
            plain = _WithoutAssertions().visit(parse(ast.unparse(node)))
            assert isinstance(plain, ast.AST)
            steps.append(Step(ast.unparse(plain), contexts, nodes=(node,)))
    return steps


def _steps_in_block(node: ast.With | ast.AsyncWith, contexts: tuple[str, ...]) -> list[Step]:
    callees = [_callee(item.context_expr) for item in node.items]
    kept = [
        ast.unparse(item)
        for item, callee in zip(node.items, callees, strict=True)
        if not (_EXPECTS_ERROR.search(callee) or _EXPECTS_OTHER.search(callee))
    ]
    header = f"{'async ' * isinstance(node, ast.AsyncWith)}with {', '.join(kept)}:"
    steps = steps_of(node.body, (*contexts, header) if kept else contexts)
    if steps and any(map(_EXPECTS_ERROR.search, callees)):
        steps[-1] = replace(steps[-1], role="raises", nodes=(node,))
    return steps


def _table(node: ast.expr, earlier: Sequence[Step]) -> list[ast.expr]:
    """The items of a list that is written out, in the loop or in a variable before it."""
    for statement in (parse(step.code) for step in reversed(earlier)):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) if name == getattr(node, "id", ""):
                node = statement.value
    return node.elts if isinstance(node, ast.List | ast.Tuple) else []


def _assigned(target: ast.expr, item: ast.expr) -> dict[str, str]:
    names, values = getattr(target, "elts", [target]), getattr(item, "elts", [])
    values = [item] if names == [target] else values
    if len(names) != len(values) or not all(isinstance(each, ast.Name) for each in names):
        return {}
    return dict(zip(map(ast.unparse, names), map(ast.unparse, values), strict=True))


def turns(step: Step, earlier: Sequence[Step]) -> Iterator[list[Step]]:
    """For each item of a loop, its body with that item written in."""
    loop = parse(step.code)
    if not isinstance(loop, ast.For):
        return
    body = steps_of(loop.body, step.contexts)
    bound = {name for each in body for name in each.binds}
    for item in _table(loop.iter, earlier)[:_MOST_TURNS]:
        values = _assigned(loop.target, item)
        if body and values and bound.isdisjoint(values):
            yield [Step(substituted(each.code, values), each.contexts) for each in body]
