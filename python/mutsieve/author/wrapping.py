"""Completes a model's tests. Small models send a body with no `def`, or a method with no class."""

import ast
from copy import deepcopy
from typing import cast

from ..syntax.nodes import Function
from ..testfile import Module, syntax_problem
from .imports import Subject

_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def _wrapped(header: str, body: list[ast.stmt]) -> ast.stmt:
    node = cast(Function | ast.ClassDef, ast.parse(f"{header}: pass").body[0])
    node.body = body
    return node


def _with_def(body: list[ast.stmt], subject: Subject) -> list[ast.stmt]:
    steps = [each for each in body if not isinstance(each, _DEFINITIONS)]
    if not any(isinstance(each, ast.Assert | ast.With) for each in steps):
        return body
    names = (node.id for each in steps for node in ast.walk(each) if isinstance(node, ast.Name))
    name = next((each for each in names if each in subject.defined), "case").lower().strip("_")
    test = _wrapped(f"def test_{name}(self)", steps)
    return [*(each for each in body if each not in steps), test]


def _placed(node: ast.stmt, framework: str, subject: Subject) -> ast.stmt:
    """A test with a `self` gets a class, or loses the `self` if it needs none."""
    if not isinstance(node, Function) or not node.name.startswith("test"):
        return node
    if [each.arg for each in node.args.args[:1]] != ["self"]:
        return node
    uses_self = any(isinstance(each, ast.Name) and each.id == "self" for each in ast.walk(node))
    if not uses_self and framework == "pytest":
        del node.args.args[0]
        return node
    name = "".join(filter(str.isalnum, subject.name.rpartition(".")[2].title()))
    base = "TestCase" if isinstance(node, ast.FunctionDef) else "IsolatedAsyncioTestCase"
    return _wrapped(f"class Test{name}(unittest.{base})", [node])


def with_whole_tests(module: Module, framework: str, subject: Subject) -> Module:
    """The same module, with its comments, if it lacks nothing."""
    body = deepcopy(module.tree.body)
    if not module.tests:
        body = _with_def(body, subject)
    tree = ast.Module([_placed(each, framework, subject) for each in body], [])
    if ast.dump(tree) == ast.dump(module.tree) or syntax_problem(source := ast.unparse(tree)):
        return module
    return Module(source)
