"""Runs drafts in a confined process that has collected the project's tests."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pytest

from ...calls.scope import Scope
from ...channel import Message
from ...drivers.pytest_options import NeutralOptions
from ...isolation.confined import Answer, Ending, ServingFork
from ...isolation.sandbox import Sandbox
from ..versions import importing_mutant
from .draft import Draft, Step, lines_of
from .facts import Fact
from .host import DRAFT, RUN, Host, Run
from .suite import Origin

_MEMORY_BYTES = 4 << 30
#: Only for a process that blocks where no timer can stop it.
_WALL_SECONDS = 300
#: What a search is charged for a new process.
_RESTART_SECONDS = 0.5


@dataclass
class Trace:
    """What one run of a draft showed."""

    #: It got to its end. The last step may have raised.
    is_complete: bool = False
    #: A limit or the sandbox ended it, so it says nothing about the code.
    was_stopped: bool = False
    refusal: str = ""
    error: Message | None = None
    crash: str = ""
    facts: dict[str, Fact] = field(default_factory=dict)
    #: By step, how often each place ran, and the first functions that were entered.
    lines: dict[int, dict[str, int]] = field(default_factory=dict)
    entered: dict[int, list[str]] = field(default_factory=dict)
    #: A place, and the two values that it compared, as source.
    compared: list[list[str]] = field(default_factory=list)
    inventory: Message = field(default_factory=dict)
    seconds: float = 0
    #: How many cases its parametrized fixtures make. Only one of them has run.
    cases: int = 1

    def status(self, draft: Draft) -> Fact | None:
        """The status of the response that the last step got."""
        return self.facts.get(f"equal {draft.result}.status_code")

    @property
    def own_places(self) -> set[str]:
        """Those that the draft's steps ran, and not its fixtures."""
        return {place for step, counts in self.lines.items() if step >= 0 for place in counts}

    @property
    def places(self) -> set[str]:
        return {place for counts in self.lines.values() for place in counts}


def _trace(reply: Message) -> Trace:
    facts = (
        Fact(a, b, c, tuple(prelude), *rest) for a, b, c, prelude, *rest in reply.get("facts", ())
    )
    return Trace(
        reply["isComplete"],
        reply.get("wasStopped", False),
        reply.get("refusal", ""),
        reply.get("error"),
        reply.get("crash", ""),
        {fact.key: fact for fact in facts},
        {int(step): counts for step, counts in reply.get("lines", {}).items()},
        {int(step): names for step, names in reply.get("entered", {}).items()},
        reply.get("compared", []),
        reply.get("inventory", {}),
        reply.get("seconds", 0),
        reply.get("cases", 1),
    )


def _instrumented(draft: Draft, origin: Origin) -> str:
    steps = []
    for index, step in enumerate(draft.steps):
        steps.append(Step(f"{RUN}.begin({index})", step.contexts))
        if index == len(draft.steps) - 1:
            code = f"{draft.result} = {step.code}" if step.is_expression else step.code
            steps.append(Step(code, (*step.contexts, f"with {RUN}.action():")))
        else:
            steps.append(step)
    finish = f"await {RUN}.finish_async" if origin.is_async else f"{RUN}.finish"
    steps.append(Step(f"{finish}(locals())", draft.steps[-1].contexts))
    return origin.function(DRAFT, draft.parameters, lines_of(steps))


class Runner:
    """With `mutant`, the process imports that in place of the original. It restarts if it dies."""

    def __init__(
        self,
        scope: Scope,
        start: Message,
        mutant: Message | None = None,
        run_class: type[Run] = Run,
    ) -> None:
        self._run_class = run_class
        self._scope, self._start, self._mutant = scope, start, mutant
        self._fork: ServingFork | None = None
        self._swap: Message | None = None
        #: By test, a request that was once run to its end with no mutant.
        self._controls: dict[str, Message] = {}
        #: The tests could not be collected.
        self.is_broken = False

    def _host(self, sandbox: Sandbox, serve: Callable[[Answer], None]) -> None:
        os.chdir(self._scope.copy)
        host = Host(self._scope, set(self._start["forbidden"]), sandbox, serve, self._run_class)
        options = ["--tb=no", "--continue-on-collection-errors", *self._start["arguments"]]
        with importing_mutant(self._mutant) if self._mutant else contextlib.nullcontext():
            pytest.main(options, plugins=[NeutralOptions(), host])

    def _ask(self, request: Message) -> Message | None:
        if self._fork is None and not self.is_broken:
            self._fork = ServingFork(self._host, None, _MEMORY_BYTES, [self._scope.copy])
            greeting: Message = {"do": "prepare", "swap": self._swap}
            self.is_broken = self._ask(greeting) is None
        reply = self._fork.ask(request, _WALL_SECONDS) if self._fork else None
        if isinstance(reply, Ending):
            self._fork = None
            return None
        return reply

    def close(self) -> None:
        if self._fork:
            self._fork.close()
            self._fork = None

    def collected(self) -> list[str]:
        return list((self._ask({"do": "collected"}) or {}).get("tests", ()))

    def describe(self, tests: list[str]) -> list[Message]:
        return list((self._ask({"do": "describe", "tests": tests}) or {}).get("tests", ()))

    def prepare(self, swap: Message) -> bool:
        """Whether this mutant can be swapped in, for the runs that ask for it."""
        self._swap = swap
        return bool((self._ask({"do": "prepare", "swap": swap}) or {}).get("canSwap"))

    def _is_damaged(self, test: str) -> bool:
        """An interrupted fixture, or state that a draft has left, can fail every later run."""
        control = self._controls.get(test) or next(iter(self._controls.values()), None)
        return control is not None and not (self._ask(control) or {}).get("isComplete")

    def _run_controlled(self, request: Message) -> Message | None:
        reply = self._ask(request)
        if reply and not reply["isComplete"] and self._is_damaged(request["test"]):
            self.close()
            reply = reply if reply.get("wasStopped") else self._ask(request)
            return reply and {**reply, "seconds": reply.get("seconds", 0) + _RESTART_SECONDS}
        if reply and reply["isComplete"] and not request["isMutated"]:
            self._controls.setdefault(request["test"], {**request, "isTraced": False})
        return reply

    def run(self, draft: Draft, origin: Origin, **options: Any) -> Trace:
        source = _instrumented(draft, origin)
        request = {
            "do": "run",
            "test": draft.test,
            "source": source,
            "imports": origin.imports_for(source),
            "result": draft.result,
            "isMutated": False,
            "isTraced": False,
        }
        reply = self._run_controlled(request | options)
        if reply is None:
            return Trace(was_stopped=True)
        for name, statement in reply.get("imports", {}).items():
            origin.file.can_import(name, statement)
        return _trace(reply)
