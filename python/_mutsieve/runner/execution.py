"""Runs the tests of one trial, and finds out whether a failure is the mutant's doing."""

import gc
import sys
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pytest

from _mutsieve.bootstrap import guard
from _mutsieve.channel import Message
from _mutsieve.runner.convoy import Convoy, allows_convoys
from _mutsieve.runner.limits import Limits
from _mutsieve.runner.state import StateReader
from _mutsieve.runner.swap import Swap
from _mutsieve.runner.trial import Trial


class Execution:
    """A pytest plugin."""

    def __init__(self, limits: Limits, state: StateReader) -> None:
        self.uncollectable: list[str] = []
        self._watches_values = False
        self._limits = limits
        self._state = state
        self._has_failed = False
        self._changed_values: list[int] = []
        self._shared_values: dict[object, tuple[object, int]] = {}
        self._may_keep_session = True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.uncollectable.append(report.nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and not hasattr(report, "wasxfail"):
            self._has_failed = True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        writes = guard().lasting_writes
        outcome = yield
        if not self._watches_values or fixturedef.scope == "function" or outcome.excinfo:
            return
        if guard().lasting_writes != writes:
            self._may_keep_session = False  # Its files are removed after each trial.
        # Tests that share a fixture can pass state through its value.
        value, key = outcome.get_result(), object()
        self._shared_values[key] = value, self._state.of_value(value)
        request.addfinalizer(lambda: self._note_change(*self._shared_values.pop(key)))

    def _note_change(self, value: object, before: int) -> None:
        if (after := self._state.of_value(value)) != before:
            self._changed_values.append(after)

    def state(self) -> str:
        """A digest of the project's state, and of each shared value that a test has changed."""
        for value, before in self._shared_values.values():
            self._note_change(value, before)
        return str(hash((self._state.of_process(), *self._changed_values)))

    @contextmanager
    def _watched(self, item: pytest.Item) -> Iterator[None]:
        self._limits.begin_test(item.nodeid)
        # Parameters outlive their test: other tests and later runs get the same objects.
        callspec = getattr(item, "callspec", None) if self._watches_values else None
        before = self._state.of_value(callspec.params) if callspec else 0
        try:
            yield
        finally:
            if callspec:
                self._note_change(callspec.params, before)
            _forget_instance(item)

    def _fails(self, item: pytest.Item, following: Any) -> bool:
        self._has_failed = False
        with self._watched(item):
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        return self._has_failed

    def _first_to_fail(self, items: list[pytest.Item]) -> pytest.Item | None:
        may_share_turns = bool(items) and allows_convoys(items[0].config)
        index = 0
        while index < len(items):
            # Naming the parent as what follows keeps the shared fixtures for a recheck.
            following = items[index + 1] if index + 1 < len(items) else items[index].parent
            take_turn = partial(self._fails, items[index], following)
            convoy = Convoy(items, index)
            is_shared = may_share_turns and convoy.has_follower()
            if convoy.run(take_turn, self._watched) if is_shared else take_turn():
                return items[convoy.position]
            index = convoy.position + 1
        return None

    def _recheck(self, item: pytest.Item, swap: Swap) -> str:
        """Runs a failed test again, here and now: twice without the mutant, then with it."""
        swap.revert()
        # Twice, so that a test which simply alternates cannot pass for a kill.
        if self._fails(item, item.parent) or self._fails(item, item.parent):
            return "fails-without"
        swap.apply()
        return "confirmed" if self._fails(item, item.parent) else "passes-with"

    def run_in_place(self, items: list[pytest.Item], trial: Trial) -> Message:
        """As pytest's own loop does it."""
        failed = None
        for index, item in enumerate(items):
            following = items[index + 1] if index + 1 < len(items) else None
            if self._fails(item, following) and failed is None:
                failed = item.nodeid
                if not trial.observe:
                    break
        self._limits.outside_tests()
        return {"failed": failed}

    def run_in_fork(self, items: list[pytest.Item], trial: Trial, swap: Swap | None) -> Message:
        self._watches_values = trial.compare_state or trial.stay
        result: Message = {"failed": None}
        if item := self._first_to_fail(items):
            result = {"failed": item.nodeid}
            if swap and swap.is_reversible and item.nodeid not in trial.trusted:
                result["recheck"] = self._recheck(item, swap)
        # After a kill, session fixtures such as a test database can serve the fork's next trial.
        keeps = trial.stay and self._may_keep_session and result.get("recheck") == "confirmed"
        if items and not self.tear_down(items[-1].session, keeps) and result["failed"] is None:
            result["failed"] = items[-1].nodeid
        if trial.reuse and result.get("recheck") != "confirmed":
            return result  # A new fork will decide, so nothing more is asked of this one.
        if result["failed"] is None:
            result["doubt"] = _what_an_exit_would_meet()
        if swap:
            swap.revert()
        if trial.stay or (trial.compare_state and result["failed"] is None):
            result["state"] = self.state()
        return result

    def tear_down(self, session: Any, keeps_session: bool = False) -> bool:
        try:
            session._setupstate.teardown_exact(session if keeps_session else None)
        except BaseException:
            return False
        return True


def _forget_instance(item: Any) -> None:
    """Gives a test method a new `self` if it runs again. Hypothesis insists on the same one."""
    if type(item) is pytest.Function and item.cls and not hasattr(item.obj, "hypothesis"):
        vars(item).pop("_instance", None)
        item._obj = None


def _what_an_exit_would_meet() -> str | None:
    """A fork skips the interpreter's exit, where these can still fail or hang a run."""
    unraisable: list[object] = []
    hook, sys.unraisablehook = sys.unraisablehook, unraisable.append
    gc.collect()
    sys.unraisablehook = hook
    if unraisable:
        return "an object failed as it was destroyed"
    for thread in threading.enumerate():
        if thread is not threading.main_thread() and not thread.daemon:
            thread.join(0.05)
            if thread.is_alive() and not thread.name.startswith("ThreadPoolExecutor"):
                return "a thread outlived the tests"
    return None
