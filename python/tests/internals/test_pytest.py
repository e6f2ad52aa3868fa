"""Each test fails if pytest changes the private part that it is about."""

import sys
import warnings
from types import SimpleNamespace

import pytest
from _pytest import nodes, pathlib
from _pytest.assertion import rewrite

from mutsieve.internals.pytest import (
    direct_arguments,
    keep_cases,
    keep_packages_visible,
    prepare_rerun,
    rewrite_untraced,
    run_phases,
    skip_tracebacks,
    tear_down,
    warning_filters,
)

CASES = """
import pytest
@pytest.fixture
def doubled(request): return 2 * request.param
def test_plain(): pass
@pytest.mark.parametrize("n", [1, 2])
def test_direct(n): pass
@pytest.mark.parametrize("doubled", [1], indirect=True)
def test_indirect(doubled): pass
def test_fixture(tmp_path): pass
"""


@pytest.fixture
def with_items(run_tests):
    """Collects some tests, and gives what a function makes of them in place of pytest's loop."""

    def collect(source, function, *arguments):
        results = []

        class Plugin:
            def pytest_runtestloop(self, session):
                results.append(function(*session.items))
                return True

        run_tests(source, Plugin(), *arguments)
        [result] = results
        return result

    return collect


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


def test_phases_run_with_new_fixtures_each_time_and_no_hooks(with_items):
    source = """
        import pytest
        events = []
        @pytest.fixture
        def basket(tmp_path):
            yield []
            events.append("emptied")
        def test_a(basket):
            basket.append(1)
            events.append(len(basket))
            raise KeyError
        """

    def run_twice(item):
        for _ in range(2):
            with pytest.raises(KeyError):
                run_phases(item, None, item.runtest)
        return item.module.events

    assert with_items(source, run_twice) == [1, "emptied", 1, "emptied"]


@pytest.mark.parametrize(
    "source",
    [
        "class TestA:\n    def test_a(self):\n        assert not vars(self)\n        self.n = 1",
        'n = 1\ndef f():\n    """\n    >>> n\n    1\n    >>> n = 2\n    """',
    ],
    ids=["method", "doctest"],
)
def test_a_rerun_starts_from_what_was_collected(with_items, source):
    def run_twice(item):
        for _ in range(2):
            prepare_rerun(item)
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
        return item.session.testsfailed

    assert with_items(source, run_twice, "--doctest-modules") == 0


def test_only_a_test_with_no_fixture_has_direct_arguments(with_items):
    found = with_items(CASES, lambda *items: [direct_arguments(item) for item in items])

    assert found == [{}, {"n": 1}, {"n": 2}, None, None]
    assert direct_arguments(SimpleNamespace(fixturenames=["n"])) is None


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


def test_a_test_gets_the_warning_filters_of_its_markers(pytester):
    item = pytester.getitem(
        "import pytest\n@pytest.mark.filterwarnings('error')\ndef test_func(): 0"
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with pytest.raises(UserWarning), warning_filters(item):
            warnings.warn("old", stacklevel=1)
