"""Sends programs to a host, which it starts again whenever that dies or is damaged."""

import importlib
import os
from dataclasses import dataclass, field
from typing import Any

from ...channel import Message
from ...databases import postgres
from ...isolation.confined import Ending, Serve, ServingFork
from ...isolation.sandbox import Sandbox
from ..observe.facts import Fact
from ..program import Program, Step, lines_of
from ..scope import Scope
from ..seeds.suite import Origin
from .project import import_mutant
from .run import PROGRAM, RUN
from .surroundings import disturb
from .timer import ShortSleeps

#: The fuzzer's plain calls get little memory, so that a blow-up shows. Tests get more.
CALL_MEMORY_BYTES, _TEST_MEMORY_BYTES = 512 << 20, 4 << 30
_HOSTS = {"pytest": "under_pytest.PytestHost", "unittest": "under_unittest.UnittestHost"}
#: Only for a process that blocks where no timer can stop it.
_WALL_SECONDS = 300
#: What a search is charged for a new process.
_RESTART_SECONDS = 0.5


@dataclass
class Trace:
    """What one run of a program showed."""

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
    #: As a test, with its set-up and its teardown.
    has_passed: bool = False
    #: For each name that the facts use and the test's file lacks, its import.
    imports: dict[str, str] = field(default_factory=dict)
    #: `Tracer.news`, and a digest of `Tracer.states`.
    news: Message = field(default_factory=dict)
    state: int = 0
    #: For the fuzzer: what came of the run, or how its process ended.
    outcome: Message | None = None
    ending: Ending | None = None

    def status(self, program: Program) -> Fact | None:
        """The status of the response that the last step got."""
        return self.facts.get(f"equal {program.result}.status_code")

    @property
    def own_places(self) -> set[str]:
        """Those that the program's steps ran, and not its fixtures."""
        return {place for step, counts in self.lines.items() if step >= 0 for place in counts}

    @property
    def places(self) -> set[str]:
        return {place for counts in self.lines.values() for place in counts}


def _trace(reply: Message) -> Trace:
    facts = (Fact(a, b, c, tuple(lines), *rest) for a, b, c, lines, *rest in reply.get("facts", ()))
    by_step = {
        key: {int(step): value for step, value in reply.get(key, {}).items()}
        for key in ("lines", "entered")
    }
    return Trace(**{**reply, **by_step, "facts": {fact.key: fact for fact in facts}})


def _instrumented(program: Program, origin: Origin) -> str:
    steps = []
    for index, step in enumerate(program.steps):
        steps.append(Step(f"{RUN}.begin({index})", step.contexts))
        if index == len(program.steps) - 1:
            code = f"{program.result} = " * step.is_expression + step.statement
            steps.append(Step(code, (*step.contexts, f"with {RUN}.action():")))
        else:
            steps.append(step)
    finish = f"await {RUN}.finish_async" if origin.is_async else f"{RUN}.finish"
    steps.append(Step(f"{finish}(locals())", program.steps[-1].contexts))
    return origin.function(PROGRAM, program.parameters, lines_of(steps))


class Runner:
    """`start["driver"]` names the host. With none, calls run outside the project's folder.

    With `mutant`, the host imports that in place of the original. Make the runner before the
    project is imported, so that its sleeps can be cut short.
    """

    def __init__(self, start: Message, copy: str, mutant: Message | None = None) -> None:
        self.start, self.copy, self._mutant = start, copy, mutant
        self._sleeps = ShortSleeps()
        self._host: Any = None
        self._has_own_rows = False
        self._preparation: Message = {"do": "prepare", "swap": None, "modules": []}
        #: By test, a request that was once run to its end with no mutant.
        self._controls: dict[str, Message] = {}
        #: The tests could not be collected.
        self.is_broken = False

    def _serve(self, sandbox: Sandbox, serve: Serve) -> None:
        start = self.start
        if start["driver"]:
            os.chdir(self.copy)
        if "disturbance" in start:
            disturb(start["disturbance"])
        if self._mutant:
            import_mutant(os.path.join(self.copy, self._mutant["file"]), self._mutant["text"])
        # pytest is imported only where the project uses it.
        module, _, name = _HOSTS.get(start["driver"], "host.Host").partition(".")
        kind = getattr(importlib.import_module(f".{module}", __package__), name)
        kind(Scope(self.copy, start["sources"]), start, sandbox, self._sleeps).serve(serve)

    def _start_host(self) -> Any:
        """Something with the methods `ask` and `close` of a `ServingFork`."""
        if self.start["driver"]:
            # Each host starts from the rows that the first one found.
            self._has_own_rows = postgres.begin_fork()
            return ServingFork(
                self._serve, None, _TEST_MEMORY_BYTES, [self.copy], postgres.proxy_path()
            )
        return ServingFork(self._serve, None, CALL_MEMORY_BYTES)

    def ask(self, request: Message) -> Message | Ending:
        if self._host is None and not self.is_broken:
            self._host = self._start_host()
            self.is_broken = bool(self.start["driver"]) and isinstance(
                self.ask(self._preparation), Ending
            )
        if self._host is None:
            return Ending(1, [])
        wall_seconds = _WALL_SECONDS if self.start["driver"] else 10 * request["seconds"] + 10
        reply: Message | Ending = self._host.ask(request, wall_seconds)
        if isinstance(reply, Ending):
            self._forget_host()
        return reply

    def _answer(self, request: Message) -> Message:
        return {} if isinstance(reply := self.ask(request), Ending) else reply

    def close(self) -> None:
        if self._host:
            self._host.close()
            self._forget_host()

    def _forget_host(self) -> None:
        if self._has_own_rows:
            postgres.end_fork()
        self._host, self._has_own_rows = None, False

    def survey(self) -> Message:
        """The ids of all tests, and the variables that have been read."""
        return self._answer({"do": "survey"}) or {"tests": [], "variables": {}}

    def describe(self, tests: list[str]) -> list[Message]:
        return list(self._answer({"do": "describe", "tests": tests}).get("tests", ()))

    def prepare(self, module: str, swap: Message | None) -> bool:
        """Imports a module. True if its mutant can be swapped in, for the runs that ask for it."""
        self._preparation = {"do": "prepare", "swap": swap, "modules": [module]}
        return bool(self._answer(self._preparation).get("canSwap"))

    def _is_damaged(self, test: str) -> bool:
        """An interrupted fixture, or state that a program has left, can fail every later run."""
        control = self._controls.get(test) or next(iter(self._controls.values()), None)
        return bool(test and control and not self._answer(control).get("is_complete"))

    def _run_controlled(self, request: Message) -> Message | Ending:
        reply = self.ask(request)
        if isinstance(reply, Ending):
            return reply
        if reply.get("is_complete") or reply.get("has_passed"):
            if request["test"] and reply["is_complete"] and not request["isMutated"]:
                self._controls.setdefault(
                    request["test"], {**request, "trace": None, "isObserved": False}
                )
        elif self._is_damaged(request["test"]):
            self.close()
            reply = reply if reply.get("was_stopped") else self.ask(request)
            if not isinstance(reply, Ending):
                reply["seconds"] = reply.get("seconds", 0) + _RESTART_SECONDS
        return reply

    def run_source(self, source: str, origin: Origin, **options: Any) -> Trace:
        """Runs a function in the place of `origin`, or with `isModule` a file beside it."""
        imports = [] if options.get("isModule") else origin.imports_for(source)
        request: Message = {"do": "run", "test": origin.id, "source": source, "imports": imports}
        request |= {"result": "", "isMutated": False, "isObserved": True, **options}
        if isinstance(reply := self._run_controlled(request), Ending):
            return Trace(was_stopped=True, ending=reply)
        trace = _trace(reply)
        for name, statement in trace.imports.items():
            origin.file.can_import(name, statement)
        return trace

    def run(self, program: Program, origin: Origin, **options: Any) -> Trace:
        options |= {"result": program.result, "stepCount": len(program.steps)}
        return self.run_source(_instrumented(program, origin), origin, **options)
