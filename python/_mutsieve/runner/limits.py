"""Limits on a trial's time, memory and output, and the progress note that mutsieve watches."""

import os
import resource
from os import pwrite
from signal import ITIMER_PROF, setitimer

from _mutsieve.channel import Message

_NOTE_BYTES = 2048
_FILE_BYTES = 1 << 30
_SPARE_MEMORY = 0.05


def _memory_held() -> int:
    """In bytes. Where the system tells, it is what the limit counts: untouched pages too."""
    try:
        descriptor = os.open("/proc/self/statm", os.O_RDONLY)
    except OSError:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    try:
        return int(os.read(descriptor, 256).split()[5]) * resource.getpagesize()
    finally:
        os.close(descriptor)


def _lower(limit: int, most: int) -> None:
    soft, hard = resource.getrlimit(limit)
    if soft == resource.RLIM_INFINITY or soft > most:
        resource.setrlimit(limit, (most, hard))


class Limits:
    """Counts processor time, which a busy machine does not inflate.

    SIGPROF ends the process even inside C code. A test that hangs while idle is left to mutsieve,
    which sees that the note has stopped changing.
    """

    def __init__(self, progress_path: str) -> None:
        self._note = os.open(progress_path, os.O_WRONLY | os.O_CREAT, 0o600)
        self._limits: Message | None = None
        self._steps = 0
        self._pid = 0
        self._first_held: int | None = None

    def apply(self, limits: Message | None) -> None:
        self._limits = limits
        self._pid = os.getpid()
        if limits:
            self._first_held = self._first_held or _memory_held()
            _lower(resource.RLIMIT_CORE, 0)
            _lower(resource.RLIMIT_FSIZE, _FILE_BYTES)
            _lower(resource.RLIMIT_DATA, limits["memoryBytes"])
        self.outside_tests()

    def is_memory_used_up(self) -> bool:
        """Whether what earlier trials still hold could make the next one fail."""
        if not (self._limits and self._first_held):
            return False
        return bool(_memory_held() - self._first_held > self._limits["memoryBytes"] * _SPARE_MEMORY)

    def outside_tests(self) -> None:
        self._begin("", self._limits["collectSeconds"] if self._limits else 0)

    def begin_test(self, test: str) -> None:
        limits = self._limits
        self._begin(test, limits["slowTests"].get(test, limits["testSeconds"]) if limits else 0)

    def lift(self) -> None:
        self._begin("", 0)

    def _begin(self, test: str, seconds: float) -> None:
        self._steps += 1
        setitimer(ITIMER_PROF, seconds)
        note = f"{self._pid} {self._steps} {seconds} {test}".encode(errors="replace")
        pwrite(self._note, note[: _NOTE_BYTES - 1] + b"\0", 0)
