"""A run that goes on whatever fails, and reports each test: its outcome, time and what it used."""

import atexit
import os
import resource
import sys
from contextlib import suppress
from time import CLOCK_MONOTONIC, clock_gettime, process_time

from ..bootstrap import guard
from ..channel import Channel, Message
from ..databases import postgres
from ..drivers.events import Driver, Failure
from ..tracing.files import module_files
from ..tracing.recorder import Recorder
from .run import Run
from .timer import Timer

_MESSAGE_CHARACTERS = 4000
_TRANSACTION = 1000


def _now() -> float:
    # Libraries that freeze time leave this clock alone.
    return clock_gettime(CLOCK_MONOTONIC)


def _busy_seconds() -> float:
    """The time that this process and its children have spent on a core, or queuing for one."""
    seconds = sum(os.times()[:4])
    with suppress(OSError), open("/proc/self/schedstat", "rb") as figures:
        seconds += int(figures.read().split()[1]) / 1e9
    return seconds


class ObservedRun(Run):
    def __init__(self, request: Message, channel: Channel, timer: Timer) -> None:
        super().__init__(request, channel, timer)
        self._started = self._test_started = _now()
        self._busy = _busy_seconds()
        self._cpu = 0.0
        self._failure: Failure | None = None
        self._set_ups = 0
        self._holds = [0, 0]
        self._is_fork = request.get("type") == "fork"
        if not self._is_fork:
            atexit.register(self._finish)  # Registered first, it runs after the project's handlers.
        traced = request.get("trace")
        self._recorder = None if traced is None else Recorder(guard().control, traced)

    def _used(self) -> Message:
        return self._recorder.take() if self._recorder else {}

    def _held(self) -> int:
        """What a fork made now would lose. `model/suite.ts` explains the number."""
        return len(sys._current_frames()) - 1 if postgres.can_fork() else _TRANSACTION

    def collected(self, driver: Driver) -> None:
        super().collected(driver)
        used = self._used()
        if self._recorder:
            self._recorder.is_in_tests = True
            used["opened"] = list(self._recorder.tracer.opened)
            used["modules"] = module_files()
            used["reachesOut"] = guard().has_reached_out
        self.send("collected", count=len(driver.names), seconds=_now() - self._started, **used)

    def before_test(self, position: int) -> None:
        super().before_test(position)
        self._failure, self._set_ups = None, 0
        self._holds = [self._held()] * 2
        self._test_started, self._cpu = _now(), process_time()

    def after_shared_set_up(self) -> None:
        self._set_ups += 1
        self._holds[1] = self._held()
        if self._recorder:
            self._recorder.mark_shared()

    def before_shared_teardown(self, is_inherited: bool) -> None:
        if self._recorder:
            self._recorder.set_aside()

    def after_shared_teardown(self) -> None:
        if self._recorder:
            self._recorder.mark_shared()

    def failed(self, failure: Failure) -> None:
        super().failed(failure)
        failure = failure._replace(message=failure.message[-_MESSAGE_CHARACTERS:])
        if failure.ending == "collection":
            self.send("uncollectable", id=failure.name, message=failure.message)
        else:
            self._failure = self._failure or failure

    def after_test(self, position: int, is_skipped: bool) -> None:
        if self.driver is None:
            return
        failure = self._failure
        self.send(
            "test",
            id=self.driver.names[position],
            path=self.driver.file_of(position),
            outcome="failed" if failure else "skipped" if is_skipped else "passed",
            message=failure.message if failure else "",
            ending=failure and failure.ending,
            seconds=max(_now() - self._test_started, process_time() - self._cpu),
            setUps=self._set_ups,
            holds=self._holds,
            **self._used(),
            directSeconds=self._recorder and self.driver.direct_seconds(position),
        )

    def ended(self, code: int) -> None:
        if self._is_fork:
            self._finish()
            os._exit(code)

    def _finish(self) -> None:
        if not self.is_own_process:
            return
        used = self._used()
        if self._recorder:
            self._recorder.close()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        self.send(
            "finished",
            modules=module_files(),
            peakBytes=peak * (1 if sys.platform == "darwin" else 1024),
            busyShare=(_busy_seconds() - self._busy) / (_now() - self._started),
            **used,
        )
