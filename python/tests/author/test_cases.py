import json
import math

import pytest

from mutsieve.author.cases import BadCasesError, matches, read_cases


def case(expected=0, **inputs):
    return {"inputs": inputs, "expected": expected}


def test_reads_large_numbers_exactly_from_a_list_or_an_object():
    cases = [case(10**30, n=1.0)]
    assert read_cases(json.dumps(cases), 0) == read_cases(json.dumps({"cases": cases}), 0) == cases


@pytest.mark.parametrize(
    ("cases", "problem"),
    [
        ([], "The cases must be a list with at least one case."),
        ([case()] * 501, "There are 501 cases, and the limit is 500."),
        ([case(), 5], 'Case 2 has no "inputs" object.'),
        ([{"inputs": {}}], 'Case 1 has no "expected" value, and no "raises".'),
        ([case(1) | {"raises": "KeyError"}], 'Case 1 has both "expected" and "raises".'),
        (
            [{"inputs": {}, "raises": "KeyError()"}],
            '"raises" in case 1 is not the name of an exception class.',
        ),
        (
            [case(None), {"inputs": {}, "raises": "KeyError"}],
            "Cases 1 and 2 have the same inputs and expect different results.",
        ),
        ([case(**{"class": 1})], "The input 'class' cannot be a Python parameter's name."),
        ([case(a=1), case(b=1)], "Case 2 has the inputs (b), but case 1 has (a)."),
        ([case(1), case(2)], "Cases 1 and 2 have the same inputs and expect different results."),
    ],
)
def test_names_what_is_wrong_with_the_cases(cases, problem):
    with pytest.raises(BadCasesError) as raised:
        read_cases(json.dumps(cases), 0)
    assert str(raised.value) == problem


@pytest.mark.parametrize(
    ("actual", "expected", "tolerance", "is_match"),
    [
        ({"a": [0.1 + 0.2]}, {"a": [0.3]}, 1e-9, True),
        (0.1 + 0.2, 0.3, 0, False),
        (math.nan, math.nan, 0, True),
        (10**20 + 1, 10**20, 1e-9, False),
        ([1.0], [1.0, 2.0], 1e-9, False),
    ],
)
def test_only_floats_get_the_tolerance(actual, expected, tolerance, is_match):
    assert matches(actual, expected, tolerance) is is_match
