"""Each test fails if pytest changes the private part that it is about."""

from types import SimpleNamespace

import pytest
from _pytest import nodes, pathlib

from mutsieve.internals.pytest import keep_packages_visible, skip_tracebacks, tear_down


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
