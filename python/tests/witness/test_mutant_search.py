import re

import pytest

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
import argparse, random, re, warnings

def is_web(address):
    return address.split("://")[0] in ("http", "ftps") and address.endswith(".org")

def remembered(size=8):
    def decorate(function):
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

def ticket():
    return random.getrandbits(64)
"""
CALLBACK = "remembered()([5].count)(5)"


def test_a_moved_boundary_is_shown_at_the_boundary(explain):
    assert explain(FEE, ">= 10", "> 10", "fee(20)") == {
        "outcome": "found",
        "description": "`fee(10)` returns 5, but 2 with this mutant.",
        "example": {
            "name": "test_fee_with_10_returns_5",
            "imports": ["from shop import fee"],
            "fixtures": [],
            "body": "assert fee(10) == 5",
        },
    }


def test_a_test_that_makes_the_call_is_told_what_to_assert(explain):
    found = explain(FEE, "else 2", "else 3", "fee(1)")
    assert found["existingTest"] == {"id": "test", "shouldAssert": "assert fee(1) == 2"}


def test_the_data_of_an_exception_is_a_witness(explain):
    example = explain(FEE, "limit=500", "limit=501", "try: fee(900)\nexcept TooHeavy: pass")[
        "example"
    ]
    assert (example["name"], example["body"]) == (
        "test_fee_with_900_raises_too_heavy_with_limit",
        "with pytest.raises(TooHeavy) as raised:\n    fee(900)\n\nassert raised.value.limit == 500",
    )


def test_the_message_of_an_exception_is_only_wording(explain):
    test = "try: fee(900)\nexcept TooHeavy: pass"
    assert explain(FEE, "the parcel", "XXthe parcel", test, seemsHarmless=True) == {
        "outcome": "wording",
        "description": "Only wording differs: for `fee(900)`, the error's message is "
        '"the parcel is too heavy", but "XXthe parcel is too heavy" with this mutant.',
    }


def test_an_equivalent_mutant_has_no_witness(explain):
    found = explain(FEE, ">= 10", "> 9", "fee(20)", seemsHarmless=True)
    assert (found["outcome"], found["wasUnrepeatable"]) == ("none", False)
    assert found["calls"] > 20


def test_a_random_value_is_no_witness(explain):
    assert explain(KIT, "(64)", "(65)", "ticket()", seemsHarmless=True)["outcome"] == "none"


def test_a_witness_that_depends_on_the_time_sets_the_clock(explain):
    test = "cache = Cache(60)\ncache.put('a')\ncache.has('a')"
    example = explain(CACHE, "< self", "<= self", test)["example"]
    assert example["fixtures"] == ["monkeypatch"]
    assert example["body"].endswith('\n\nassert cache.has("a") is False')


@pytest.mark.parametrize(
    ("old", "new", "test", "body"),
    [
        ('"ftps"', '"FTPS"', "is_web('http://a.org')", r'is_web\("ftps://.*\.org"\) is True$'),
        ("function(*args, **kwargs)", "function(*args)", CALLBACK, "option="),
        ("size=8", "size=9", CALLBACK, r"\.size\(\) == 8$"),
        ("bytes) else", "bytes) and False else", "read('abc')", r'read\(b"'),
        ("pattern, flags=flags", "pattern", "finder('a')", r"flags=re\.[A-Z]+\)"),
        ('"tsv"', '"TSV"', "parser()", r'parse_args\(\["--to", "tsv"\]\)'),
        ("// 2", "// 3", "pass", r"^assert refund\(.*, None\) =="),
        ("-= 1", "-= 2", "list(countdown(3))", r"^assert list\(countdown\(3\)\) == \[3, 2, 1\]$"),
        ("n + 1", "n - 1", "show(1)", r'capsys.readouterr\(\).out == "2\\n"$'),
        ("count + 2", "count - 2", "pass", r'\(tmp_path / "data"\).read_text\(\) == "\d+"$'),
        ("DeprecationWarning", "UserWarning", "pass", r"^with pytest.warns\(DeprecationWarning\)"),
    ],
)
def test_finds_the_call_that_an_idiom_needs(explain, old, new, test, body):
    assert re.search(body, explain(KIT, old, new, test)["example"]["body"])


def test_a_search_that_runs_out_of_time_says_so(explain):
    source = "def fee(weight):\n    return weight >= 10\n"
    witness = explain(source, ">=", ">", "fee(3)", effort=1e-9)
    assert (witness["outcome"], witness["isUnfinished"]) == ("none", True)


def test_an_input_that_a_test_computed_is_rounded(explain):
    source = "def half(x):\n    return x / 2\n"
    body = explain(source, "/ 2", "/ 3", "half(2 ** 0.5)")["example"]["body"]
    assert "1.414" not in body
    assert "== pytest.approx(" in body
