import gc
import sys

import pytest

from mutsieve.drivers.pytest_untraced import UntracedWork

SOURCE = """
    import pytest

    class Cart:
        def __del__(self): pass

    def name_of(size): return "small"

    @pytest.fixture
    def cart():
        yield Cart()
        put_away()

    def put_away(): pass
    def look(): pass

    @pytest.mark.parametrize("size", map(int, "1"), ids=name_of)
    def test_one(cart, size): look()
"""


@pytest.fixture
def calls(run_tests):
    def run():
        names, outer = set(), sys.gettrace()
        sys.settrace(lambda frame, *_: names.add(frame.f_code.co_name))
        try:
            assert run_tests(SOURCE, UntracedWork()) == {"test_one[small]": "passed"}
        finally:
            sys.settrace(outer)
        assert gc.isenabled()
        return names

    return run


def test_the_projects_code_is_traced_and_the_reports_are_not(calls):
    names = calls()
    assert {"name_of", "cart", "test_one", "look", "put_away", "__del__"} <= names
    assert "from_item_and_call" not in names


@pytest.mark.parametrize(
    "hook",
    [
        "def pytest_runtest_makereport(): note()",
        "@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_call():\n note()\n yield",
    ],
)
def test_a_hook_of_the_projects_is_traced_too(calls, pytester, hook):
    pytester.makeconftest(f"import pytest\ndef note(): pass\n{hook}")
    assert "note" in calls()
