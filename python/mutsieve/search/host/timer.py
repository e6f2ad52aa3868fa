"""Stops a program that takes too long, and cuts its sleeps short."""

import resource
import signal
import sys
import time
from collections.abc import Callable
from time import process_time  # Bound now, as the project may replace `time`'s functions.
from typing import Any

#: A call that waits, and uses less than this share of a CPU, is making no progress.
_IDLE_SHARE = 0.01
_LONGEST_SLEEP = 0.001


class Interrupted(BaseException):
    """Stops a call from outside. It is no `Exception`, so most handlers let it through."""


def _waits() -> int:
    """How often this process has blocked. One that only waits its turn for a CPU has not."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


class CallTimer:
    """Raises `Interrupted` in a call that uses up its CPU time, or that blocks and stays idle.

    A busy machine causes neither. With `repeat_seconds`, the timer goes on firing, for code that
    swallows the exception.
    """

    def __init__(self, repeat_seconds: float = 0) -> None:
        self.was_idle = False
        self._repeat_seconds = repeat_seconds
        self._seconds = self._idle_seconds = self._used = 0.0
        self._waits = 0
        signal.signal(signal.SIGVTALRM, self._expire)
        signal.signal(signal.SIGALRM, self._check_progress)

    def start(self, cpu_seconds: float, idle_seconds: float) -> None:
        self._seconds, self._idle_seconds, self.was_idle = cpu_seconds, idle_seconds, False
        self._used, self._waits = process_time(), _waits()
        signal.setitimer(signal.ITIMER_VIRTUAL, cpu_seconds, self._repeat_seconds)
        signal.setitimer(signal.ITIMER_REAL, idle_seconds, idle_seconds)

    def stop(self) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _expire(self, *_: object) -> None:
        raise Interrupted(f"still running after {self._seconds:g} s of CPU time")

    def _check_progress(self, *_: object) -> None:
        used, waits = self._used, self._waits
        self._used, self._waits = process_time(), _waits()
        if self._used - used < _IDLE_SHARE * self._idle_seconds and self._waits > waits:
            self.was_idle = True
            raise Interrupted("waiting, with nothing to end the wait")


class ShortSleeps:
    """Cuts sleeps short in a host, as a function that is told to wait an hour has not hung."""

    def __init__(self) -> None:
        self.are_short = False
        self.were_taken = False
        # Before the project is imported, so that `from time import sleep` gets ours.
        time.sleep = self._shortened(time.sleep)

    def _shortened(self, sleep: Callable[..., Any]) -> Callable[..., Any]:
        def short_sleep(delay: Any, *rest: Any, **named: Any) -> Any:
            if self.are_short and isinstance(delay, int | float) and delay > 0:
                self.were_taken, delay = True, min(delay, _LONGEST_SLEEP)
            return sleep(delay, *rest, **named)

        return short_sleep

    def shorten(self) -> None:
        self.are_short = True
        if module := sys.modules.get("asyncio"):
            vars(module)["sleep"] = self._shortened(module.sleep)
