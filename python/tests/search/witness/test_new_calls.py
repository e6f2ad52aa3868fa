"""Witnesses that need other inputs or other calls than the tests have."""

import re
import sys

import pytest

from mutsieve.isolation import sandbox

FEE = """
class TooHeavy(Exception):
    def __init__(self, message, limit):
        super().__init__(message)
        self.limit = limit

def fee(weight: int):
    if weight > 500:
        raise TooHeavy("the parcel is too heavy", limit=500)
    return 5 if weight >= 10 else 2
"""

CACHE = """
import time

class Cache:
    def __init__(self, ttl):
        self._ttl, self._items = ttl, {}

    def put(self, key):
        self._items[key] = time.time()

    def has(self, key):
        return time.time() - self._items[key] < self._ttl
"""

KIT = """
import argparse, functools, re, warnings

def is_web(address):
    return address.split("://")[0] in ("http", "ftps") and address.endswith(".org")

def remembered(size=8):
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            return function(*args, **kwargs)
        wrapper.size = lambda: size
        return wrapper
    return decorate

def read(data, encoding="utf-8"):
    return data.decode(encoding) if isinstance(data, bytes) else data

def finder(pattern, flags=0):
    return re.compile(pattern, flags=flags)

def parser():
    made = argparse.ArgumentParser()
    made.add_argument("--to", choices=["csv", "tsv"], help="What to write")
    return made

def refund(price: int, days: int):
    return price // 2 if days is None else 0

def countdown(n):
    while n > 0:
        yield n
        n -= 1

def show(n):
    print(n + 1)

def save(path, count):
    with open(path, "w") as file:
        file.write(str(count + 2))

def old():
    warnings.warn("it is old", DeprecationWarning)
"""
HEAVY = "import pytest\nwith pytest.raises(TooHeavy):\n    fee(900)"
CALLBACK = "doubled = remembered()(lambda n: n * 2)\ndoubled(5)"


@pytest.mark.parametrize("test", ["fee(20)", ""])
def test_a_moved_boundary_is_shown_at_the_boundary(explain, test):
    witness = explain(FEE, ">= 10", "> 10", test)
    assert witness["description"] == "`fee(10)` returns 5, but 2 with this mutant."
    assert witness["example"]["name"].endswith("_10_returns_5")
    assert witness["example"]["body"] == "assert fee(10) == 5"


def test_the_data_of_an_exception_is_a_witness(explain):
    example = explain(FEE, "limit=500", "limit=501", HEAVY)["example"]
    assert (example["name"], example["body"]) == (
        "test_shop_raises_too_heavy_with_limit_500",
        "with pytest.raises(TooHeavy) as raised:\n    fee(900)\nassert raised.value.limit == 500",
    )


def test_a_long_name_leaves_out_the_data_of_an_exception(explain):
    source = FEE.replace("limit", "most_that_one_parcel_may_weigh_in_grams_at_the_counter")
    example = explain(source, "=500", "=501", HEAVY)["example"]
    assert example["name"] == "test_shop_raises_too_heavy"


@pytest.mark.parametrize(
    ("body", "old", "new", "cause"),
    [
        ("return n >= 10", ">= 10", "> 9", "same"),
        ("unused = n + 1\n    return n", "+ 1", "- 1", "hidden"),
        ("return __import__('random').getrandbits(64)", "(64)", "(65)", "same"),
        ("if n != n:\n        return 1", "return 1", "return 2", "unreached"),
    ],
)
def test_says_why_there_is_no_witness(explain, body, old, new, cause):
    found = explain(
        f"def f(n: int):\n    {body}\n", old, new, "f(20)", seemsHarmless=True, effort=0.1
    )
    assert (found["outcome"], found["cause"]) == ("none", cause)


def test_a_call_that_reaches_a_forbidden_function_shows_nothing(explain):
    source = "def pay(): ...\ndef order(n):\n try: pay()\n except: ...\n return n * 2"
    found = explain(source, "* 2", "* 3", "order(5)", forbidden=["shop.py:1"])
    assert (found["outcome"], found["cause"]) == ("none", "unreached")


def test_a_native_client_is_not_run_without_the_kernels_help(explain, monkeypatch):
    monkeypatch.setattr(sandbox, "kernel", None)
    monkeypatch.setitem(sys.modules, "psycopg", sys)
    assert explain(FEE, "else 2", "else 3")["description"] == (
        "Not runnable here: the sandbox refuses what its tests need (psycopg)."
    )


def test_a_line_that_a_thread_runs_is_reached(explain):
    source = """
    from concurrent.futures import ThreadPoolExecutor

    def _work(n):
        return n >= 10

    def run(n):
        with ThreadPoolExecutor() as pool:
            return pool.submit(_work, n).result()
    """
    assert explain(source, ">=", ">", "run(3)")["example"]["body"] == "assert run(10) is True"


def test_the_call_that_the_code_makes_is_made_directly(explain):
    source = """
    def check(text):
        return bool(Parser(len(text)).split(text + ";", ["x"]))

    class Parser:
        def __init__(self, size):
            self.size = size

        def split(self, text, rest):
            return [text[: self.size + 1], *rest]
    """
    witness = explain(source, "+ 1", "- 1", "assert check('ab')")
    assert witness["example"]["body"] == 'assert Parser(2).split("ab;", ["x"]) == ["ab;", "x"]'


def test_a_witness_that_depends_on_the_time_sets_the_clock(explain):
    test = "cache = Cache(60)\ncache.put('a')\ncache.has('a')"
    example = explain(CACHE, "< self", "<= self", test)["example"]
    assert example["body"].endswith('=1700000060):\n    assert cache.has("a") is False')


@pytest.mark.parametrize(
    ("old", "new", "test", "body"),
    [
        ('"ftps"', '"FTPS"', "is_web('http://a.org')", r'is_web\("ftps://.*\.org"\) is True$'),
        ("function(*args, **kwargs)", "function(*args)", CALLBACK, r"doubled\(n=5\) == 10"),
        ("size=8", "size=9", CALLBACK, r"\.size\(\) == 8$"),
        ("bytes) else", "bytes) and False else", "read('abc')", r'read\(b"'),
        ("pattern, flags=flags", "pattern", "finder('a')", r"flags=re\.[A-Z]+\)"),
        (
            '"tsv"',
            '"TSV"',
            "parser().parse_args(['--to', 'csv'])",
            r'parse_args\(\["--to", "tsv"\]\)',
        ),
        ("// 2", "// 3", "", r"^assert refund\(.*, None\) =="),
        ("-= 1", "-= 2", "list(countdown(3))", r"^assert list\(countdown\(3\)\) == \[3, 2, 1\]$"),
        ("n + 1", "n - 1", "show(1)", r'capsys.readouterr\(\).out == "2\\n"$'),
        ("count + 2", "count - 2", "", r'\(tmp_path / "data"\).read_text\(\) == "\d+"$'),
        ("DeprecationWarning", "UserWarning", "", r"^with pytest.warns\(DeprecationWarning\)"),
    ],
)
def test_finds_the_call_that_an_idiom_needs(explain, old, new, test, body):
    assert re.search(body, explain(KIT, old, new, test)["example"]["body"])
