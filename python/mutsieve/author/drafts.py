"""Splits a model's code into tests that stand alone, and says which are not worth running."""

from ..channel import Channel, Message
from ..testfile import Module, syntax_problem, tidied
from .assertions import weakness


def _problem(source: str, framework: str) -> str | None:
    """Of a module that should hold one test."""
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
    return weakness(test.node, module.tree)


def split(code: str, framework: str) -> list[Message]:
    source = tidied(code)
    problem = syntax_problem(source)
    if problem or not (module := Module(source)).tests:
        problem = problem or "It defines no test."
        return [{"name": "(unreadable)", "source": source, "problem": problem}]
    drafts = [(test.name, module.alone(test)) for test in module.tests]
    return [
        {"name": name, "source": text, "problem": _problem(text, framework)}
        for name, text in drafts
    ]


def main() -> None:
    channel = Channel()
    request = channel.request()
    channel.send({"drafts": [split(code, request["framework"]) for code in request["codes"]]})
