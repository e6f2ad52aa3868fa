"""Runs programs for the fuzzer, which asks of each only what came of it."""

import inspect
import os
import signal

from ...channel import Message
from ...isolation.confined import Ending
from ..oracles.outcomes import Outcome, with_frames
from ..originals import Originals
from ..program import Program, Step, bare
from ..seeds.cases import Case, case_of, modules_of, preparations_of
from ..values.calling import DRAIN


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
    """`seconds` is the limit for one plain call."""

    def __init__(self, originals: Originals, seconds: float, seed: int) -> None:
        self.originals, self.seconds, self._seed = originals, seconds, seed

    def _plain(self, program: Program, seconds: float, is_traced: bool) -> tuple[Program, Message]:
        case = case_of(program)
        return bare([*map(Step, preparations_of(case)), *case]), {
            "imports": [*(f"import {name}" for name in sorted(modules_of(case))), DRAIN],
            "docstring": _docstring_of(case),
            "seconds": seconds,
            "idleSeconds": seconds / 2,
            "seed": self._seed,
            "trace": "news" if is_traced else None,
        }

    def call(
        self, program: Program, seconds: float | None = None, is_traced: bool = False
    ) -> Outcome:
        options: Message = {"docstring": "", "trace": "lines"}
        if not program.test:
            program, options = self._plain(program, seconds or self.seconds, is_traced)
        origin = self.originals.suite.origins[program.test]
        trace = self.originals.runner.run(program, origin, isObserved=False, **options)
        if trace.outcome is None:
            if trace.ending and not program.test:
                return _outcome_of(trace.ending)
            return Outcome(
                "hang",
                obstacle=f"the sandbox refused {trace.refusal}"
                if trace.refusal
                else "its process ended",
            )
        outcome = Outcome.from_message(trace.outcome)
        outcome.seconds, outcome.news = trace.seconds, trace.news
        jumps = (f"{path}:{line}" for path, _, line in trace.news.get("jumps", ()))
        outcome.places = [*trace.lines.get(len(program.steps) - 1, jumps)]
        if not program.test and (outcome.kind in ("hang", "memory") or outcome.is_idle):
            self.reset()  # It was stopped midway, perhaps holding a lock.
        return outcome

    def reset(self) -> None:
        """The next call gets a new process."""
        self.originals.runner.close()
