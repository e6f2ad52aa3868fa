"""The confined process that makes the calls. It may die at any of them."""

import contextlib
import faulthandler
import json
import logging
import os
import random
import resource
import signal
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import asdict
from time import monotonic as _wall_time
from time import process_time as _processor_time
from typing import IO, Any

from _mutsieve.channel import Message
from _mutsieve.fuzz.outcomes import CASE_FILE, Outcome, describe
from _mutsieve.fuzz.rendering import namespace_for
from _mutsieve.isolation.sandbox import Sandbox, confine

MEMORY_BYTES = 512 << 20
_IDLE_SECONDS = 0.002
_LONGEST_NAP = 0.001


class _OutOfTime(BaseException):
    """Not an `Exception`, so that the function's own handlers let it through."""


class Naps:
    """Cuts sleeps short in a worker, as a function that is told to wait an hour has not hung."""

    def __init__(self) -> None:
        self.are_short = False
        self.were_taken = False
        # Before the project is imported, so that `from time import sleep` gets ours.
        time.sleep = self._shortened(time.sleep)

    def _shortened(self, sleep: Callable[..., Any]) -> Callable[..., Any]:
        def nap(delay: Any, *rest: Any, **named: Any) -> Any:
            if self.are_short and isinstance(delay, int | float) and delay > 0:
                self.were_taken, delay = True, min(delay, _LONGEST_NAP)
            return sleep(delay, *rest, **named)

        return nap

    def shorten(self) -> None:
        self.are_short = True
        if module := sys.modules.get("asyncio"):
            vars(module)["sleep"] = self._shortened(module.sleep)


def _waits() -> int:
    """How often the process has given way by itself, which a starved one does not."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


class _Clock:
    """Counts processor time, which a busy machine does not inflate, and notices idle waits."""

    def __init__(self) -> None:
        self.is_idle = False
        self._seconds = self._used = 0.0
        self._waits = 0
        signal.signal(signal.SIGVTALRM, self._expire)
        signal.signal(signal.SIGALRM, self._check_progress)
        signal.signal(signal.SIGPROF, signal.SIG_DFL)

    def set(self, seconds: float) -> None:
        self._seconds, self._used, self._waits = seconds, _processor_time(), _waits()
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        signal.setitimer(signal.ITIMER_REAL, seconds / 2, seconds / 2)
        # This one ends the process, for C code and for code that swallows everything.
        signal.setitimer(signal.ITIMER_PROF, seconds and 2 * seconds + 1)

    def _expire(self, *_: object) -> None:
        raise _OutOfTime(f"still running after {self._seconds:g} s of processor time")

    def _check_progress(self, *_: object) -> None:
        used, waits = self._used, self._waits
        self._used, self._waits = _processor_time(), _waits()
        if self._used - used < _IDLE_SECONDS and self._waits > waits:
            self.is_idle = True
            raise _OutOfTime("waiting, with nothing to end the wait")


def _kind_of(error: BaseException) -> str:
    kinds = {_OutOfTime: "hang", MemoryError: "memory", SystemExit: "exit"}
    return next((kind for cls, kind in kinds.items() if isinstance(error, cls)), "exception")


def _perform(request: Message, root: str, clock: _Clock, sandbox: Sandbox, naps: Naps) -> Outcome:
    namespace = namespace_for(set(request["modules"]))
    pending = [compile(each, CASE_FILE, "exec") for each in request["statements"]]
    sandbox.refusals.clear()
    naps.were_taken = clock.is_idle = False
    random.seed(request["seed"])
    started, used = _wall_time(), _processor_time()
    try:
        try:
            clock.set(request["seconds"])
            while pending:
                exec(pending.pop(0), namespace)
        finally:
            clock.set(0)
        outcome = Outcome("returned")
    except BaseException as error:
        if isinstance(error, MemoryError):
            namespace.clear()
        outcome = describe(error, _kind_of(error), request["docstring"], root)
        outcome.is_idle = clock.is_idle
        if sandbox.refusals:
            outcome.obstacle = f"the sandbox refused {sandbox.refusals[0]}"
        elif outcome.kind == "hang" and naps.were_taken:
            outcome.obstacle = "it sleeps until something happens"
        outcome.steps_left = len(pending)
    # Mostly processor time, so that a busy machine does not change what a seed gives.
    outcome.seconds = max(_processor_time() - used, (_wall_time() - started) / 20)
    return outcome


def serve(requests: int, replies: int, dump: IO[bytes], folder: str, naps: Naps) -> None:
    """Answers one line with one line. `dump` gets the stack if a signal ends the process."""
    root = os.getcwd()
    warnings.simplefilter("ignore")
    logging.disable()
    faulthandler.enable(dump.fileno(), all_threads=False)
    clock = _Clock()
    faulthandler.register(signal.SIGPROF, dump.fileno(), all_threads=False, chain=True)
    naps.shorten()
    sandbox = confine(folder, memory_bytes=MEMORY_BYTES)
    with open(requests, "rb") as lines, open(replies, "wb") as answers:
        for line in lines:
            outcome = _perform(json.loads(line), root, clock, sandbox, naps)
            with contextlib.suppress(BrokenPipeError):
                answers.write(json.dumps(asdict(outcome)).encode() + b"\n")
                answers.flush()
