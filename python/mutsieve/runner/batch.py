"""Judges many mutants in one fork, by tests that leave nothing behind for later ones.

It ends at the first doubt. That mutant gets a fork of its own, and the rest another batch.
"""

import os
import sys
from time import process_time
from typing import NoReturn

import pytest

from ..bootstrap import guard
from ..channel import Message
from ..internals.pytest import prepare_rerun, tear_down, warning_filters
from ..isolation import audit
from ..isolation.limits import memory_held
from ..tracing.calls import CallTracer
from .conditions import Conditions, name_of
from .observer import now
from .shortcut import Shortcut
from .stream import Stream
from .swap import CannotSwapError, Swap
from .trial import Trial

#: A slower test fails twice, and passes with no mutant, only for its first kill.
_QUICK_TEST_SECONDS = 0.001
#: A mutant that may be looping goes to a fork of its own, which has the real limit.
_LIMIT = {"seconds": 0.2, "factor": 10}
#: The state is read after each test, unless that would take more time than the tests.
_FREE_READING_SECONDS = 0.0002
#: What one mutant has used up must not fail the next.
_MOST_GROWTH = {"bytes": 100 << 20, "descriptors": 50}


def _first_free_descriptor() -> int:
    try:
        descriptor = os.dup(0)
    except OSError:
        return sys.maxsize
    os.close(descriptor)
    return descriptor


class _DoubtError(Exception):
    """This fork may no longer be as the stream is."""


class Batch:
    """`judge/protocol.ts` describes the request."""

    def __init__(
        self, stream: Stream, trial: Trial, session: pytest.Session, conditions: Conditions
    ) -> None:
        self._stream = stream
        self._trial = trial
        self._session = session
        self._conditions = conditions
        self._seconds: Message = trial.request["batch"]["seconds"]
        self._shortcut = Shortcut(session.config)
        self._written: set[str] = set()
        self._parameters: dict[pytest.Item, int | None] = {}
        self._unread: list[pytest.Item] = []
        self._next_reading = 0.0
        self._ending = ""
        self._traces_set_up = True
        #: Slow tests that have failed twice with one mutant, and passed with none.
        self._proven: set[int] = set()
        self._most_bytes = memory_held() + _MOST_GROWTH["bytes"]
        self._most_descriptors = _first_free_descriptor() + _MOST_GROWTH["descriptors"]
        with audit.Unheard():
            self._usual = stream.state.digest()
        audit.listen_for_changes(self._written.add)

    def run(self, tracer: CallTracer) -> NoReturn:
        self._conditions.keep_failures_quiet()
        self._tracer = tracer
        for mutant in self._trial.request["batch"]["mutants"]:
            try:
                result = self._judge(mutant)
            except _DoubtError:
                break
            self._stream.channel.send({"type": "judged", **result})
        self._trial.end(0)

    def _judge(self, mutant: Message) -> Message:
        with audit.Unheard():
            try:
                on_entry = None if mutant["isInspected"] else self._tracer.on_entry
                swap = Swap(self._stream.functions, mutant["swap"], on_entry)
            except CannotSwapError:
                return {"isRefused": True}
            if not swap.is_reversible:
                return {"isRefused": True}
            swap.apply()
        self._tracer.restart()
        self._traces_set_up = not swap.reports_entry
        killer = next((at for at in mutant["tests"] if self._fails(at)), None)
        self._check_state()
        with audit.Unheard():
            trace = self._tracer.stop()
            codes = [*swap.codes, *self._tracer.codes]
            if trace is None or self._stream.state.misses_state_of(codes):
                raise _DoubtError
        if killer is None:
            swap.revert()
            return {"trace": trace}
        ending = self._confirm(killer, swap)
        return {"trace": trace, "failed": name_of(self._session.items[killer]), "ending": ending}

    def _confirm(self, killer: int, swap: Swap) -> str:
        """Returns how the test fails. It must do so twice, and pass with no mutant."""
        ending, is_proven = self._ending, killer in self._proven
        if not is_proven:
            if not self._fails_in_pytest(killer):
                raise _DoubtError
            ending = self._ending
        swap.revert()
        if not is_proven:
            started = process_time()
            if self._fails(killer):
                raise _DoubtError
            if process_time() - started >= _QUICK_TEST_SECONDS:
                self._proven.add(killer)
        self._check_state()
        return ending

    def _fails(self, position: int) -> bool:
        item = self._session.items[position]
        if self._shortcut.is_open_to(item) and (filters := warning_filters(item)):
            following = self._prepare(position)
            with filters:
                if self._traces_set_up:
                    self._tracer.resume()
                self._ending = self._shortcut.run(item, following)
                self._tracer.pause()
            if self._ending == "passed":
                self._read_state_now_and_then()
                return False
            if self._ending != "unclear":
                return True
            self._check_state()
            self._shortcut.close_to(item)
        return self._fails_in_pytest(position)

    def _fails_in_pytest(self, position: int) -> bool:
        item, failures = self._session.items[position], self._session.testsfailed
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=self._prepare(position))
        self._ending = self._conditions.failure
        if self._session.testsfailed == failures:
            self._read_state_now_and_then()
        return self._session.testsfailed > failures

    def _prepare(self, position: int) -> pytest.Item | None:
        """Returns the next test of the suite, which decides what is torn down after this one."""
        item, *following = self._session.items[position : position + 2]
        if item not in self._parameters:
            with audit.Unheard():
                self._parameters[item] = self._stream.state.of_parameters(item)
        self._stream.timer.hold(_LIMIT["seconds"] + _LIMIT["factor"] * self._seconds[str(position)])
        self._unread.append(item)
        if not tear_down(self._session, keeping=item.parent):
            raise _DoubtError
        prepare_rerun(item)
        return following[0] if following else None

    def _read_state_now_and_then(self) -> None:
        if now() >= self._next_reading:
            started = process_time()
            self._check_state()
            cost = process_time() - started
            self._next_reading = now() + (2 * cost if cost > _FREE_READING_SECONDS else 0)

    def _check_state(self) -> None:
        if not self._unread:
            return
        state, items, self._unread = self._stream.state, self._unread, []
        with audit.Unheard():
            is_usual = (
                memory_held() < self._most_bytes
                and _first_free_descriptor() < self._most_descriptors
                and state.digest() == self._usual
                and all(state.of_parameters(item) == self._parameters[item] for item in items)
                and not self._stream.are_left_changed(self._written)
            )
        self._written.clear()
        if not is_usual or guard().has_refused or self._trial.has_opened_a_source:
            raise _DoubtError
