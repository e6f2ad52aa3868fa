"""Turns a fixture's body into a draft, so that the data which it builds can be varied."""

import ast
from collections.abc import Iterator

from ...syntax.nodes import Function, is_fixture
from .draft import Draft, steps_of
from .suite import Origin, Suite, SuiteFile


def _definition(suite: Suite, origin: Origin, name: str) -> tuple[SuiteFile, Function] | None:
    for file in (origin.file, *suite.conftests(origin.file)):
        for node in file.module.tree.body:
            if isinstance(node, Function) and node.name == name:
                return (file, node) if is_fixture(node) else None
    return None


def _set_up(fixture: Function) -> list[ast.stmt]:
    """Its statements up to the value that it gives, which is assigned to the fixture's name."""
    for index, node in enumerate(fixture.body):
        given = node.value if isinstance(node, ast.Expr) else node
        if isinstance(given, ast.Return | ast.Yield):
            is_made_here = isinstance(given.value, ast.Call | ast.Await)
            made = f"{fixture.name} = {ast.unparse(given.value)}" if given.value else ""
            return [*fixture.body[:index], *ast.parse(made * is_made_here).body]
        if any(isinstance(each, ast.Return | ast.Yield) for each in ast.walk(node)):
            return []
    return fixture.body


def inlined_fixtures(suite: Suite, origin: Origin) -> Iterator[Draft]:
    """A draft for each plain fixture that a test uses, directly or through another."""
    names = [name for name in origin.whole.parameters if name != "self"]
    for name in names:
        if (found := _definition(suite, origin, name)) is None:
            continue
        file, fixture = found
        parameters = [each.arg for each in fixture.args.args]
        names += [each for each in parameters if each not in names]
        known, steps = set(parameters), []
        for step in steps_of(_set_up(fixture)):
            if (moved := suite.borrowed(step, file, origin, known, set())) is None:
                break
            known |= step.binds
            steps.append(moved[0])
        else:
            if steps and "request" not in parameters:
                own = ["self"] * ("self" in origin.whole.parameters)
                yield Draft(origin.id, (*own, *parameters), tuple(steps), ("",))
