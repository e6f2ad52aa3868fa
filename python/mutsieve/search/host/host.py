"""Answers a runner's requests. A subclass runs programs as tests, beside their origins."""

import contextlib
import gc
import importlib
import io
import os
import random
import signal
import socket
import sys
import tempfile
import time
import unittest
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import MappingProxyType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from ...channel import Message
from ...isolation.confined import Serve
from ...isolation.sandbox import Sandbox
from ...runner.swap import CannotSwapError, LiveFunctions, Swap
from ..observe import adapters
from ..observe.facts import Names, Observer
from ..oracles.outcomes import PROGRAM_FILE, Outcome, describe, outcome_in_test
from ..scope import Scope
from .project import caches_in, forbid, forbidden_calls
from .run import PROGRAM, RUN, Execution
from .surroundings import watch_variables
from .timer import CallTimer, Interrupted, ShortSleeps
from .tracer import Tracer

_CPU_SECONDS, _IDLE_SECONDS = 5, 3
_cpu_time, _wall_time = time.process_time, time.monotonic


class Collected(NamedTuple):
    """One of the project's tests."""

    module: ModuleType
    owner: type | None
    name: str
    #: Its parametrized arguments, and the fixtures that it could ask for.
    values: dict[str, Any]
    fixtures: set[str]
    #: The name by which a new file beside its module could import that.
    home: str | None
    #: The parameters that its fixtures have in this case of it.
    case: Mapping[str, Any] = MappingProxyType({})


def _defining(owner: type | None, name: str) -> list[str]:
    """The path, the module and the class that a test method comes from."""
    for base in getattr(owner, "__mro__", ()):
        if name in vars(base) and (
            path := getattr(sys.modules.get(base.__module__), "__file__", "")
        ):
            return [os.path.realpath(path), base.__module__, base.__name__]
    return []


class Host:
    """By itself it has no tests, and calls a program's function directly."""

    def __init__(self, scope: Scope, start: Message, sandbox: Sandbox, sleeps: ShortSleeps) -> None:
        self.scope, self.start, self._sandbox, self._sleeps = scope, start, sandbox, sleeps
        self.tests: dict[str, Collected] = {}
        #: A limit has ended a test, which the driver then took for a failure.
        self.was_interrupted = False
        self._tracer = Tracer(scope)
        self._live: LiveFunctions | None = None
        self._swap: Swap | None = None
        self._caches: list[Any] = []
        self._preparation: Message = {"modules": []}
        self._import: object = None
        self._namespaces: dict[ModuleType, dict[str, Any]] = {}
        self._variables = watch_variables(scope)

    def collect(self, then: Callable[[], None]) -> None:
        """Calls `then` at the point where the first test would run."""
        then()

    def run_function(self, test: str, function: Callable[..., Any], run: Execution) -> bool:
        """Runs a function in the place of one of `tests`. True if it passes."""
        raise NotImplementedError

    def run_module(self, test: str, text: str) -> bool:
        """Runs a new file beside that of one of `tests`. True if it has tests, and all pass."""
        raise NotImplementedError

    def serve(self, serve: Serve) -> None:
        def answer_requests() -> None:
            self._timer = CallTimer(repeat_seconds=0.5 if self.start["driver"] else 0)
            self._sleeps.shorten()
            # Mail libraries look this name up for a message's id, and the sandbox has no network.
            socket.getfqdn = lambda name="": name or "localhost"
            for adapter in adapters.loaded():
                if hasattr(adapter, "prepare"):
                    with contextlib.suppress(Exception):  # The library may not be set up.
                        adapter.prepare()
            serve(lambda request: getattr(self, request["do"])(request))

        self.collect(answer_requests)

    def survey(self, _: Message) -> Message:
        return {"tests": list(self.tests), "variables": self._variables}

    def describe(self, request: Message) -> Message:
        """The tests that programs can come from."""
        described = []
        for test in filter(self.tests.__contains__, request["tests"]):
            module, owner, name, given, fixtures, home, case = self.tests[test]
            observer = Observer(self.scope, Names(self._namespace(module)), {}, [])
            values = {key: observer.source(value, False) for key, value in given.items()}
            pinned = {key: observer.source(value, False) for key, value in case.items()}
            if all(values.values()):
                described.append(
                    {
                        "id": test,
                        "path": os.path.realpath(module.__file__ or ""),
                        "name": name,
                        "definedIn": _defining(owner, name),
                        "owner": owner and owner.__name__,
                        "bases": [each.__name__ for each in getattr(owner, "__mro__", ())],
                        "home": home,
                        "values": values,
                        "case": {key: source for key, source in pinned.items() if source},
                        "imports": observer.names.imports,
                        "fixtures": sorted(fixtures),
                        "isUnittest": bool(owner and issubclass(owner, unittest.TestCase)),
                    }
                )
        return {"tests": described}

    def _namespace(self, module: ModuleType) -> dict[str, Any]:
        """A test module's names, before any program has added to them."""
        return self._namespaces.setdefault(module, dict(vars(module)))

    def prepare(self, request: Message) -> Message:
        """Gets a mutant ready to be swapped in. Without `canSwap`, it needs its own process."""
        self._swap, self._preparation = None, request
        for name in request["modules"]:
            with contextlib.suppress(Exception, SystemExit):  # Programs that use it then fail.
                importlib.import_module(name)
        if self._live:
            self._live.add_new()
        else:
            self._live = LiveFunctions(self.scope.copy)
            gc.freeze()  # A collection of all that is imported could use up a program's time.
        forbid(self._live, self.scope.copy, self.start["forbidden"])
        self._caches, self._import = caches_in(self.scope), self._latest_import()
        with contextlib.suppress(CannotSwapError):
            self._swap = request["swap"] and Swap(self._live, request["swap"])
        return {"canSwap": bool(self._swap and self._swap.is_reversible)}

    def _latest_import(self) -> object:
        """Another object after a test has reloaded the mutant's module, with new functions."""
        return getattr(sys.modules.get("".join(self._preparation["modules"])), "__spec__", None)

    def _call(self, function: Callable[..., Any]) -> bool:
        """Stands in for pytest and three of its fixtures."""
        wanted = function.__code__.co_varnames[: function.__code__.co_argcount]
        with contextlib.ExitStack() as stack:
            given: dict[str, Any] = {}
            if "tmp_path" in wanted:
                given["tmp_path"] = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            if "monkeypatch" in wanted:
                patching = importlib.import_module("pytest").MonkeyPatch.context()
                given["monkeypatch"] = stack.enter_context(patching)
            if "capsys" in wanted:
                output = stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
                given["capsys"] = SimpleNamespace(
                    readouterr=lambda: SimpleNamespace(out=output.getvalue())
                )
            function(**given)
        return True

    def _execute(self, request: Message, run: Execution) -> bool:
        test, source = self.tests.get(request["test"]), request["source"]
        if test and request.get("isModule"):
            return self.run_module(request["test"], source)
        # The module's own names, since its tests may patch them.
        names: dict[str, Any] = vars(test.module) if test else {"__name__": "program"}
        exec("\n".join(request["imports"]), names)
        names[RUN], made = run, dict[str, Any]() if test else names
        # A module that postpones its annotations may import their names only for a type checker.
        flags = getattr(names.get("annotations"), "compiler_flag", 0)
        exec(compile(source, PROGRAM_FILE, "exec", flags, dont_inherit=True), names, made)
        function = list(made.values())[-1]
        run.module_names = names
        self._tracer.start()
        if test is None:
            return self._call(function)
        setattr(test.owner or test.module, PROGRAM, function)
        return self.run_function(request["test"], function, run)

    def _outcome(self, request: Message, run: Execution, escaped: BaseException | None) -> Outcome:
        """What the oracle for crashes needs to know of a run."""
        error = escaped or run.error
        if request["test"]:
            outcome = outcome_in_test(error, run.value, self.scope)
        elif error is None:
            return Outcome("returned")
        else:
            outcome = describe(error, request["docstring"], self.scope.copy)
        outcome.is_idle = self._timer.was_idle
        outcome.steps_left = request["stepCount"] - 1 - self._tracer.step
        if self._sandbox.refusals:
            outcome.obstacle = f"the sandbox refused {self._sandbox.refusals[0]}"
        elif outcome.kind == "hang" and self._sleeps.were_taken:
            outcome.obstacle = "it sleeps until something happens"
        elif request["test"] and self.was_interrupted:
            outcome.obstacle = "a call took too long"
        return outcome

    @contextlib.contextmanager
    def _limited(self, request: Message) -> Iterator[None]:
        seconds, swap = request.get("seconds", _CPU_SECONDS), request["isMutated"] and self._swap
        self._timer.start(seconds, request.get("idleSeconds", _IDLE_SECONDS))
        # This ends the process, for C code and for code that swallows every exception.
        signal.setitimer(signal.ITIMER_PROF, 2 * seconds + (10 if self.start["driver"] else 1))
        try:
            if swap:
                swap.apply()
            yield
        finally:
            self._tracer.stop()
            self._timer.stop()
            signal.setitimer(signal.ITIMER_PROF, 0)
            if swap:
                swap.revert()

    def run(self, request: Message) -> Message:
        if self.start["driver"] and (client := self._sandbox.unconfined_client()):
            return {"was_stopped": True, "refusal": client}
        if request["isMutated"] and self._latest_import() is not self._import:
            self.prepare(self._preparation)
        test, escaped, has_passed = self.tests.get(request["test"]), None, False
        run = Execution(
            self.scope, self._tracer, request, self._namespace(test.module) if test else {}
        )
        self._tracer.reset(request)
        self._sandbox.refusals.clear()
        forbidden_calls.clear()
        self.was_interrupted = self._sleeps.were_taken = False
        for cache in self._caches:
            cache.cache_clear()
        if "seed" in request:
            random.seed(request["seed"])
        started, used = _wall_time(), _cpu_time()
        try:
            with self._limited(request):
                has_passed = self._execute(request, run)
        except BaseException as error:  # An early step of a bare program may raise anything.
            escaped = error
        self.was_interrupted |= isinstance(escaped or run.error, Interrupted | MemoryError)
        # Mostly CPU time, so that a busy machine does not change what a search finds.
        reply: Message = {"seconds": max(_cpu_time() - used, (_wall_time() - started) / 20)}
        if "docstring" in request:
            return {**run.result(), **reply, "outcome": vars(self._outcome(request, run, escaped))}
        if self.was_interrupted or forbidden_calls or self._sandbox.refusals:
            return {**reply, "was_stopped": True, "refusal": "".join(self._sandbox.refusals[:1])}
        return {**run.result(), **reply, "has_passed": has_passed}
