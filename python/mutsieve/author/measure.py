"""A plugin for pytest and the unittest driver that measures one file, in all and for each test.

MUTSIEVE_MEASURE names the file, and MUTSIEVE_MEASURE_REPORT where the answer goes. Measuring starts
as the plugin is imported, because other plugins may import the project.
"""

import json
import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import coverage
import pytest

from ..channel import Message
from ..internals.coverage import StatementMap


class Measurement:
    def __init__(self, source: str, report_path: str) -> None:
        self._source = source
        self._report_path = report_path
        self._pid = os.getpid()
        pattern = "".join("?" if character in "[]*" else character for character in source)
        # The default tracer from Python 3.14 on cannot tell one test from another.
        os.environ["COVERAGE_CORE"] = "ctrace"
        self.coverage = coverage.Coverage(
            data_file=None, config_file=False, branch=True, include=[pattern]
        )
        self.coverage.set_option("run:disable_warnings", ["no-data-collected"])
        with suppress(coverage.CoverageException):
            own_settings = coverage.Coverage(data_file=None)
            for option in ("report:exclude_lines", "report:partial_branches"):
                self.coverage.set_option(option, own_settings.get_option(option))
        self.coverage.start()

    def _runs(self) -> dict[str, Message]:
        data = self.coverage.get_data()
        statements = StatementMap(self._source, self.coverage)
        runs = {}
        for context in data.measured_contexts():
            data.set_query_context(context)
            if lines := data.lines(self._source):
                runs[context] = {
                    "lines": statements.lines(lines),
                    "branches": statements.branches(data.arcs(self._source) or []),
                }
        return runs

    @contextmanager
    def around_test(self, name: str, *_: object) -> Iterator[None]:
        self.coverage.switch_context(name)
        yield
        self.coverage.switch_context("")

    def after_tests(self) -> None:
        if os.getpid() != self._pid:
            return
        self.coverage.stop()
        # With no data at all, coverage.py would not know that branches were asked for.
        self.coverage.get_data().add_arcs({self._source: []})
        self.coverage.json_report([self._source], outfile=self._report_path)
        with open(self._report_path, encoding="utf-8") as file:
            [found] = json.load(file)["files"].values()
        report = {
            "lines": found["summary"]["num_statements"],
            "branches": found["summary"].get("num_branches", 0),
            "missedLines": found["missing_lines"],
            "missedBranches": found.get("missing_branches", []),
            "runs": self._runs(),
        }
        with open(self._report_path, "w", encoding="utf-8") as file:
            json.dump(report, file)


_measurement = Measurement(
    os.path.realpath(os.environ["MUTSIEVE_MEASURE"]), os.environ["MUTSIEVE_MEASURE_REPORT"]
)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, None]:
    with _measurement.around_test(item.nodeid):
        yield


def pytest_unconfigure() -> None:
    _measurement.after_tests()


def for_unittest() -> Measurement:
    return _measurement
