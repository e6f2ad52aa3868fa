"""Splits a model's code into tests that stand alone, and says which are not worth running."""

import ast
from collections.abc import Sequence

from ..channel import Channel, Message
from ..testfile import Module, syntax_problem, tidied
from .imports import Subject, mend_imports
from .wrapping import with_whole_tests

_SKIPPING = {"skip", "skipif", "skipIf", "skipUnless", "skipTest", "xfail", "expectedFailure"}
_ANY_ERROR = ("Exception", "BaseException")


def _node_problem(node: ast.AST) -> str | None:
    match node:
        case ast.Attribute(owner, name) if name in _SKIPPING:
            if ast.unparse(owner) in ("pytest", "pytest.mark", "mark", "unittest", "self"):
                return "It is marked to be skipped, or as expected to fail."
        case ast.Call(callee, [ast.Name(error), *_], keywords) if error in _ANY_ERROR:
            has_pattern = any(each.arg == "match" for each in keywords)
            if ast.unparse(callee).endswith(("raises", "assertRaises")) and not has_pattern:
                return "It expects any exception, so a mistake in the test itself would satisfy it."
    return None


def _problem(source: str, framework: str) -> str | None:
    """What is wrong with a module that should hold one test, if anything."""
    if problem := syntax_problem(source):
        return problem
    module = Module(source)
    if len(module.tests) != 1:
        return "It shares a line with another statement."
    [test] = module.tests
    if framework == "unittest" and not test.has_bases:
        return "It is not a method of a unittest.TestCase."
    if framework == "unittest" and any(each.package == "pytest" for each in module.imports):
        return "It uses pytest, and these tests must run with unittest alone."
    return next(filter(None, map(_node_problem, ast.walk(module.tree))), None)


def split(
    code: str, framework: str, subject: Subject, support: Sequence[str] = ()
) -> list[Message]:
    """`support` holds imports and definitions that the code may use."""
    source = tidied(code)
    problem = syntax_problem(source)
    if problem or not (module := with_whole_tests(Module(source), framework, subject)).tests:
        problem = problem or "It defines no test: a function whose name starts with test_."
        return [{"name": "(unreadable)", "source": source, "problem": problem}]
    mend_imports(module, subject, [Module(each) for each in support if not syntax_problem(each)])
    drafts = [(test.name, module.alone(test)) for test in module.tests]
    return [
        {"name": name, "source": text, "problem": _problem(text, framework)}
        for name, text in drafts
    ]


def main() -> None:
    channel = Channel()
    request = channel.request()
    subject = Subject(request["module"], request["text"])
    drafts = [
        split(piece["code"], request["framework"], subject, piece["support"])
        for piece in request["pieces"]
    ]
    channel.send({"drafts": drafts})
