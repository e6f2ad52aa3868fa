import sys

from mutsieve.isolation import sandbox

BANK = """
import os

def charge(amount):
    return amount + 1

def order(amount):
    try:
        charge(amount)
    except BaseException:
        pass
    return amount * 2

def leave(code):
    return os._exit(code + 3)
"""


def test_a_witness_is_found_and_repeated_in_confined_forks(explain):
    found = explain(BANK, "* 2", "* 3", "order(5)", is_confined=True)
    assert found["example"]["body"] == "assert order(5) == 10"


def test_a_call_that_reaches_a_forbidden_function_shows_nothing(explain):
    found = explain(BANK, "* 2", "* 3", "order(5)", forbidden=["shop.py:3"], seemsHarmless=True)
    assert found == {"outcome": "none", "calls": 0, "wasUnrepeatable": False, "isUnfinished": False}


def test_says_so_when_the_code_ends_the_fork(explain):
    assert explain(BANK, "+ 3", "- 3", is_confined=True) == {
        "outcome": "skipped",
        "description": "The search was cut short: its process crashed or hung.",
    }


def test_a_native_client_is_not_searched_without_the_kernels_help(explain, monkeypatch):
    monkeypatch.setattr(sandbox, "kernel", None)
    monkeypatch.setitem(sys.modules, "psycopg", sys)
    assert explain(BANK, "* 2", "* 3", is_confined=True)["description"] == (
        "Not searched: the project uses psycopg, which this system cannot confine."
    )
