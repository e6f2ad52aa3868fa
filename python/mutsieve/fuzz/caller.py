"""Runs cases in a forked worker, and starts another whenever one dies or is interrupted."""

import inspect
import os
import signal

from ..isolation.confined import ConfinedFork, Ending
from .cases import Case, modules_of, preparations_of, statements_of
from .outcomes import Outcome, with_frames
from .worker import MEMORY_BYTES, ShortSleeps, Worker


def _docstring_of(case: Case) -> str:
    member = case[-1].member
    if member is None:
        return ""
    owner = member.owner.__doc__ if member.owner and member.kind == "constructor" else ""
    return f"{inspect.getdoc(member.function) or ''}\n{owner or ''}"


def _outcome_of(ending: Ending) -> Outcome:
    if ending.code >= 0:
        outcome = Outcome("exit", message=f"the process ended with code {ending.code}")
    elif ending.is_timeout:
        outcome = Outcome("hang", message="still running, and it could not be interrupted")
    else:
        name = signal.strsignal(-ending.code) or f"signal {-ending.code}"
        outcome = Outcome("signal", message=f"Python itself died: {name}")
    return with_frames(outcome, ending.stack, os.getcwd())


class Caller:
    """Make it before the project is imported, so that its sleeps can be cut short."""

    def __init__(self, seconds: float, seed: int) -> None:
        self.seconds = seconds
        self._seed = seed
        self._sleeps = ShortSleeps()
        self._worker: ConfinedFork | None = None

    def call(self, case: Case, seconds: float | None = None, is_traced: bool = False) -> Outcome:
        seconds = seconds or self.seconds
        request = {
            "statements": [*preparations_of(case), *statements_of(case)],
            "modules": sorted(modules_of(case)),
            "docstring": _docstring_of(case),
            "seconds": seconds,
            "seed": self._seed,
            "isTraced": is_traced,
        }
        if self._worker is None:
            root = os.getcwd()
            self._worker = ConfinedFork(
                lambda sandbox: Worker(root, sandbox, self._sleeps).answer, None, MEMORY_BYTES
            )
        reply = self._worker.ask(request, wall_seconds=10 * seconds + 10)
        if isinstance(reply, Ending):
            self._worker = None
            return _outcome_of(reply)
        outcome = Outcome.from_message(reply)
        if outcome.kind in ("hang", "memory") or outcome.is_idle:
            self.reset()  # It was stopped midway, perhaps holding a lock.
        return outcome

    def call_in_new_process(self, case: Case, seconds: float | None = None) -> Outcome:
        self.reset()
        return self.call(case, seconds)

    def reset(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None
