"""Spares pytest's own work the tracer of a baseline, which makes it more than twice as slow."""

import gc
import sys
from collections.abc import Generator
from typing import Any

import pytest

from ..internals.pytest import rewrite_untraced
from .pytest_names import other_hooks

_PHASES = [f"pytest_runtest_{name}" for name in ("setup", "call", "teardown")]
_BETWEEN_PHASES = [
    *(f"pytest_runtest_{name}" for name in ("protocol", "logstart", "makereport", "logreport")),
    *("pytest_report_teststatus", "pytest_exception_interact"),
]


class UntracedWork:
    """A pytest plugin. It acts only where no code of the project's or of a plugin can run."""

    def __init__(self) -> None:
        self._tracer = sys.gettrace()
        self._is_suspended = self._was_collecting = False
        self._is_making_items = self._are_reports_pytests_own = False
        rewrite_untraced()

    def _suspend(self) -> None:
        if self._tracer and sys.gettrace() is self._tracer:
            sys.settrace(None)
            self._is_suspended, self._was_collecting = True, gc.isenabled()
            gc.disable()  # The collector may run a finalizer of the project's.

    def _resume(self) -> None:
        if self._is_suspended:
            self._is_suspended = False
            if self._was_collecting:
                gc.enable()
            sys.settrace(self._tracer)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_pycollect_makeitem(self) -> Generator[None, Any, None]:
        self._is_making_items = True
        yield
        self._is_making_items = False
        self._resume()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> Generator[None, Any, None]:
        """Once the parameters and their ids are known, pytest only makes an item for each case."""
        self._resume()
        yield
        if self._is_making_items and metafunc.cls is None:
            self._suspend()

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        hooks = session.config.hook
        around = (each for name in _PHASES for each in other_hooks(hooks, name))
        self._are_reports_pytests_own = not (
            any(each.hookwrapper or getattr(each, "wrapper", False) for each in around)
            or any(other_hooks(hooks, name) for name in _BETWEEN_PHASES)
        )

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logstart(self) -> None:
        if self._are_reports_pytests_own:
            self._suspend()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def _phase(self) -> Generator[None, Any, None]:
        self._resume()
        outcome = yield
        # The report of an exception may show the project's objects.
        if self._are_reports_pytests_own and outcome.excinfo is None:
            self._suspend()

    pytest_runtest_setup = pytest_runtest_call = pytest_runtest_teardown = _phase

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            self._resume()  # pytest now lets go of the fixtures' values.
