import math

import pytest

from mutsieve.search.seeds.examples import (
    Example,
    documented_examples,
    parse_literal,
    proposed_example,
)


def test_reads_literals_with_infinity_and_the_names_of_json():
    assert parse_literal(" {'a': [true, null, float('-inf')]}") == {"a": [True, None, -math.inf]}


@pytest.mark.parametrize(
    "text",
    ["len('a')", "x", "1 +", "'a' * 9", "...", "[" * 5000, "float('x')", "{[]: 1}", "0" * 20_001],
    ids=lambda text: text[:10],
)
def test_refuses_anything_else(text):
    with pytest.raises(ValueError, match="literal"):
        parse_literal(text)


@pytest.mark.parametrize(
    ("name", "example"), [("n", Example((1,), {"n": 2}, "error")), ("a b", None), ("class", None)]
)
def test_a_proposed_keyword_must_be_a_name(name, example):
    proposal = {"args": ["1"], "kwargs": [{"name": name, "value": "2"}], "expected": "error"}
    assert proposed_example(proposal) == example


@pytest.mark.parametrize(
    ("text", "args"),
    [("ann@example.com", ("ann@example.com",)), ("", ("",)), ("12", (12,)), ("Cart()", None)],
)
def test_a_proposed_string_may_lack_its_quotes(text, args):
    example = proposed_example({"args": [text], "kwargs": [], "expected": "normal"})
    assert (example and example.args) == args


def test_finds_the_literal_calls_in_a_docstring():
    docstring = ">>> print(shop.fee(1, unit='kg'))\n>>> fee(weight)\n>>> other(2)\nfee(3)"
    assert list(documented_examples("fee", docstring)) == [Example((1,), {"unit": "kg"})]
