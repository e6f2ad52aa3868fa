"""The few ways in which our runs differ from plain pytest. `docs/verdicts.md` lists them."""

import os
from collections.abc import Generator
from typing import Any

import pytest

from ..channel import Channel
from ..internals.hypothesis import skip_shrinking
from ..internals.pytest import keep_packages_visible
from .options import NeutralOptions
from .timer import Timer


def name_of(node: pytest.Item | pytest.Collector) -> str:
    """pytest's id, counted from the project even where pytest's root lies above it."""
    start, root = node.config.invocation_params.dir, node.config.rootpath
    if start == root or not node.nodeid:
        return node.nodeid
    _, separator, rest = node.nodeid.partition("::")
    return os.path.relpath(node.path, start) + separator + rest


def family(test: str) -> str:
    """A test's id without its parameters."""
    path, separator, name = test.partition("::")
    return path + separator + name.partition("[")[0]


def ending_of(error: BaseException | None) -> str:
    """How a test's step failed, if it did."""
    is_check = error is None or isinstance(error, (AssertionError, pytest.fail.Exception))
    return "assertion" if is_check else "exception"


def may_change_the_outcome(config: pytest.Config) -> bool:
    """Whether a plugin can turn a failed run into a passed one as it ends, or the reverse."""
    hooks = config.hook.pytest_sessionfinish.get_hookimpls()
    codes = [getattr(hook.function, "__code__", None) for hook in hooks]
    return any(c and "exitstatus" in c.co_names and "_pytest" not in c.co_filename for c in codes)


class Conditions:
    """A pytest plugin. It limits each test's time, and reports the first failure."""

    def __init__(self, channel: Channel, timer: Timer, skip: list[str]) -> None:
        self._channel = channel
        self._timer = timer
        self._skip = set(skip)
        self._pid: int | None = os.getpid()
        self._test = ""
        self._ending = "assertion"
        #: How the last test that failed did so.
        self.failure = ""

    def report_next_failure(self) -> None:
        self._pid = os.getpid()

    def keep_failures_quiet(self) -> None:
        self._pid = None

    def _report(self, test: str, ending: str) -> None:
        self.failure = ending
        if self._pid == os.getpid():  # A test's own fork may run on through pytest.
            self._pid = None
            self._channel.send({"type": "failure", "test": test, "ending": ending})

    def pytest_addoption(self, pluginmanager: pytest.PytestPluginManager) -> None:
        pluginmanager.register(NeutralOptions())
        keep_packages_visible()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo is None and outcome.get_result().failed:
            if name_of(collector) in self._skip:
                outcome.force_result(pytest.CollectReport(collector.nodeid, "passed", None, []))
            else:
                self._report(name_of(collector), "collection")

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        skip_shrinking(session.items)
        if not self._skip:
            return
        names = [name_of(item) for item in session.items]
        # An id that differs on each collection stands for all the cases of its function.
        families = {family(test) for test in self._skip.difference(names)}
        for item, name in zip(session.items, names, strict=True):
            if name in self._skip or family(name) in families:
                item.add_marker(pytest.mark.skip(reason="it fails with no mutant"))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._test = name_of(item)
        self._timer.begin_test(self._test)
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and not hasattr(report, "wasxfail"):
            self._report(self._test, self._ending)

    @pytest.hookimpl(trylast=True, hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        yield
        self._ending = ending_of(call.excinfo and call.excinfo.value)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None, Any, None]:
        self._timer.begin_ending()
        yield
