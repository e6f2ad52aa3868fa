import ast
import random

import pytest

from mutsieve.search.edits.literals import Mutator, Vocabulary
from mutsieve.search.fuzz.corpus import Corpus
from mutsieve.search.fuzz.lines import body_lines

# No value made from the constants of `f` alone gets to the crash.
NESTED = """
def f(line: str):
    return header(line)
def header(line):
    if line.startswith("GET "):
        if line.endswith("/1.1"):
            return [][0]
"""
PATTERN = """
import re
CODE = re.compile(r"[A-Z]{3}-[0-9]{4}")
def f(code: str):
    return CODE.fullmatch(code) and [][0]
"""


def test_gets_past_one_check_after_another(fuzz):
    reply = fuzz(NESTED, calls=200)
    assert [each["call"] for each in reply["findings"]] == ["shop.f('GET /1.1')"]
    assert reply["reached"] == [2, 4, 5, 6]


def test_gets_past_a_regular_expression(fuzz):
    (found,) = fuzz(PATTERN, calls=100, draws=True)["findings"]
    assert found["exception"] == "IndexError"


def test_a_search_ends_when_it_is_idle_and_lasts_while_it_gains():
    def tries(gains):
        corpus = Corpus(random.Random(1))
        corpus.note(["first"], "input")
        return len([corpus.note([min(n, gains)], n) for n, _ in enumerate(corpus.starts(5))])

    assert [tries(0), tries(9), tries(999)] == [6, 15, 50]


@pytest.mark.parametrize("literal", ["1", "-2.5", "'a'", "b'a'", "True", "[1]", "{'a': 1}"])
def test_a_changed_literal_keeps_its_type_and_the_rest_stays(literal):
    mutator = Mutator(random.Random(1), Vocabulary(1, can_draw=False))
    sources = {mutator.mutated(f"rows[0].f({literal}, lambda: 7)") for _ in range(100)}
    inner = [each.removeprefix("rows[0].f(").removesuffix(", lambda: 7)") for each in sources]
    assert len(sources) > 1
    assert {type(ast.literal_eval(each)) for each in inner} == {type(ast.literal_eval(literal))}


def test_a_body_has_no_header_docstring_or_comment(tmp_path):
    source = '@print\ndef f(\n a=1,\n):\n "Text."\n # Note.\n def g():\n  pass\n return g\n'
    (tmp_path / "shop.py").write_text(source)
    assert body_lines(str(tmp_path / "shop.py")) == {2: [7, 8, 9], 7: [8]}
