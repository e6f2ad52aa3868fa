"""Splits proposed code into tests that stand alone, and merges such tests. It runs none of it."""

import textwrap
import warnings

from _mutsieve.author.assertions import weakness
from _mutsieve.author.layout import merge, render
from _mutsieve.author.pieces import Pieces, Test
from _mutsieve.channel import Channel, Message

_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def syntax_problem(source: str) -> str | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, "<proposal>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"It has a syntax error on line {error.lineno}: {error.msg}."
    except _UNREADABLE as error:
        return f"Python cannot read it: {error}."
    return None


def tidied(code: str) -> str:
    code = code.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    return textwrap.dedent(code) if code.lstrip("\n").startswith((" ", "\t")) else code


def _misfit(test: Test, pieces: Pieces, framework: str) -> str | None:
    if framework != "unittest":
        return None
    if not test.has_bases:
        return "It is not a method of a unittest.TestCase."
    if any("pytest" in (each.module, each.name) for each in pieces.imports):
        return "It uses pytest, and these tests must run with unittest alone."
    return None


def _draft(pieces: Pieces, test: Test, request: Message) -> Message:
    source = render(*pieces.needed_by(test), [test], request["package"])
    problem = syntax_problem(source)
    if problem is None:
        alone = Pieces(source)
        if len(alone.tests) != 1:
            problem = "It shares a line with another statement."
        else:
            problem = _misfit(test, alone, request["framework"])
            problem = problem or weakness(alone.tests[0].node, alone.tree)
    return {"name": test.name, "source": source, "problem": problem}


def split(code: str, request: Message) -> list[Message]:
    source = tidied(code)
    problem = syntax_problem(source)
    if problem is None and (pieces := Pieces(source)).tests:
        return [_draft(pieces, test, request) for test in pieces.tests]
    return [{"name": "", "source": source, "problem": problem or "It defines no test."}]


def main() -> None:
    channel = Channel()
    while request := channel.receive():
        if "split" in request:
            channel.send({"drafts": split(request["split"], request)})
        else:
            text, names = merge(request["merge"], request["package"], request["pathSetUp"])
            channel.send({"text": text, "names": names})
