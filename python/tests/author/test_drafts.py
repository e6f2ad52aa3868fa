import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mutsieve.author import drafts
from mutsieve.author.imports import Subject
from mutsieve.testfile import lay_out

MODULE = """
    import os, pytest
    from shop import f, g
    @pytest.fixture
    def test_data():
        return os.sep
    # About f.
    def test_f(test_data):
        assert f(test_data)
    class TestG:
        limit = 2
        def test_low(self):
            assert g(1) < self.limit
        def test_high(self):
            assert g(3) > self.limit
    if __name__ == "__main__":
        pytest.main()
"""
LINES = [
    *("def test_a():", "class TestB:", "class TestB: x = 1", "    def test_b(self):"),
    *("    assert f()", "        assert f()", "def test_c(): assert f()", "import os; x = f"),
    *("from a import *", "# é", "@f", '"""', "\0", "\f", "\r", "\t", "\\", "(", ")"),
]
SHOP = Subject("shop", "from decimal import Decimal\ndef f(x): return x\ndef g(x): return x\n")


def split(code, framework="pytest", support=()):
    return drafts.split(code, framework, SHOP, support)


def test_each_test_keeps_its_comments_and_only_what_it_needs():
    function, low, high = split(MODULE, "pytest")

    assert function == {
        "name": "test_f",
        "source": "import os\n\nimport pytest\nfrom shop import f\n\n\n"
        "@pytest.fixture\ndef test_data():\n    return os.sep\n\n\n"
        "# About f.\ndef test_f(test_data):\n    assert f(test_data)\n",
        "problem": None,
    }
    assert low["source"] == (
        "from shop import g\n\n\n"
        "class TestG:\n    limit = 2\n\n    def test_low(self):\n        assert g(1) < self.limit\n"
    )
    assert high["name"] == "test_high"


@pytest.mark.parametrize(
    ("body", "framework", "start"),
    [
        ("assert f(1) == 1", "pytest", "def test_a():"),
        ("assert f(1) == 1", "unittest", "class TestShop(unittest.TestCase):"),
        ("self.assertEqual(f(1), 1)", "pytest", "class TestShop(unittest.TestCase):"),
    ],
)
def test_a_method_with_no_class_is_made_to_run(body, framework, start):
    [draft] = split(f"def test_a(self):\n    {body}", framework)

    assert draft["problem"] is None
    assert f"\n{start}\n" in draft["source"]
    assert ("import unittest" in draft["source"]) == start.startswith("class")


def test_bare_statements_become_a_test():
    [draft] = split("import os\nname = os.sep\nassert f(name) == name")

    assert draft["source"] == (
        "import os\n\nfrom shop import f\n\n\n"
        "def test_f():\n    name = os.sep\n    assert f(name) == name\n"
    )


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("x = 1", "It defines no test: a function whose name starts with test_."),
        ("def test_a():\n    assert (1", "It has a syntax error on line 2: '(' was never closed."),
    ],
)
def test_code_with_no_readable_test_is_one_refused_draft(code, problem):
    assert split(code, "pytest") == [{"name": "(unreadable)", "source": code, "problem": problem}]


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("def test_a():\n assert f()", "It is not a method of a unittest.TestCase."),
        (
            "import pytest\nclass T(Case):\n def test_a(self):\n  assert f() == pytest.approx(1)",
            "It uses pytest, and these tests must run with unittest alone.",
        ),
        ("import pytest\nclass T(Case):\n def test_a(self):\n  assert f()", None),
    ],
)
def test_a_unittest_draft_must_run_without_pytest(code, problem):
    assert [draft["problem"] for draft in split(code, "unittest")] == [problem]


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=5))
def test_any_text_is_split_or_refused_and_what_is_not_refused_can_be_merged(lines):
    found = split("\n".join(lines), "pytest")
    sound = [draft["source"] for draft in found if not draft["problem"]]

    parts = lay_out({"module": "shop", "sources": sound * 2}, {"prefix": "test"})["parts"]

    assert found
    assert len({name for part in parts for name in part["names"]}) == 2 * len(sound)


@pytest.mark.parametrize(
    ("start", "body", "imports"),
    [
        ("", "f(1)", "from shop import f"),
        ("from your_module import f", "f(1)", "from shop import f"),
        ("def f(x): return 1", "f(1)", "from shop import f"),
        ("", "shop.f(math.pi)", "import math import shop"),
        ("", "f(Decimal(1))", "from decimal import Decimal from shop import f"),
        ("from operator import f", "f(1)", "from operator import f"),
    ],
)
def test_the_subjects_names_come_to_mean_the_subject(start, body, imports):
    [draft] = split(f"{start}\ndef test_a():\n    assert {body}\n")
    assert " ".join(draft["source"].split()) == f"{imports} def test_a(): assert {body}"


def test_a_fixture_that_the_model_was_shown_comes_along_when_it_is_used():
    support = ["import os", "@pytest.fixture\ndef sep():\n    return os.sep", "not Python"]
    used, unused = split("def test_a(sep): assert f(sep)\ndef test_b(): assert f(1)", "", support)
    assert all(part in used["source"] for part in ("import os", "import pytest", "def sep"))
    assert "sep" not in unused["source"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("pytest.xfail()", "marked to be skipped"),
        ("self.skipTest('')", "marked to be skipped"),
        ("pytest.raises(Exception, f)", "expects any exception"),
        ("pytest.raises(Exception, f, match='no')", "None"),
        ("assert f(1).skip", "None"),
    ],
)
def test_a_silenced_test_is_not_run(line, words):
    [draft] = split(f"def test_a():\n    {line}\n")
    assert words in str(draft["problem"])
