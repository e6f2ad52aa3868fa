import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mutsieve.author.drafts import split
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
    ("code", "problem"),
    [
        ("x = 1", "It defines no test."),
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
    drafts = split("\n".join(lines), "pytest")
    sound = [draft["source"] for draft in drafts if not draft["problem"]]

    parts = lay_out({"module": "shop", "sources": sound * 2}, {"prefix": "test"})["parts"]

    assert drafts
    assert len({name for part in parts for name in part["names"]}) == 2 * len(sound)
