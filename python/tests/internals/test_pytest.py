"""Each test fails if pytest changes the private part that it is about."""

import sys
from types import SimpleNamespace

import pytest
from _pytest import nodes, pathlib
from _pytest.assertion import rewrite

from mutsieve.internals.pytest import (
    keep_cases,
    keep_packages_visible,
    rewrite_untraced,
    skip_tracebacks,
    tear_down,
)

CASES = """
import pytest
@pytest.mark.parametrize("n", [1, 2])
def test_direct(n): pass
"""


def test_a_failure_is_reported_by_its_type_alone(run_tests, monkeypatch):
    monkeypatch.setattr(nodes.Node, "_repr_failure_py", nodes.Node._repr_failure_py)
    texts = []

    class Plugin:
        def pytest_configure(self, config):
            skip_tracebacks(config)

        def pytest_runtest_logreport(self, report):
            texts.append(report.longreprtext)

    assert run_tests("def test_a(): 1 / 0", Plugin()) == {"test_a": "failed"}
    assert texts == ["", "ZeroDivisionError", ""]


def test_fixtures_are_torn_down_on_request(run_tests):
    events = []

    class Plugin:
        @pytest.fixture(scope="session")
        def server(self):
            yield
            events.append("stopped")

        def pytest_runtest_logfinish(self):
            events.append(tear_down(self.session))

        def pytest_sessionstart(self, session):
            self.session = session

    run_tests("def test_a(server): pass\ndef test_b(): pass", Plugin())
    assert events == ["stopped", True, True]
    assert not tear_down(SimpleNamespace())


def test_a_folder_of_tests_does_not_hide_the_package_of_its_name(tmp_path, monkeypatch):
    monkeypatch.setattr(pathlib, "module_name_from_path", pathlib.module_name_from_path)
    (tmp_path / "north/src/north").mkdir(parents=True)
    (tmp_path / "north/src/north/__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "north/src")
    keep_packages_visible()
    names = [
        pathlib.module_name_from_path(tmp_path / top / "test_a.py", tmp_path)
        for top in ("north", "south")
    ]
    assert names == ["_north.test_a", "south.test_a"]


@pytest.mark.parametrize(("wanted", "kept"), [({"2"}, [2]), ({"2", "other"}, [1, 2])])
def test_cases_are_dropped_only_if_all_the_wanted_ones_are_there(run_tests, wanted, kept):
    class Plugin:
        @pytest.hookimpl(trylast=True)
        def pytest_generate_tests(self, metafunc):
            keep_cases(metafunc, wanted)

    ran = run_tests(CASES, Plugin(), "-k", "test_direct")

    assert list(ran) == [f"test_direct[{n}]" for n in kept]


def test_a_test_file_is_rewritten_with_no_tracer(pytester, monkeypatch):
    tracers = []
    monkeypatch.setattr(rewrite, "_rewrite_test", rewrite._rewrite_test)
    monkeypatch.setattr(rewrite, "rewrite_asserts", lambda *_: tracers.append(sys.gettrace()))
    rewrite_untraced()
    pytester.makepyfile(test_shop="def test_it(): pass")
    outer = sys.gettrace()
    sys.settrace(getattr)  # It returns its third argument, which is None for a call.
    try:
        pytester.inline_run("--collect-only", "--assert=rewrite")
        tracers.append(sys.gettrace())
    finally:
        sys.settrace(outer)
    assert tracers == [None, getattr]
