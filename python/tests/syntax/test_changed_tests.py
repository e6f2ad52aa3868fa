import pytest

from mutsieve.syntax.changed_tests import SuiteChange

SUITE = {
    "conftest": "def base():\n    return 1\n\ndef cart(base):\n    return [base]\n",
    "helpers": "def check(value):\n    assert value == 2\n",
    "test_a": """from helpers import check
CASES = [1, 2]

@mark.parametrize("case", CASES)
def test_cases(case):
    assert case < 3

def test_cart(cart):
    assert cart

class TestBase:
    def test_check(self):
        check(2)

class TestChild(TestBase):
    def setup_method(self):
        self.size = 5
""",
}
NAMES = ["test_cases[1]", "test_cart", "TestBase::test_check", "TestChild::test_check"]
CASES, CART, BASE, CHILD = ALL = [f"tests/test_a.py::{name}" for name in NAMES]


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("test_a", "assert cart", "assert cart  # Full.", []),
        ("test_a", "CASES =", '"Cases."\nimport os\ndef test_new(): pass\nCASES =', []),
        ("test_a", "assert cart", "pass", [CART]),
        ("test_a", "def test_cart", "@mark.skip\ndef test_cart", [CART]),
        ("test_a", "class TestBase", "def test_cart(): 0\nclass TestBase", [CART]),
        ("test_a", "[1, 2]", "[1]", [CASES]),
        ("test_a", "from helpers", "from others", [BASE, CHILD]),
        ("conftest", "return 1", "return 0", [CART]),
        ("helpers", "value == 2", "value", [BASE, CHILD]),
        ("test_a", "size = 5", "size = 0", [CHILD]),
        ("test_a", "CASES =", "pytestmark = mark.skip\nCASES =", ALL),
        ("test_a", "CASES =", "@fixture(autouse=True)\ndef quiet(): pass\nCASES =", ALL),
        ("conftest", "def base", "def pytest_ignore_collect(): return True\ndef base", ALL),
        ("test_a", "CASES =", "CASES = =", ALL),
    ],
)
def test_an_edit_changes_the_tests_that_it_can_reach(file, old, new, expected):
    files = [
        {"path": f"tests/{name}.py", "after": text}
        | ({"before": text, "after": text.replace(old, new)} if name == file else {})
        for name, text in SUITE.items()
    ]
    assert list(SuiteChange(files).changed_tests(ALL)) == expected
    assert SuiteChange(files).edited_files() == ([f"tests/{file}.py"] if expected else [])
    assert ("tests/test_a.py" in SuiteChange(files).reached_files()) == bool(expected)


def test_a_new_conftest_reaches_only_its_own_folder_and_a_new_test_file_nothing():
    files = [
        {"path": path, "before": "", "after": "def pytest_runtest_setup(): skip()"}
        for path in ("a/conftest.py", "ab/test_new.py")
    ]
    assert list(SuiteChange(files).changed_tests(["a/test_a.py::t", "ab/test_a.py::t"])) == [
        "a/test_a.py::t"
    ]
    assert SuiteChange(files).edited_files() == ["a/conftest.py"]
    assert SuiteChange(files).reached_files() == []


def test_an_edited_test_reaches_the_files_that_inherit_it_and_no_other():
    base = "class Base:\n    def test_it(self):\n        assert 1\n"
    files = [
        {"path": "base.py", "before": base, "after": base.replace("assert 1", "pass")},
        {"path": "test_child.py", "after": "class Child(Base): pass"},
        {"path": "test_grandchild.py", "after": "class TestLast(Child): pass"},
        {"path": "test_other.py", "after": "class TestOther: pass"},
    ]
    assert SuiteChange(files).reached_files() == ["base.py", "test_child.py", "test_grandchild.py"]
