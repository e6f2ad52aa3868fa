"""The private parts of unittest that mutsieve uses: how a suite handles its shared fixtures."""

from typing import Any
from unittest import TestCase, TestResult, TestSuite


class SharedFixtures:
    """The class and module fixtures of one run, in steps that `TestSuite.run` does not expose."""

    def __init__(self, result: TestResult) -> None:
        self._result: Any = result

    def set_up(self, suite: TestSuite, test: TestCase) -> bool:
        """Sets up what a test still lacks. False if that has failed, now or for an earlier test."""
        steps: Any = suite
        steps._handleModuleFixture(test, self._result)
        steps._handleClassSetUp(test, self._result)
        self._result._previousTestClass = type(test)
        return not (getattr(test, "_classSetupFailed", False) or self._result._moduleSetUpFailed)

    def move_to(self, suite: TestSuite, test: TestCase) -> bool:
        """Like `set_up`, after tearing down the last class if the test is of another."""
        steps: Any = suite
        steps._tearDownPreviousClass(test, self._result)
        return self.set_up(suite, test)

    def tear_down_class(self, suite: TestSuite) -> None:
        steps: Any = suite
        steps._tearDownPreviousClass(None, self._result)
        # A class with no fixtures stands in, so that the module still counts as set up.
        module = self._result._previousTestClass.__module__
        self._result._previousTestClass = type("TornDown", (), {"__module__": module})

    def tear_down_module(self, suite: TestSuite) -> None:
        steps: Any = suite
        steps._handleModuleTearDown(self._result)
        self._result._previousTestClass, self._result._moduleSetUpFailed = None, False


def unloaded_module(test: TestCase) -> str | None:
    """The module that a test stands in for, since its import failed or skipped it."""
    return test._testMethodName if type(test).__module__ == "unittest.loader" else None
