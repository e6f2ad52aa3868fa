"""The limit on each step of a run, and the progress note that `judge/execute/watchdog.ts` reads."""

import os
from os import getpid, pwrite
from signal import ITIMER_PROF, ITIMER_VIRTUAL, setitimer

from ..channel import Message
from ..isolation.limits import limit_resources

_NOTE_BYTES = 2048
_FILE_BYTES = 1 << 30
_GRACE_SECONDS = 1


class Timer:
    """Counts CPU time, which a busy machine does not inflate.

    SIGPROF ends the process. If a handler is set for that and C code keeps it from running,
    SIGVTALRM follows. A test that hangs while idle is ended by mutsieve, which sees that the note
    has stopped changing.
    """

    def __init__(self, progress_path: str) -> None:
        self._note = os.open(progress_path, os.O_WRONLY | os.O_CREAT, 0o600)
        self._limits: Message | None = None
        self._steps = 0
        self._pid = 0
        self._stage = "running"

    def apply(self, limits: Message | None) -> None:
        self._limits = limits
        self._pid = getpid()
        if limits:
            limit_resources(limits["memoryBytes"], _FILE_BYTES)
        self.outside_tests()

    def outside_tests(self) -> None:
        self._begin("", self._limits["collectSeconds"] if self._limits else 0)

    def begin_ending(self) -> None:
        self._stage = "ending"
        self.outside_tests()

    def begin_test(self, test: str) -> None:
        limits = self._limits
        self._begin(test, limits["slowTests"].get(test, limits["testSeconds"]) if limits else 0)

    def pause(self) -> None:
        self._begin("", 0)

    def _begin(self, test: str, seconds: float) -> None:
        self._steps += 1
        setitimer(ITIMER_PROF, seconds)
        setitimer(ITIMER_VIRTUAL, seconds and seconds + _GRACE_SECONDS)
        note = f"{self._pid} {self._steps} {self._stage} {seconds} {test}".encode(errors="replace")
        pwrite(self._note, note[: _NOTE_BYTES - 1] + b"\0", 0)
