"""Reports each test of a run with no mutant: its outcome, its time and what it used."""

import resource
import sys
from collections.abc import Generator
from time import CLOCK_MONOTONIC, clock_gettime, process_time
from typing import Any

import pytest

from _mutsieve.channel import Channel, Message
from _mutsieve.runner.recorder import Recorder

_MESSAGE_CHARACTERS = 4000


def _now() -> float:
    # Libraries that freeze time leave this clock alone.
    return clock_gettime(CLOCK_MONOTONIC)


class Observer:
    """A pytest plugin."""

    def __init__(self, channel: Channel, recorder: Recorder | None) -> None:
        self._channel = channel
        self._recorder = recorder
        self._started = _now()
        self._reports: list[pytest.TestReport] = []

    def _harvest(self) -> Message:
        return self._recorder.harvest() if self._recorder else {"uses": {}, "opaque": False}

    def collected(self, config: pytest.Config, count: int) -> None:
        self._channel.send(
            {
                "type": "collected",
                "count": count,
                "root": str(config.rootpath),
                "seconds": _now() - self._started,
                **self._harvest(),
            }
        )

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            message = report.longreprtext[-_MESSAGE_CHARACTERS:]
            self._channel.send({"type": "uncollectable", "id": report.nodeid, "message": message})

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._reports = []
        started, processor_started = _now(), process_time()
        yield
        failures = [report for report in self._reports if report.failed]
        is_skipped = any(r.skipped and not hasattr(r, "wasxfail") for r in self._reports)
        self._channel.send(
            {
                "type": "test",
                "id": item.nodeid,
                "path": str(item.path),
                "outcome": "failed" if failures else "skipped" if is_skipped else "passed",
                "message": failures[0].longreprtext[-_MESSAGE_CHARACTERS:] if failures else "",
                "seconds": max(_now() - started, process_time() - processor_started),
                **self._harvest(),
            }
        )

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        recorder = self._recorder
        if recorder is None or fixturedef.scope == "function":
            yield
            return
        # Finalizers run last first, so these two enclose the fixture's own teardown.
        request.addfinalizer(recorder.end_shared)
        recorder.begin_shared()
        yield
        recorder.end_shared()
        request.addfinalizer(recorder.begin_shared)

    def finish(self) -> None:
        harvest = self._harvest()
        if self._recorder:
            self._recorder.close()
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
                **harvest,
            }
        )
