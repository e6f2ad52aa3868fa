import pytest

from mutsieve.author import calling


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("return n + 1", {"passed": True, "actual": "2"}),
        ("return [n]", {"passed": False, "actual": "[1]"}),
        ("raise KeyError(n)", {"passed": False, "error": "raised KeyError on line 2: 1"}),
        ("import os; os._exit(3)", {"passed": False, "error": "ended the interpreter with code 3"}),
        ("while n: pass", {"passed": False, "error": "ran past its time limit", "hung": True}),
    ],
)
def test_tells_what_came_of_a_case(body, result, monkeypatch):
    monkeypatch.setattr(calling, "_CPU_SECONDS", 0.2)
    case = {"inputs": {"n": 1}, "expected": 2}
    assert calling.call(f"def f(n):\n    {body}\n", "f", case, 0) == result


def test_awaits_a_coroutine():
    code, case = "async def f():\n    return 0.1 + 0.2\n", {"inputs": {}, "expected": 0.3}
    assert calling.call(code, "f", case, 1e-9) == {"passed": True, "actual": "0.30000000000000004"}


@pytest.mark.parametrize(
    ("code", "raises", "passed"),
    [
        ("def f(): raise KeyError", "KeyError", True),
        ("def f(): raise KeyError", "LookupError", True),
        ("import json\ndef f(): json.loads('')", "json.JSONDecodeError", True),
        ("def f(): raise KeyError", "ValueError", False),
        ("def f(): pass", "KeyError", False),
        ("raise KeyError\ndef f(): pass", "KeyError", False),
    ],
)
def test_a_case_can_expect_an_exception_of_the_call(code, raises, passed):
    assert calling.call(code, "f", {"inputs": {}, "raises": raises}, 0)["passed"] is passed
