"""Takes single turns out of a test's loop over a table of cases."""

import ast
from collections.abc import Iterator, Sequence

from ...calls.script import parse, substituted
from .draft import Step, steps_of

_MOST_TURNS = 6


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
