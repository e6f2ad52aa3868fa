"""The driver for unittest, under any Python command: `manage.py test`, a script or `-m unittest`.

The command runs in this process, with its own discovery, runner and exit code. Only the loop of
`TestSuite.run` is replaced, for the first suite that the command runs.
"""

import os
import runpy
import sys
import traceback
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from contextlib import ExitStack
from importlib import import_module
from os import getpid
from typing import Any
from unittest import TestCase, TestResult, TestSuite

from ..bootstrap import guard
from ..internals import freezegun
from ..internals.hypothesis import skip_shrinking
from ..internals.unittest import SharedFixtures, unloaded_module
from . import command
from .events import Failure, Listener
from .unittest_django import DjangoRunner
from .unittest_names import is_among, name_of
from .unittest_outcomes import Error, describe, overhear

_run_plainly = TestSuite.run
_LEAVING_OUT = ("--ignore", "--deselect")


def _has_shared_fixtures(kind: type[TestCase]) -> bool:
    own = [base for base in kind.__mro__ if base is not TestCase]
    holders = [vars(each) for each in (*own, sys.modules.get(kind.__module__)) if each]
    hooks = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")
    return any(hook in holder for holder in holders for hook in hooks)


class UnittestDriver:
    def __init__(self, listener: Listener, left_out: set[str]) -> None:
        self.names: list[str] = []
        self.may_forgive = True
        self.has_run = False
        self.django = DjangoRunner(self._announce_collection)
        modules = map(import_module, listener.request.get("plugins", ()))
        self.plugins = [module.for_unittest() for module in modules]
        self._listener, self._left_out = listener, left_out
        self._skip = set(listener.request["skip"])
        self._root = guard().control.copy
        self._tests: list[TestCase] = []
        #: By suite, its inner suites and the positions of its tests. Each may have its own `run`.
        self._members: dict[int, list[TestSuite | int]] = {}
        self._seen: Counter[str] = Counter()
        self._kept: set[int] | None = None
        self._position = -1
        self._result: TestResult | None = None
        self._is_announced = self._is_stopped = self._is_skipped = False
        #: The class whose fixtures are set up, its suite, and the process that set them up.
        self._active: tuple[type[TestCase], TestSuite, int] | None = None
        self._module: str | None = None
        self._module_pid = 0
        self._last_failure: Failure | None = None

    @property
    def tests(self) -> Sequence[TestCase]:
        return self._tests

    def file_of(self, position: int) -> str:
        return os.path.join(self._root, self.names[position].partition("::")[0])

    def prepare_forks(self, order: Sequence[str] | None) -> bool:
        freezegun.remember_module_names()
        return order is None or list(order) == self.names

    def keep(self, positions: Sequence[int], direct: Container[str] = ()) -> None:
        self._kept = set(positions)

    def direct_seconds(self, position: int) -> float | None:
        """unittest's own reporting costs too little to avoid."""
        return None

    def stop(self) -> None:
        self._is_stopped = True

    def tear_down(self) -> None:
        self._tear_down_for(None)

    def _announce_collection(self) -> None:
        if not self._is_announced:
            self._is_announced = True
            self._listener.current.before_collection()

    def run_suite(self, suite: TestSuite, result: TestResult, debug: bool = False) -> TestResult:
        if result is self._result and id(suite) in self._members:
            self._run_members(suite, result)
        elif self.has_run or debug:
            _run_plainly(suite, result, debug)
        else:
            self._run_all(suite, result)
        return result

    def _run_all(self, suite: TestSuite, result: TestResult) -> None:
        self.has_run, self._result = True, result
        pid = self.django.databases_pid or getpid()
        self._fixtures = SharedFixtures(result)
        self._announce_collection()
        request = self._listener.current.request
        self._only = set(request["only"]) if "only" in request else {"."}
        result.failfast = False  # The listener decides when a run ends.
        self._collect(suite, result)
        is_unittests = self._listener.request["command"][1:3] == ["-m", "unittest"]
        self.may_forgive = not (is_unittests or self.django.is_strict)
        skip_shrinking(getattr(t, t.id().rpartition(".")[2], None) for t in self._tests)
        overhear(result, self._note_failure, self._note_skip)
        self._listener.current.collected(self)
        self._run_members(suite, result)
        self.tear_down()
        # What the runner has set up, such as a test database, is a fixture that all tests share.
        self._listener.current.before_shared_teardown(pid != getpid())
        self._listener.current.before_end()

    def _collect(self, suite: TestSuite, result: TestResult) -> None:
        request = self._listener.current.request
        members = self._members[id(suite)] = []
        for member in list(suite)[:: -1 if request.get("reverse") else 1]:
            if isinstance(member, Iterable):
                inner: Any = member
                members.append(inner)
                self._collect(inner, result)
                continue
            name = name_of(member, self._root)
            self._seen[name] += 1
            # A class that two modules import runs twice.
            name += f"[{self._seen[name]}]" * (self._seen[name] > 1)
            if is_among(name, self._left_out):
                continue
            if unloaded_module(member):
                self._report_unloaded(member, name, result)
            elif is_among(name, self._only):
                members.append(len(self._tests))
                self._tests.append(member)
                self.names.append(name)

    def _report_unloaded(self, stand_in: TestCase, path: str, result: TestResult) -> None:
        listener = self._listener.current
        holds_chosen = any(each.startswith(f"{path}::") for each in self._only)
        is_needed = holds_chosen or is_among(path, self._only) or listener.request.get("importsAll")
        if not is_needed or path in self._skip:
            return
        known = len(result.errors)
        stand_in(result)
        for _, message in result.errors[known:]:
            listener.failed(Failure(path, "collection", message))
            self._is_stopped = not listener.request.get("observe")

    def _run_members(self, suite: TestSuite, result: TestResult) -> None:
        for member in self._members[id(suite)]:
            if self._is_stopped or result.shouldStop:
                return
            if not isinstance(member, int):
                member(result)
            elif self._kept is None or member in self._kept:
                self._run_test(suite, member, result)

    def _run_test(self, suite: TestSuite, position: int, result: TestResult) -> None:
        test, name = self._tests[position], self.names[position]
        self._tear_down_for(test)  # A fork may have skipped the last test of a class.
        self._position, self._is_skipped = position, False
        self._listener.current.before_test(position)
        with ExitStack() as watching:
            for plugin in self.plugins:
                watching.enter_context(plugin.around_test(name, self.file_of(position), self._fail))
            if name in self._skip:
                result.addSkip(test, "it fails with no mutant")
            elif self._set_up(suite, test):
                test(result)
            self._listener.current.before_teardown(position)
            self._tear_down_for(next(iter(self._tests[position + 1 : position + 2]), None))
        self._listener.current.after_test(position, self._is_skipped)

    def _set_up(self, suite: TestSuite, test: TestCase) -> bool:
        kind, is_new = type(test), self._active is None
        if self._module is None:
            self._module, self._module_pid, self._last_failure = kind.__module__, getpid(), None
        self._active = self._active or (kind, suite, getpid())
        self._suite = suite
        is_ready = self._fixtures.set_up(suite, test)
        if is_new and _has_shared_fixtures(kind):
            self._listener.current.after_shared_set_up()
        # unittest reports a failed or skipped set-up once, and it holds for each of its tests.
        if not is_ready and self._last_failure:
            self._listener.current.failed(self._last_failure._replace(name=self._name))
        self._is_skipped |= not is_ready
        return is_ready

    def _tear_down_for(self, following: TestCase | None) -> None:
        """Tears down the shared fixtures that the following test does not use."""
        listener = self._listener.current
        if self._active and self._active[0] is not type(following):
            (kind, suite, pid), self._active = self._active, None
            is_shared = _has_shared_fixtures(kind)
            if is_shared:
                listener.before_shared_teardown(pid != getpid())
            self._fixtures.tear_down_class(suite)
            if is_shared:
                listener.after_shared_teardown()
        if self._module and self._module != type(following).__module__:
            module, self._module = sys.modules.get(self._module), None
            is_shared = hasattr(module, "setUpModule") or hasattr(module, "tearDownModule")
            if is_shared:
                listener.before_shared_teardown(self._module_pid != getpid())
            self._fixtures.tear_down_module(self._suite)
            if is_shared:
                listener.after_shared_teardown()

    @property
    def _name(self) -> str:
        return self.names[self._position] if self._position >= 0 else ""

    def _fail(self, message: str, ending: str = "assertion") -> None:
        self._last_failure = Failure(self._name, ending, message)
        self._listener.current.failed(self._last_failure)

    def _note_failure(self, test: TestCase, error: Error) -> None:
        ending, message = describe(test, error, bool(self._listener.current.request.get("explain")))
        self._fail(message, ending)

    def _note_skip(self) -> None:
        self._is_skipped, self._last_failure = True, None


def _without_left_out(arguments: list[str]) -> tuple[list[str], set[str]]:
    """Takes out pytest's two options for leaving tests out, which unittest lacks."""
    kept, left_out, remaining = list[str](), set[str](), iter(arguments)
    for argument in remaining:
        option, _, value = argument.partition("=")
        if option in _LEAVING_OUT:
            left_out.add(os.path.normpath(value or next(remaining, "-")))
        else:
            kept.append(argument)
    return kept, left_out


def _execute(arguments: list[str]) -> int:
    """Does what `python` does with these arguments, and returns its exit code."""
    try:
        if arguments[0] == "-m":
            sys.argv, sys.path[0] = arguments[1:], os.getcwd()
            runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv, sys.path[0] = arguments, os.path.dirname(os.path.realpath(arguments[0]))
            runpy.run_path(os.path.abspath(arguments[0]), run_name="__main__")
    except SystemExit as ending:
        if isinstance(ending.code, int | None):
            return (ending.code or 0) & 0xFF
        print(ending.code, file=sys.stderr)
        return 1
    except Exception:
        traceback.print_exc()
        return 1
    return 0


def run(listener: Listener, is_project_loaded: bool) -> int:
    request = listener.request
    request["arguments"], left_out = _without_left_out(request["arguments"])
    driver = UnittestDriver(listener, left_out)
    setattr(TestSuite, "run", lambda *given, **named: driver.run_suite(*given, **named))  # noqa: B010
    os.chdir(request["folder"])
    os.environ["PWD"] = os.getcwd()
    code = _execute([*request["command"][1:], *request["arguments"]])
    for plugin in driver.plugins:
        plugin.after_tests()
    # The script has left its tests to other programs, so it counts as a plain command.
    return command.run(listener, False) if code == 0 and not driver.has_run else code
