"""Adds to each report of a traced run what was used, and how the shared state changed."""

import sys
from collections.abc import Generator, Iterable
from time import process_time
from typing import Any

import pytest

from ..channel import Message
from ..control import Records
from ..internals.pytest import rewrite_untraced
from ..isolation import audit
from ..isolation.checkpoint import Checkpoint, Folders
from ..isolation.guard import Guard
from ..tracing.recorder import Recorder
from .conditions import may_change_the_outcome
from .state import State

# Where a project holds much, its state is read after several tests at once.
_FREE_READING_SECONDS = 0.002
_TESTING_FOR_EACH_READING = 5


def _limits_warnings(config: pytest.Config) -> bool:
    if not hasattr(config.option, "max_warnings"):  # It came with pytest 9.1.
        return False
    return config.option.max_warnings is not None or config.getini("max_warnings") not in (None, "")


class Baseline:
    """A pytest plugin."""

    def __init__(self, guard: Guard, recorder: Recorder) -> None:
        self._guard = guard
        self._recorder = recorder
        self._state = State(guard.control, recorder.tracer.files)
        self._events = Records(guard.control.events_path)
        self._values: dict[str, dict[str, int]] = {}
        self._next_reading = 0.0
        self._has_final_check = False
        self._parameters: int | None = None
        self._read_after: set[pytest.Item] = set()
        #: What `after_test` last returned.
        self.last_report: Message = {}
        if not recorder.tracer.files.name(pytest.__file__):
            rewrite_untraced()

    def read_state_after(self, items: Iterable[pytest.Item]) -> None:
        self._read_after.update(items)

    def forget_uses(self) -> None:
        with audit.Unheard():
            self._recorder.pause()
        self._recorder.resume()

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

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self) -> None:
        self._recorder.tracer.forget_calls()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, Any, None]:
        with audit.Unheard():
            self._state.forget_parameters()
            self._parameters = self._state.of_parameters(item)
        yield

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.read_state_after(session.items[-1:])
        # Such a check sees what pytest has counted, which no digest covers.
        config = session.config
        self._has_final_check = may_change_the_outcome(config) or _limits_warnings(config)

    def after_collection(self) -> Message:
        with audit.Unheard():
            used = self._recorder.pause()
            self._recorder.is_in_tests = True
            self._values, values = self._state.values(), self._state.values_as_text()
            self._files = Checkpoint(Folders.of(self._guard.control, saves=False))
            self._guard.report_again()
            reaches_out = any(kind != "dirty" for kind, _ in self._events.take())
        self._recorder.resume()
        return {
            **used,
            "values": values,
            "opened": list(self._recorder.tracer.opened),
            "packages": [name for name in list(sys.modules) if "." not in name],
            "reachesOut": reaches_out,
        }

    def _written(self) -> list[str]:
        self._guard.report_again()
        return [detail for kind, detail in self._events.take() if kind == "dirty"]

    def after_test(self, item: pytest.Item) -> Message:
        with audit.Unheard():
            used = self._recorder.pause()
            started = process_time()
            if started >= self._next_reading or item in self._read_after:
                used["stateChange"] = self._state_change()
                cost = process_time() - started
                wait = cost * _TESTING_FOR_EACH_READING if cost > _FREE_READING_SECONDS else 0
                self._next_reading = process_time() + wait
            used["isContained"] = self._is_contained(item, used["uses"])
        self.last_report = used
        self._recorder.resume()
        return used

    def _is_contained(self, item: pytest.Item, uses: Message) -> bool:
        """Whether a reading of the state shows all that the test may have left for later ones."""
        tracer = self._recorder.tracer
        return (
            not self._has_final_check
            and uses.keys().isdisjoint(("imported", "loaded", "resident"))
            and len(sys._current_frames()) == 1
            and self._state.of_parameters(item) == self._parameters
            and not self._state.misses_state_of(tracer.codes.values(), tracer.other_files)
        )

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
        changes += [
            (path, name)
            for path, names in before.items()
            if names is not self._values[path]
            for name in names.keys() - self._values[path].keys()
        ]
        if written := self._written():
            changes += self._files.take(written)
        return str(hash(frozenset(changes))) if changes else ""

    def at_exit(self) -> Message:
        with audit.Unheard():
            used = self._recorder.pause()
            self._recorder.close()
        return used
