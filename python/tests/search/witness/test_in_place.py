"""The changes that a witness makes to the file of the test that it comes from."""

import sys

import pytest

from mutsieve.search.write.edited_file import edited
from mutsieve.search.write.in_place import digest_of

SOURCE = """
class Full(Exception):
    def __init__(self, limit):
        self.limit = limit

class Reply:
    def __init__(self, status_code):
        self.status_code = status_code

class Till:
    def ping(self):
        return Reply(204)

    def __init__(self):
        self.total = 0

    def add(self, price):
        if price > 500:
            raise Full(limit=99)
        self.total += price
        return self.total * 2

    def fee(self, price):
        return price * 3 if price >= 10 else 1
"""
START = "import unittest\n\nimport pytest\n\nfrom shop import Full, Till\n\n\n"
PLAIN = "def test_till():\n    till = Till()\n"
CASE = "class TillTest(unittest.TestCase):\n    def test_till(self):\n        till = Till()\n"


def changes_to(amplify, test, old, new, ruff=None):
    name = "TillTest::" * test.startswith("class") + "test_till"
    witness = amplify(SOURCE, START + test, name)(old, new)
    file = edited({"path": "test_shop.py", "edits": [witness["edit"]]}, {"root": ".", "ruff": ruff})
    return [line for line in file["diff"].splitlines()[2:] if line[0] in "+-"]


@pytest.mark.parametrize(
    ("test", "old", "new", "lines"),
    [
        (
            PLAIN + "    till.add(4)  # é\n    assert till\n",
            *("+= price", "-= price"),
            ["-    till.add(4)  # é", "+    result = till.add(4)  # é", "+    assert result == 8"],
        ),
        (
            PLAIN + "    till.ping()\n",
            *("204", "205"),
            [
                "-    till.ping()",
                "+    response = till.ping()",
                "+    assert response.status_code == 204",
            ],
        ),
        (
            CASE + "        self.assertTrue(till.fee(20))",
            *("* 3", "* 4"),
            ["+        self.assertEqual(till.fee(20), 60)"],
        ),
        (
            PLAIN + "    assert till.add(4)\n",
            *("* 2", "* 3"),
            [
                "-    assert till.add(4)",
                "+    result = till.add(4)",
                "+    assert result",
                "+    assert result == 8",
            ],
        ),
        (
            PLAIN + "    with pytest.raises(Full):\n        till.add(900)\n",
            *("=99", "=100"),
            [
                "-    with pytest.raises(Full):",
                "+    with pytest.raises(Full) as raised:",
                "+    assert raised.value.limit == 99",
            ],
        ),
    ],
)
def test_the_assertion_joins_the_test_in_its_style(amplify, test, old, new, lines):
    assert changes_to(amplify, test, old, new) == lines


def test_another_input_gets_a_test_of_its_own_in_the_same_class(amplify):
    lines = changes_to(amplify, CASE + "        self.assertTrue(till.fee(20))\n", ">= 10", "> 10")
    assert lines[:2] == ["+", "+    def test_fee_with_price_10_returns_30(self):"]
    assert lines[-1] == "+        self.assertEqual(till.fee(10), 30)"


def test_a_new_test_keeps_annotations_that_only_a_type_checker_can_read(amplify):
    tests = (
        "from __future__ import annotations\nfrom typing import TYPE_CHECKING\nimport pytest\n"
        "if TYPE_CHECKING:\n    from shop import Till\n"
        "@pytest.fixture\ndef till():\n    import shop\n    return shop.Till()\n"
        "def test_till(till: Till) -> None:\n    assert till.fee(20) == 60\n"
    )
    witness = amplify(SOURCE, tests, "test_till")(">= 10", "> 10")
    [(_, _, added)] = witness["edit"]["changes"]
    assert "(till: Till) -> None:" in added
    assert "(till: Till) -> None:" in witness["example"]["source"]


def test_only_the_new_lines_are_formatted_and_the_line_ends_stay(tmp_path):
    code = "import os\ndef test_a():\n    x = [ 'a' ]\n"
    (tmp_path / "test_a.py").write_bytes(code.replace("\n", "\r\n").encode())
    change = [len(code) - 1, len(code) - 1, f"\n    assert re.match('{'a' * 40}', '{'b' * 40}')"]
    edit = {
        "digest": digest_of(code),
        "test": "test_a",
        "changes": [change],
        "imports": ["import re"],
    }
    request = {"root": str(tmp_path), "ruff": [sys.executable, "-m", "ruff"]}
    lines = edited({"path": "test_a.py", "edits": [edit]}, request)["text"].split("\r\n")
    assert list(filter(None, lines))[:5] == [
        "import os",
        "import re",
        "def test_a():",
        "    x = [ 'a' ]",
        "    assert re.match(",
    ]
    stale = edited({"path": "test_a.py", "edits": [{**edit, "digest": ""}]}, request)
    assert stale == {"problem": "test_a.py has changed since the search."}
