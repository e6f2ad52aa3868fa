"""Stops a call that takes too long, and tells how an exception came about."""

import dis
import resource
import signal
from time import process_time  # Bound now, as the project may replace `time`'s functions.
from types import TracebackType

#: A call that waits, and uses less than this share of a CPU, is making no progress.
_IDLE_SHARE = 0.01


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


def raise_statement(error: BaseException) -> TracebackType | None:
    """The `raise` or `assert` that an exception came from. None if an operation failed instead."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    is_raise = last and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return last if is_raise else None
