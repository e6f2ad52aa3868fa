import pytest

from mutsieve.runner.selection import Selection

SOURCE = """
import pytest
@pytest.mark.parametrize("n", [1, 2])
def test_a(n): pass
class TestB:
    def test_c(self): pass
"""


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        ("", ["test_a[1]", "test_a[2]", "TestB::test_c"]),
        ("::test_a[2]", ["test_a[2]"]),
        ("::test_a[random]", ["test_a[1]", "test_a[2]"]),
        ("::TestB::test_c", ["TestB::test_c"]),
    ],
)
def test_only_what_is_wanted_is_collected(run_tests, pytester, only, expected):
    pytester.makepyfile(test_other="raise ImportError")
    assert list(run_tests(SOURCE, Selection({"only": [f"test_shop.py{only}"]}))) == expected


def test_the_order_can_be_reversed(run_tests):
    assert list(run_tests(SOURCE, Selection({"reverse": True}))) == [
        "TestB::test_c",
        "test_a[2]",
        "test_a[1]",
    ]
