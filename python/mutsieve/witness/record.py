"""Runs some of the project's tests, and answers with their calls into it as scripts."""

import contextlib
import dis
import inspect
import os
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import astuple
from types import FrameType
from typing import Any

import pytest

from ..bootstrap import guard
from ..calls.scope import Scope, real_path
from ..calls.script import related_to_last, renumbered, variables
from ..channel import Channel, Message
from ..control import is_within
from ..drivers.pytest_options import NeutralOptions
from ..isolation.audit import SPAWN_EVENTS, listen
from .transcript import Recorded, Transcript

_MOST_STEPS_IN_TEST, _MOST_STEPS_AT_IMPORT, _LONGEST_SCRIPT = 60, 3000, 30
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_SOCKET_EVENTS = ("socket.connect", "socket.bind", "socket.sendto")
_RETURNS = {
    dis.opmap.get(name) for name in ("RETURN_VALUE", "RETURN_CONST", "YIELD_VALUE", "RESUME")
}
#: Stops pytest-cov from taking over the trace function. It reads the option early, and we then
#: remove it, as pytest would refuse it where that plugin is missing.
_TEST_CLASS = re.compile(r"^Test|Test(s|Case|Base|Mixin)?$")
_clock = time.process_time


class Recording:
    """A pytest plugin. Only the outermost call into the project is a step."""

    def __init__(self, request: Message, scope: Scope) -> None:
        self.transcript = Transcript(scope)
        #: For functions that reached outside the process, what they reached.
        self.outside: dict[str, str] = {}
        #: Those that did so directly. Only these are forbidden, as a caller may have other uses.
        self.exits: set[str] = set()
        self._scope = scope
        self._order = {test: index for index, test in enumerate(request.get("tests", ()))}
        self._ends_at = _clock() + request["seconds"]
        self._outermost: FrameType | None = None
        self._current: tuple[Recorded, Any] | None = None
        self._suspended: dict[FrameType, tuple[Recorded, Any] | None] = {}
        self._most_steps = _MOST_STEPS_AT_IMPORT
        self._roles: dict[str, str] = {}

    def listen_for_outside_calls(self) -> None:
        listen(SPAWN_EVENTS, lambda _: self._reached("another process"))
        listen(_SOCKET_EVENTS, lambda _: self._reached("a socket"))
        listen(["sqlite3.connect"], self._opened_database)

    def _key(self, frame: FrameType) -> str:
        path = real_path(frame.f_code.co_filename).removeprefix(self._scope.copy + os.sep)
        return f"{path}:{frame.f_code.co_firstlineno}"

    def _opened_database(self, arguments: tuple[Any, ...]) -> None:
        name = os.fsdecode(arguments[0]).removeprefix("file:")
        own = (self._scope.copy, os.environ.get("TMPDIR", ""))
        if not any(is_within(os.path.realpath(name), folder) for folder in own):
            self._reached("a database outside the project")

    def _reached(self, what: str) -> None:
        frame: FrameType | None = sys._getframe()
        keys = []
        while frame:
            if self._scope.is_project_file(frame.f_code.co_filename):
                keys.append(self._key(frame))
            frame = frame.f_back
        self.outside.update(dict.fromkeys(keys, what))
        self.exits.update(keys[:1])
        if self._outermost and self._current:
            self._current[0].is_unsafe = True

    def _role(self, filename: str) -> str:
        scope = self._scope
        role = (
            "project" if scope.is_project_file(filename) else "test" * scope.is_test_file(filename)
        )
        return self._roles.setdefault(filename, role)

    def trace(self, frame: FrameType, event: str, _: Any) -> Any:
        code = frame.f_code
        role = self._roles.get(code.co_filename)
        if not (self._role(code.co_filename) if role is None else role):
            return None
        if self._outermost is None:
            if self._roles[code.co_filename] == "test" and not _is_helper_method(frame):
                return None
            self._outermost, self._current = frame, self._begin(frame)
            frame.f_trace_lines = False
        if self._current:
            self._current[0].entered.add(self._key(frame))
        return self._end if frame is self._outermost else None

    def _begin(self, frame: FrameType) -> tuple[Recorded, Any] | None:
        if frame in self._suspended:
            return self._suspended[frame]
        begun = None
        if len(self.transcript.steps) < self._most_steps and frame.f_code.co_name != "<module>":
            with contextlib.suppress(Exception):  # Looking at the tests' objects runs their code.
                begun = self.transcript.call(frame)
        if frame.f_code.co_flags & _SUSPENDS:
            self._suspended[frame] = begun
        return begun

    def _end(self, frame: FrameType, event: str, result: Any) -> Any:
        if event == "return" and frame is self._outermost:
            self._outermost = None
            if self._current:
                recorded, built = self._current
                recorded.has_raised = frame.f_code.co_code[frame.f_lasti] not in _RETURNS
                if not recorded.has_raised and not frame.f_code.co_flags & inspect.CO_GENERATOR:
                    self.transcript.remember(result if built is None else built, recorded.step.name)
        return self._end

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection(self) -> Iterator[None]:
        sys.settrace(self.trace)
        yield
        sys.settrace(None)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if not self._order:  # With no coverage to choose by, every test is recorded.
            return
        wanted = (item for item in items if item.nodeid in self._order)
        items[:] = sorted(wanted, key=lambda item: self._order[item.nodeid])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        if _clock() > self._ends_at and self.transcript.test:
            pytest.exit("enough has been recorded")
        self.transcript.begin_test(item.nodeid)
        self._most_steps = len(self.transcript.steps) + _MOST_STEPS_IN_TEST
        self._outermost, self._suspended = None, {}
        sys.settrace(self.trace)
        yield
        sys.settrace(None)

    def result(self) -> Message:
        seeds: dict[object, Message] = {}
        for seed in _seeds(self.transcript.steps):
            seeds.setdefault(seed["script"], seed)
        own_folders = (each for each in sys.path if is_within(each, self._scope.copy))
        return {
            "seeds": list(seeds.values()),
            "statements": self._scope.statements,
            "outside": self.outside,
            "exits": sorted(self.exits),
            "path": list(map(os.path.relpath, own_folders)),
        }


def _is_helper_method(frame: FrameType) -> bool:
    """A method of a helper class in the tests, such as a fake clock."""
    if frame.f_code.co_varnames[:1] != ("self",):
        return False
    kind = type(frame.f_locals.get("self"))
    return not any(_TEST_CLASS.search(base.__name__) for base in kind.__mro__) and not any(
        name.startswith("test") for name in dir(kind)
    )


def _seeds(steps: list[Recorded]) -> Iterator[Message]:
    """For each call of a test: that call, after the earlier ones that it may depend on."""
    made_by = {each.step.name: index for index, each in enumerate(steps)}
    earlier: dict[str, set[int]] = {}
    for index, last in enumerate(steps):
        if not last.test:
            continue
        needed = earlier.setdefault(last.test, set())
        pending = [index]
        while pending:
            needed.add(current := pending.pop())
            makers = (made_by[name] for name in variables(steps[current].step.source))
            pending += [maker for maker in makers if maker not in needed]
        before = [steps[each] for each in sorted(needed)]
        related = [before[each] for each in related_to_last(tuple(each.step for each in before))]
        if last.has_raised:
            needed.discard(index)
        if (
            last.entered
            and len(related) <= _LONGEST_SCRIPT
            and not any(r.is_unsafe for r in related)
        ):
            yield {
                "script": tuple(map(astuple, renumbered(each.step for each in related))),
                "test": last.test,
                "last": sorted(last.entered),
                "earlier": sorted(set().union(*(each.entered for each in related)) - last.entered),
            }


def main() -> None:
    channel = Channel()
    request = channel.request()
    sys.path.insert(0, os.getcwd())
    scope = Scope(guard().control.copy, request["sources"], {})
    recording = Recording(request, scope)
    recording.listen_for_outside_calls()
    if request.get("tests") != []:
        options = ["--tb=no", "--continue-on-collection-errors", "--assert=plain"]
        pytest.main([*options, *request["arguments"]], plugins=[NeutralOptions(), recording])
    channel.send(recording.result())
