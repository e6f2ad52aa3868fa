"""Leaves out of a baseline the tests for which the last one still speaks."""

from itertools import pairwise

import pytest

from ..channel import Channel, Message
from ..internals.pytest import tear_down
from .baseline import Baseline
from .conditions import name_of
from .loop import can_replace_loop, run_tests


class Update:
    """A pytest plugin. `judge/protocol.ts` describes the request.

    An unaffected test is left out if it is independent, or if no affected test comes after it.
    That ends once an affected test may have left other state behind than it did before.
    """

    def __init__(self, channel: Channel, baseline: Baseline, request: Message) -> None:
        self._channel = channel
        self._baseline = baseline
        self._unaffected: dict[str, bool] = request["unaffected"]
        self._state_changes: dict[str, str] = request["stateChanges"]
        self._is_contained: bool = request["wereContained"]
        self._is_state_usual = True
        self._names: list[str] = []
        self._last_affected = -1

    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if not can_replace_loop(session):
            return None
        self._names = [name_of(item) for item in session.items]
        is_affected = [name not in self._unaffected for name in self._names]
        self._last_affected = max((at for at, each in enumerate(is_affected) if each), default=-1)
        # What the affected tests leave is read apart from what the others do.
        run = [at for at, name in enumerate(self._names) if not self._unaffected.get(name)]
        ends = [at for at, later in pairwise(run) if is_affected[at] != is_affected[later]]
        self._baseline.read_state_after({session.items[at] for at in [*ends, *run[-1:]]})
        run_tests(session, self._leaves_out)
        # The test that tears the last fixtures down may have been left out, and is on record.
        if not tear_down(session):
            raise session.Failed("a fixture could not be torn down")
        self._baseline.forget_uses()
        return True

    def _leaves_out(self, position: int) -> bool:
        if position > 0:
            self._note_test(self._names[position - 1])
        name = self._names[position]
        is_past_all = self._is_contained and position > self._last_affected
        is_left_out = (
            self._is_state_usual
            and name in self._unaffected
            and (self._unaffected[name] or is_past_all)
        )
        if is_left_out:
            self._channel.send({"type": "leftOut", "id": name})
        return is_left_out

    def _note_test(self, name: str) -> None:
        if name not in self._unaffected:
            report, usual = self._baseline.last_report, self._state_changes.get(name, "")
            self._is_contained &= report["isContained"] and not report["opaque"]
            self._is_state_usual &= report.get("stateChange", usual) == usual
