import pytest

from mutsieve.drivers.pytest_names import family
from mutsieve.drivers.pytest_selection import Selection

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


def test_a_family_keeps_the_brackets_of_its_path():
    assert family("[id]/test_a.py::test_b[1::2]") == "[id]/test_a.py::test_b"
