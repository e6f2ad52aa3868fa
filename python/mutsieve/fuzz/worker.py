"""Makes the calls, inside a confined fork."""

import logging
import random
import signal
import sys
import time
import warnings
from collections.abc import Callable
from time import monotonic as _wall_time
from time import process_time as _cpu_time
from typing import Any

from ..calls.running import CallTimer, Interrupted
from ..channel import Message
from ..isolation.sandbox import Sandbox
from .outcomes import CASE_FILE, Outcome, describe
from .tracer import Tracer

MEMORY_BYTES = 512 << 20
_LONGEST_SLEEP = 0.001


class ShortSleeps:
    """Cuts sleeps short in a worker, as a function that is told to wait an hour has not hung."""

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


def _kind_of(error: BaseException) -> str:
    kinds = {Interrupted: "hang", MemoryError: "memory", SystemExit: "exit"}
    return next((kind for cls, kind in kinds.items() if isinstance(error, cls)), "exception")


class Worker:
    """`root` is the project's folder."""

    def __init__(self, root: str, sandbox: Sandbox, sleeps: ShortSleeps) -> None:
        self._root, self._sandbox, self._sleeps = root, sandbox, sleeps
        self._timer = CallTimer()
        self._tracer = Tracer(root)
        warnings.simplefilter("ignore")
        logging.disable()
        sleeps.shorten()

    def answer(self, request: Message) -> Message:
        namespace = {name.partition(".")[0]: __import__(name) for name in request["modules"]}
        seconds = request["seconds"]
        pending = [compile(each, CASE_FILE, "exec") for each in request["statements"]]
        self._sandbox.refusals.clear()
        self._sleeps.were_taken = False
        random.seed(request["seed"])
        started, used = _wall_time(), _cpu_time()
        try:
            try:
                self._timer.start(seconds, idle_seconds=seconds / 2)
                # This ends the process, for C code and for code that swallows every exception.
                signal.setitimer(signal.ITIMER_PROF, 2 * seconds + 1)
                if request["isTraced"]:
                    self._tracer.start()
                while pending:
                    exec(pending.pop(0), namespace)
            finally:
                sys.settrace(None)
                self._timer.stop()
                signal.setitimer(signal.ITIMER_PROF, 0)
            outcome = Outcome("returned")
        except BaseException as error:
            if isinstance(error, MemoryError):
                namespace.clear()
            outcome = describe(error, _kind_of(error), request["docstring"], self._root)
            outcome.is_idle = self._timer.was_idle
            if self._sandbox.refusals:
                outcome.obstacle = f"the sandbox refused {self._sandbox.refusals[0]}"
            elif outcome.kind == "hang" and self._sleeps.were_taken:
                outcome.obstacle = "it sleeps until something happens"
            outcome.steps_left = len(pending)
        # Mostly CPU time, so that a busy machine does not change what a seed gives.
        outcome.seconds = max(_cpu_time() - used, (_wall_time() - started) / 20)
        outcome.found = self._tracer.take()
        return vars(outcome)
