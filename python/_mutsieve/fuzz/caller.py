"""Runs cases in a forked worker, and starts another whenever one is lost or spoiled."""

import contextlib
import fcntl
import inspect
import json
import os
import re
import select
import shutil
import signal
import stat
import tempfile

from _mutsieve.fuzz.cases import Case, modules_of, preparations_of, statements_of
from _mutsieve.fuzz.outcomes import Outcome, with_frames
from _mutsieve.fuzz.worker import ShortSleeps, serve

#: Out of the way of a function that takes a small number for a file descriptor.
_FIRST_PRIVATE_DESCRIPTOR = 200
_STACK_LINE = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)


def _cut_connections(kept: tuple[int, ...]) -> None:
    """The sandbox refuses new sockets. These are the ones that the import opened, and our own."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            mode = os.fstat(descriptor).st_mode
            if descriptor not in kept and (stat.S_ISSOCK(mode) or stat.S_ISFIFO(mode)):
                os.dup2(null, descriptor)
    for descriptor in (1, 2):
        os.dup2(null, descriptor)


def _private_pipe() -> list[int]:
    ends = os.pipe()
    moved = [fcntl.fcntl(end, fcntl.F_DUPFD, _FIRST_PRIVATE_DESCRIPTOR) for end in ends]
    for end in ends:
        os.close(end)
    return moved


def _docstring_of(case: Case) -> str:
    member = case[-1].member
    if member is None:
        return ""
    owner = member.owner.__doc__ if member.owner and member.kind == "constructor" else ""
    return f"{inspect.getdoc(member.function) or ''}\n{owner or ''}"


class _Worker:
    def __init__(self, sleeps: ShortSleeps) -> None:
        self._folder = tempfile.mkdtemp()
        self._dump = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the worker)
        (requests, self._requests), (self._replies, replies) = _private_pipe(), _private_pipe()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                _cut_connections(kept=(requests, replies))
                serve(requests, replies, self._dump, self._folder, sleeps)
            finally:
                os._exit(1)
        os.close(requests)
        os.close(replies)

    def ask(self, request: bytes, patience: float) -> Outcome | None:
        """None if the worker is lost."""
        reply = b""
        with contextlib.suppress(BrokenPipeError):
            while request:
                request = request[os.write(self._requests, request) :]
        while not reply.endswith(b"\n"):
            if not select.select([self._replies], [], [], patience)[0]:
                return None
            chunk = os.read(self._replies, 1 << 16)
            if not chunk:
                return None
            reply += chunk
        try:
            outcome = Outcome(**json.loads(reply))
        except (ValueError, TypeError):
            return None
        if outcome.place:
            file, line, function = outcome.place
            outcome.place = (file, line, function)
        return outcome

    def end(self) -> Outcome:
        """Ends the worker, and tells how it ended if that was not our doing."""
        os.kill(self._pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        self._dump.seek(0)
        stack = _STACK_LINE.findall(self._dump.read(1 << 16).decode(errors="replace"))
        self._dump.close()
        os.close(self._requests)
        os.close(self._replies)
        shutil.rmtree(self._folder, ignore_errors=True)
        if code >= 0:
            outcome = Outcome("exit", message=f"the process ended with code {code}")
        elif -code in (signal.SIGPROF, signal.SIGKILL):
            outcome = Outcome("hang", message="still running, and it could not be interrupted")
        else:
            name = signal.strsignal(-code) or f"signal {-code}"
            outcome = Outcome("signal", message=f"Python itself died: {name}")
        frames = [(file, int(line), function) for file, line, function in reversed(stack)]
        return with_frames(outcome, frames, os.getcwd())


class Caller:
    """Make it before the project is imported, so that its sleeps can be cut short."""

    def __init__(self, seconds: float, seed: int) -> None:
        self.seconds = seconds
        self._seed = seed
        self._sleeps = ShortSleeps()
        self._worker: _Worker | None = None

    def call(self, case: Case, seconds: float | None = None) -> Outcome:
        seconds = seconds or self.seconds
        request = {
            "statements": [*preparations_of(case), *statements_of(case)],
            "modules": sorted(modules_of(case)),
            "docstring": _docstring_of(case),
            "seconds": seconds,
            "seed": self._seed,
        }
        worker = self._worker = self._worker or _Worker(self._sleeps)
        outcome = worker.ask(json.dumps(request).encode() + b"\n", 10 * seconds + 10)
        if outcome is None:
            self._worker = None
            return worker.end()
        if outcome.kind in ("hang", "memory") or outcome.is_idle:
            self.reset()  # It was stopped midway, perhaps holding a lock.
        return outcome

    def call_in_new_process(self, case: Case, seconds: float | None = None) -> Outcome:
        self.reset()
        return self.call(case, seconds)

    def reset(self) -> None:
        if self._worker:
            self._worker.end()
        self._worker = None
