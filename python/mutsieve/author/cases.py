"""Reads a person's cases for a function. Python parses them, so 1.0 and 10**30 stay exact."""

import json
import keyword
import math
import unicodedata
from typing import Any

_MOST_CASES = 500
_SHOWN_CHARACTERS = 300

Case = dict[str, Any]


class BadCasesError(Exception):
    """The message is a sentence for the user."""


def is_name(text: str) -> bool:
    is_normal = unicodedata.normalize("NFKC", text) == text
    return text.isidentifier() and is_normal and not keyword.iskeyword(text)


def shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"


def matches(actual: Any, expected: Any, tolerance: float) -> bool:
    """`==`, except that numbers within the tolerance are equal, however deep they lie."""
    if actual == expected:
        return True
    if isinstance(actual, float) and isinstance(expected, float) and math.isnan(expected):
        return math.isnan(actual)
    if not tolerance:
        return False
    if {type(actual), type(expected)} in ({float}, {int, float}):
        return math.isclose(actual, expected, rel_tol=tolerance, abs_tol=tolerance)
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return all(matches(a, e, tolerance) for a, e in zip(actual, expected, strict=True))
    if isinstance(actual, dict) and isinstance(expected, dict) and actual.keys() == expected.keys():
        return all(matches(actual[key], expected[key], tolerance) for key in expected)
    return False


def _check_outcome(number: int, case: Case) -> None:
    raises = case.get("raises")
    if raises is None:
        case.pop("raises", None)
        if "expected" not in case:
            raise BadCasesError(f'Case {number} has no "expected" value, and no "raises".')
    elif case.get("expected") is not None:
        raise BadCasesError(f'Case {number} has both "expected" and "raises".')
    elif not (isinstance(raises, str) and all(map(is_name, raises.split(".")))):
        raise BadCasesError(f'"raises" in case {number} is not the name of an exception class.')


def _agree(one: Case, other: Case, tolerance: float) -> bool:
    is_same_result = matches(one.get("expected"), other.get("expected"), tolerance)
    return is_same_result and one.get("raises") == other.get("raises")


def _parsed(text: str) -> list[Case]:
    try:
        cases = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadCasesError(f"The cases are not JSON: {error}.") from error
    if isinstance(cases, dict) and cases.keys() in ({"test_cases"}, {"cases"}):
        [cases] = cases.values()
    if not isinstance(cases, list) or not cases:
        raise BadCasesError("The cases must be a list with at least one case.")
    if len(cases) > _MOST_CASES:
        raise BadCasesError(f"There are {len(cases)} cases, and the limit is {_MOST_CASES}.")
    for number, case in enumerate(cases, 1):
        if not (isinstance(case, dict) and isinstance(case.get("inputs"), dict)):
            raise BadCasesError(f'Case {number} has no "inputs" object.')
        _check_outcome(number, case)
    return cases


def read_cases(text: str, tolerance: float) -> list[Case]:
    """Raises `BadCasesError` unless one function could satisfy them all."""
    cases = _parsed(text)
    names = cases[0]["inputs"].keys()
    for name in names:
        if not is_name(name):
            raise BadCasesError(f"The input {shown(name)} cannot be a Python parameter's name.")
    seen: dict[str, int] = {}
    for number, case in enumerate(cases, 1):
        if case["inputs"].keys() != names:
            own, first = ", ".join(case["inputs"]), ", ".join(names)
            raise BadCasesError(f"Case {number} has the inputs ({own}), but case 1 has ({first}).")
        earlier = seen.setdefault(json.dumps([case["inputs"][name] for name in names]), number)
        if not _agree(case, cases[earlier - 1], tolerance):
            raise BadCasesError(
                f"Cases {earlier} and {number} have the same inputs and expect different results."
            )
    return cases
