"""The driver for pytest. `docs/verdicts.md` lists how its runs differ from plain pytest's."""

import os
import sys
from collections.abc import Container, Generator, Sequence
from contextlib import suppress
from os import getpid
from typing import Any

import pytest

from ..internals import freezegun
from ..internals.hypothesis import skip_shrinking
from ..internals.pytest import direct_arguments, keep_packages_visible, skip_tracebacks, tear_down
from . import pytest_direct
from .events import Failure, Listener
from .pytest_names import family, name_of, with_lost_families
from .pytest_options import NeutralOptions
from .pytest_selection import Selection
from .pytest_untraced import UntracedWork

Wrapper = Generator[None, Any, None]


def _ending_of(error: BaseException | None) -> str:
    """A doctest that prints something else has failed a check, as an assertion does."""
    failures = getattr(error, "failures", None)
    first = failures[0] if isinstance(failures, list) and failures else error
    is_check = first is None or isinstance(first, (AssertionError, pytest.fail.Exception))
    return "assertion" if is_check or type(first).__name__ == "DocTestFailure" else "exception"


def _may_forgive(config: pytest.Config) -> bool:
    hooks = config.hook.pytest_sessionfinish.get_hookimpls()
    codes = [getattr(hook.function, "__code__", None) for hook in hooks]
    return any(c and "exitstatus" in c.co_names and "_pytest" not in c.co_filename for c in codes)


class PytestDriver:
    """A pytest plugin."""

    def __init__(self, listener: Listener) -> None:
        self.names: list[str] = []
        self.may_forgive = False
        self._listener = listener
        self._skip = set(listener.request["skip"])
        self._items: list[pytest.Item] = []
        self._positions: dict[int, int] = {}
        self._position = -1
        self._is_skipped = self._is_in_own_loop = False
        self._kept: Sequence[int] = ()
        self._direct: Container[str] = ()
        self._seconds: dict[str, float] = {}
        self._ending = "assertion"
        self._prepared: Listener | None = None

    def file_of(self, position: int) -> str:
        return str(self._items[position].path)

    def prepare_forks(self, order: Sequence[str] | None) -> bool:
        freezegun.remember_module_names()
        for item in self._items:
            with suppress(Exception):
                _ = item.location  # pytest would work it out again in each fork.
        if order is None or len(order) != len(self._items):
            return order is None
        places = {name: position for position, name in enumerate(order)}
        if len(places) == len(order):
            known = [places.get(name, at) for at, name in enumerate(self.names)]
            self._session.items.sort(key=lambda item: known[self._positions[id(item)]])
        self._number_tests()
        self.names = list(order)
        return True

    def keep(self, positions: Sequence[int], direct: Container[str] = ()) -> None:
        self._kept, self._direct = positions, direct

    def direct_seconds(self, position: int) -> float | None:
        item = self._items[position]
        if not pytest_direct.is_plain(item):
            return None
        has_fixtures = direct_arguments(item) is None
        return sum(self._seconds.values()) if has_fixtures else self._seconds.get("call")

    def stop(self) -> None:
        self._session.shouldfail = "stopping at the first failure"

    def tear_down(self) -> None:
        tear_down(self._session)

    def _number_tests(self) -> None:
        self._items = list(self._session.items)
        self._positions = {id(item): at for at, item in enumerate(self._items)}
        self.names = [name_of(item) for item in self._items]

    def _current(self) -> Listener:
        """The listener, with pytest set up for it. A fork may have brought a new one."""
        listener = self._listener.current
        if listener is not self._prepared:
            self._prepared = listener
            if "only" in listener.request:
                self._session.config.pluginmanager.register(Selection(listener.request))
        return listener

    def pytest_addoption(self, pluginmanager: pytest.PytestPluginManager) -> None:
        pluginmanager.register(NeutralOptions())
        keep_packages_visible()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> Wrapper:
        self._session, config = session, session.config
        # The listener decides when a run ends. With -x, pytest would tear all fixtures down first.
        config.option.maxfail = 0
        self.may_forgive = _may_forgive(config)
        skip_tracebacks(config, lambda: not self._listener.current.request.get("explain"))
        self._listener.current.before_collection()
        self._current()
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self) -> None:
        self._current()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        outcome = yield
        listener = self._current()
        if outcome.excinfo is None and (report := outcome.get_result()).failed:
            if name_of(collector) in self._skip:
                outcome.force_result(pytest.CollectReport(collector.nodeid, "passed", None, []))
            else:
                listener.failed(Failure(name_of(collector), "collection", report.longreprtext))
                # Each later file would import the broken module again.
                if not (listener.request.get("observe") or _may_forgive(collector.config)):
                    self.stop()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Wrapper:
        config, listener = session.config, self._listener.current
        if listener.request.get("observe"):
            config.option.continue_on_collection_errors = True
        if listener.request.get("reverse"):
            session.items.reverse()
        self.may_forgive = _may_forgive(config)
        self._number_tests()
        skip_shrinking(self._items)
        skip = with_lost_families(self._skip, self.names)
        for item, name in zip(self._items, self.names, strict=True) if skip else ():
            if name in skip or family(name) in skip:
                item.add_marker(pytest.mark.skip(reason="it fails with no mutant"))
        # Registered last, so that it encloses what every other plugin does around a test.
        config.pluginmanager.register(_AroundTest(self))
        listener.collected(self)
        yield

    def around_test(self, item: pytest.Item) -> Wrapper:
        position = self._position = self._positions.get(id(item), self._position)
        self._is_skipped, self._seconds = False, {}
        self._listener.current.before_test(position)
        if self.names[position] in self._direct and not self._is_in_own_loop:
            self._run(self._kept)
        outcome = yield
        if outcome.excinfo is None:
            self._listener.current.after_test(position, self._is_skipped)
            if self._kept and not self._is_in_own_loop:
                self._run(self._kept[1:])
                del self._session.items[position + 1 :]  # pytest's own loop must find no more.

    def _run(self, positions: Sequence[int]) -> None:
        """Each test ends as it does in the suite: with the fixtures that its successor needs."""
        self._is_in_own_loop = True
        listener = self._listener.current
        for position in positions:
            if self._session.shouldfail:
                return
            item = self._items[position]
            following = self._items[position + 1] if position + 1 < len(self._items) else None
            if self.names[position] not in self._direct:
                tear_down(self._session, keeping=item.parent)
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
                continue
            self._position = position
            listener.before_test(position)
            if (error := pytest_direct.call(item, following)) is not None:
                listener.failed(
                    Failure(self.names[position], _ending_of(error), type(error).__name__)
                )
            listener.after_test(position, False)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        if fixturedef.scope == "function":
            yield
            return
        listener, pid = self._listener, getpid()
        # Finalizers run last first, so these two enclose the fixture's own teardown.
        request.addfinalizer(lambda: listener.current.after_shared_teardown())
        yield
        request.addfinalizer(lambda: listener.current.before_shared_teardown(pid != getpid()))
        listener.current.after_shared_set_up()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self) -> None:
        self._listener.current.before_teardown(self._position)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        self._ending = _ending_of(call.excinfo.value) if call.excinfo else "assertion"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._seconds[report.when or ""] = report.duration
        if report.passed or hasattr(report, "wasxfail"):
            return
        self._is_skipped |= report.skipped
        if report.failed:
            failure = Failure(self.names[self._position], self._ending, report.longreprtext)
            self._listener.current.failed(failure)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Wrapper:
        self._listener.current.before_end()
        yield


class _AroundTest:
    def __init__(self, driver: PytestDriver) -> None:
        self._driver = driver

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        yield from self._driver.around_test(item)


def run(listener: Listener, is_project_loaded: bool) -> int:
    """Runs the suite with the command line of `python -m pytest`, and returns its exit code."""
    arguments = listener.request["arguments"]
    sys.argv = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py"), *arguments]
    plugins: list[object] = [PytestDriver(listener)]
    # pytest's own work runs the project's code if that is one of its dependencies.
    if sys.gettrace() and not is_project_loaded:
        plugins.append(UntracedWork())
    return int(pytest.main(arguments, plugins=plugins))
