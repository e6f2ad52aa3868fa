"""A sandboxed fork that answers requests. The project's code may hang or crash it."""

import contextlib
import faulthandler
import fcntl
import json
import os
import re
import select
import shutil
import signal
import stat
import tempfile
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NoReturn

from ..channel import Message
from .fork import Fork
from .sandbox import DEFAULT_MEMORY_BYTES, Sandbox, confine

#: Our descriptors start here, as a fuzzed function may take a small number for one and close it.
_FIRST_PRIVATE_DESCRIPTOR = 200
_CHUNK_BYTES = 1 << 16
_STACK_LINE = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)

Answer = Callable[[Message], Message]
Serve = Callable[[Answer], None]


@dataclass(frozen=True)
class Ending:
    """How a fork ended without an answer."""

    #: The exit code. A negative one is a signal's number.
    code: int
    #: File, line and function, the outermost first. Known only if a signal ended the fork.
    stack: list[tuple[str, int, str]]

    @property
    def is_timeout(self) -> bool:
        return -self.code in (signal.SIGPROF, signal.SIGKILL)


def _private(descriptor: int) -> int:
    return fcntl.fcntl(descriptor, fcntl.F_DUPFD, _FIRST_PRIVATE_DESCRIPTOR)


def _private_pipe() -> list[int]:
    ends = os.pipe()
    moved = [_private(end) for end in ends]
    for end in ends:
        os.close(end)
    return moved


def _send(pipe: int, message: Message) -> None:
    unsent = json.dumps(message).encode() + b"\n"
    with contextlib.suppress(BrokenPipeError):
        while unsent:
            unsent = unsent[os.write(pipe, unsent) :]


def _cut_connections(kept: tuple[int, ...]) -> None:
    """The sandbox refuses only new connections. This cuts the inherited ones, and the output."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            mode = os.fstat(descriptor).st_mode
            is_connection = stat.S_ISSOCK(mode) or stat.S_ISFIFO(mode)
            if descriptor in (1, 2) or (is_connection and descriptor not in kept):
                os.dup2(null, descriptor)


class ServingFork:
    """`run` runs in the fork once it is confined. Its second argument serves requests for good.

    `cpu_seconds` is for the fork's whole life. `memory_bytes` is on top of what it starts with.
    """

    def __init__(
        self,
        run: Callable[[Sandbox, Serve], None],
        cpu_seconds: float | None = None,
        memory_bytes: int = DEFAULT_MEMORY_BYTES,
        writable: Sequence[str] = (),
        proxy: str | None = None,
    ) -> None:
        self._folder = tempfile.mkdtemp()
        self._stack = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
        (requests, self._requests), (self._replies, replies) = _private_pipe(), _private_pipe()
        self._fork = Fork()
        if self._fork.is_child:
            limits = self._folder, cpu_seconds, memory_bytes, writable, proxy
            self._serve(requests, replies, lambda serve: run(confine(*limits), serve))
        os.close(requests)
        os.close(replies)

    def _serve(self, requests: int, replies: int, run: Callable[[Serve], None]) -> NoReturn:
        def serve(answer: Answer) -> None:
            with open(requests, "rb", closefd=False) as lines:
                for line in lines:
                    _send(replies, answer(json.loads(line)))

        errors = _private(2)
        try:
            _cut_connections(kept=(requests, replies, errors))
            signal.signal(signal.SIGPROF, signal.SIG_DFL)
            faulthandler.enable(self._stack, all_threads=False)
            faulthandler.register(signal.SIGPROF, self._stack, all_threads=False, chain=True)
            run(serve)
        except BaseException:
            os.write(errors, traceback.format_exc().encode(errors="replace"))
        finally:
            os._exit(1)

    def ask(self, request: Message, wall_seconds: float) -> Message | Ending:
        """The answer. If the fork dies or stays silent that long, it is closed instead."""
        _send(self._requests, request)
        reply = b""
        while not reply.endswith(b"\n"):
            is_ready = select.select([self._replies], [], [], wall_seconds)[0]
            if not (chunk := is_ready and os.read(self._replies, _CHUNK_BYTES)):
                return self.close()
            reply += chunk
        with contextlib.suppress(ValueError):  # The project's code may have written in the pipe.
            if isinstance(answer := json.loads(reply), dict):
                return answer
        return self.close()

    def close(self) -> Ending:
        """Ends the fork, and removes its folder."""
        code = self._fork.kill()
        with self._stack:
            self._stack.seek(0)
            lines = _STACK_LINE.findall(self._stack.read(_CHUNK_BYTES).decode(errors="replace"))
        os.close(self._requests)
        os.close(self._replies)
        shutil.rmtree(self._folder, ignore_errors=True)
        return Ending(code, [(file, int(line), name) for file, line, name in reversed(lines)])


class ConfinedFork(ServingFork):
    """`start` runs in the fork once it is confined, and returns the function that answers."""

    def __init__(
        self,
        start: Callable[[Sandbox], Answer],
        cpu_seconds: float | None = None,
        memory_bytes: int = DEFAULT_MEMORY_BYTES,
    ) -> None:
        super().__init__(lambda sandbox, serve: serve(start(sandbox)), cpu_seconds, memory_bytes)


def call_confined(
    work: Callable[[Sandbox], Message], cpu_seconds: float, wall_seconds: float
) -> Message | Ending:
    """What `work` returns in a confined fork of its own."""
    fork = ConfinedFork(lambda sandbox: lambda _: work(sandbox), cpu_seconds)
    reply = fork.ask({}, wall_seconds)
    if not isinstance(reply, Ending):
        fork.close()
    return reply
