"""A host inside the project's own command for unittest, such as `manage.py test`."""

import itertools
import os
import sys
import unittest
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from ...channel import Message
from ...drivers import unittest as driver
from ...drivers.events import Driver, Listener
from ...internals.unittest import SharedFixtures
from ..oracles.outcomes import PROGRAM_FILE
from .host import Collected, Host
from .run import PROGRAM, Execution
from .timer import Interrupted


class _Collection(Listener):
    def __init__(self, request: Message, then: Callable[[Any], None]) -> None:
        super().__init__(request)
        self._then = then

    def collected(self, driver: Driver) -> None:
        self._then(driver)


class UnittestHost(Host):
    def collect(self, then: Callable[[], None]) -> None:
        def take_over(suite: driver.UnittestDriver) -> None:
            for name, test in zip(suite.names, suite.tests, strict=True):
                module, method = sys.modules[type(test).__module__], test.id().rpartition(".")[2]
                home = "." * bool(module.__package__) + module.__name__.rpartition(".")[2]
                self.tests[name] = Collected(module, type(test), method, {}, set(), home)
            then()

        self._result, self._suite = unittest.TestResult(), unittest.TestSuite()
        self._fixtures = SharedFixtures(self._result)
        self._modules = itertools.count()
        folder = os.path.join(self.scope.copy, self.start["folder"])
        # `observe` goes on after a module that cannot be imported.
        request = {**self.start, "folder": folder, "skip": [], "observe": True}
        driver.run(_Collection(request, take_over), False)

    def _passes(self, tests: Sequence[unittest.TestCase]) -> bool:
        result = self._result
        for outcomes in (result.errors, result.failures, result.skipped):
            outcomes.clear()
        # A class stays set up until a test of another one comes.
        has_run = [self._fixtures.move_to(self._suite, each) and each(result) for each in tests]
        stops = (Interrupted.__name__, MemoryError.__name__)
        self.was_interrupted |= any(each in text for _, text in result.errors for each in stops)
        is_ready = bool(tests) and False not in has_run
        return is_ready and not (result.errors or result.failures or result.skipped)

    def run_function(self, test: str, function: Callable[..., Any], run: Execution) -> bool:
        owner: Any = self.tests[test].owner
        return self._passes([owner(PROGRAM)])

    def run_module(self, test: str, text: str) -> bool:
        origin = self.tests[test].module
        module = ModuleType(f"{origin.__name__}_mutsieve_{next(self._modules)}")
        module.__package__, module.__file__ = origin.__package__, origin.__file__
        sys.modules[module.__name__] = module
        exec(compile(text, PROGRAM_FILE, "exec", dont_inherit=True), vars(module))
        suites: Any = unittest.defaultTestLoader.loadTestsFromModule(module)
        return self._passes([each for suite in suites for each in suite])
