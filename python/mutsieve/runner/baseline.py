"""Adds to each report of a traced run what was used, and how the shared state changed."""

from collections.abc import Generator
from time import process_time
from typing import Any

import pytest

from ..channel import Message
from ..control import Records
from ..isolation import audit
from ..isolation.checkpoint import Checkpoint, Folders
from ..isolation.guard import Guard
from ..tracing.recorder import Recorder
from .state import State

# Where a project holds much, its state is read after several tests at once.
_FREE_READING_SECONDS = 0.002
_TESTING_FOR_EACH_READING = 5


class Baseline:
    """A pytest plugin."""

    def __init__(self, guard: Guard, recorder: Recorder) -> None:
        self._guard = guard
        self._recorder = recorder
        self._state = State(guard.control, recorder.tracer.files)
        self._events = Records(guard.control.events_path)
        self._values: dict[str, dict[str, int]] = {}
        self._next_reading = 0.0

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            yield
            return
        # Finalizers run last first, so these two enclose the fixture's own teardown.
        request.addfinalizer(self._recorder.end_shared)
        self._recorder.begin_shared()
        outcome = yield
        self._recorder.end_shared()
        request.addfinalizer(self._recorder.begin_shared)
        if outcome.excinfo is None:
            self._state.add_fixture(request, outcome.get_result())

    def after_collection(self) -> Message:
        with audit.Unheard():
            used = self._recorder.pause()
            self._recorder.is_in_tests = True
            self._values, values = self._state.values(), self._state.values_as_text()
            self._files = Checkpoint(Folders.of(self._guard.control, saves=False))
            self._written()
        self._recorder.resume()
        return {**used, "values": values, "opened": list(self._recorder.tracer.opened)}

    def _written(self) -> list[str]:
        self._guard.report_again()
        return [detail for kind, detail in self._events.take() if kind == "dirty"]

    def after_test(self, item: pytest.Item) -> Message:
        with audit.Unheard():
            used = self._recorder.pause()
            if (started := process_time()) >= self._next_reading:
                used["stateChange"] = self._state_change()
                cost = process_time() - started
                wait = cost * _TESTING_FOR_EACH_READING if cost > _FREE_READING_SECONDS else 0
                self._next_reading = process_time() + wait
        self._recorder.resume()
        return used

    def _state_change(self) -> str:
        """A digest of what has changed since the last reading. It is empty if nothing has."""
        before, self._values = self._values, self._state.values()
        changes: list[object] = [
            (path, name, value)
            for path, names in self._values.items()
            if names is not before.get(path)
            for name, value in names.items()
            if before.get(path, {}).get(name) != value
        ]
        if written := self._written():
            changes += self._files.take(written)
        return str(hash(frozenset(changes))) if changes else ""

    def at_exit(self) -> Message:
        with audit.Unheard():
            used = self._recorder.pause()
            self._recorder.close()
        return used
