"""Reports each test of a run: its outcome, its time and, if the run is traced, what it used."""

import resource
import sys
from collections.abc import Generator
from time import CLOCK_MONOTONIC, clock_gettime, process_time
from typing import Any, Protocol

import pytest

from ..channel import Channel, Message
from .conditions import ending_of, name_of

_MESSAGE_CHARACTERS = 4000


def now() -> float:
    # Libraries that freeze time leave this clock alone.
    return clock_gettime(CLOCK_MONOTONIC)


class Details(Protocol):
    """Adds fields to the reports."""

    def after_collection(self) -> Message: ...
    def after_test(self, item: pytest.Item) -> Message: ...
    def at_exit(self) -> Message: ...


class Observer:
    """A pytest plugin. The run goes on whatever fails."""

    def __init__(self, channel: Channel, details: Details | None = None) -> None:
        self._channel = channel
        self._details = details
        self._started = now()
        self._reports: list[pytest.TestReport] = []
        self._endings: dict[str | None, str] = {}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        collector.config.option.maxfail = 0
        outcome = yield
        if outcome.excinfo is None and (report := outcome.get_result()).failed:
            message = report.longreprtext[-_MESSAGE_CHARACTERS:]
            self._channel.send(
                {"type": "uncollectable", "id": name_of(collector), "message": message}
            )

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        session.config.option.continue_on_collection_errors = True
        self._channel.send(
            {
                "type": "collected",
                "count": len(session.items),
                "seconds": now() - self._started,
                **(self._details.after_collection() if self._details else {}),
            }
        )
        yield

    @pytest.hookimpl(trylast=True, hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        yield
        if call.excinfo:
            self._endings.setdefault(call.when, ending_of(call.excinfo and call.excinfo.value))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._reports, self._endings = [], {}
        started, cpu_started = now(), process_time()
        yield
        failures = [r for r in self._reports if r.failed and not hasattr(r, "wasxfail")]
        is_skipped = any(r.skipped and not hasattr(r, "wasxfail") for r in self._reports)
        self._channel.send(
            {
                "type": "test",
                "id": name_of(item),
                "path": str(item.path),
                "outcome": "failed" if failures else "skipped" if is_skipped else "passed",
                "message": failures[0].longreprtext[-_MESSAGE_CHARACTERS:] if failures else "",
                "ending": self._endings.get(failures[0].when, "assertion") if failures else None,
                "seconds": max(now() - started, process_time() - cpu_started),
                **(self._details.after_test(item) if self._details else {}),
            }
        )

    def finish(self) -> None:
        details = self._details.at_exit() if self._details else {}
        files = {
            name: vars(module).get("__file__")
            for name, module in list(sys.modules.items())
            if type(module) is type(sys)
        }
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        self._channel.send(
            {
                "type": "finished",
                "modules": {name: path for name, path in files.items() if isinstance(path, str)},
                "peakBytes": peak * (1 if sys.platform == "darwin" else 1024),
                **details,
            }
        )
