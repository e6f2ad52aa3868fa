"""A pytest plugin that runs drafts as real tests, beside the tests that they come from."""

import contextlib
import gc
import io
import os
import socket
import sys
import time
import unittest
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from ...calls.running import CallTimer, Interrupted, raise_statement
from ...calls.scope import InexpressibleError, Scope
from ...channel import Message
from ...internals.pytest import skip_tracebacks, tear_down
from ...isolation.confined import Answer
from ...isolation.sandbox import Sandbox
from ...runner.swap import CannotSwapError, Swap
from ..replay import ERROR, OUTPUT
from ..versions import ProjectImport, forbidden_calls
from . import adapters
from .facts import Names, Observer
from .inventory import inventory
from .tracer import Tracer

#: The name of a draft's function, and of the `Run` through which it reports.
DRAFT, RUN = "test_mutsieve_draft", "_mutsieve_run"
_CPU_SECONDS, _IDLE_SECONDS, _LONGEST_SLEEP = 5, 3, 0.001
#: Fixtures that hold pytest's own machinery, or the settings of a whole framework.
_MACHINERY = {"request", "monkeypatch", "capsys", "capfd", "caplog", "mocker", "settings", "self"}
_clock, _sleep = time.process_time, time.sleep


def _short_sleep(seconds: Any) -> None:
    _sleep(min(seconds, _LONGEST_SLEEP))


def _home_of(item: pytest.Item) -> str | None:
    """The name by which a new file beside a test's module could import it."""
    if not item.path.stem.isidentifier() or item.config.getoption("importmode") == "importlib":
        return None
    return "." * (item.path.parent / "__init__.py").exists() + item.path.stem


class Run:
    """One run of a draft. The draft calls `begin` before each step, and `finish` after the last."""

    def __init__(self, scope: Scope, request: Message, namespace: dict[str, Any]) -> None:
        self.reply: Message = {"isComplete": False}
        self.tracer = Tracer(scope)
        self.item: Any = None
        self._scope, self._request, self._namespace = scope, request, namespace
        self._error: BaseException | None = None
        self._observer: Observer | None = None
        self._output, self._stdout = io.StringIO(), sys.stdout

    def begin(self, step: int) -> None:
        self.tracer.step = step

    @contextlib.contextmanager
    def action(self) -> Iterator[None]:
        """Around the last step, which may raise."""
        reads_output = {"capsys", "capfd"}.intersection(self.item.fixturenames)
        try:
            with contextlib.redirect_stdout(sys.stdout if reads_output else self._output):
                yield
        except (Exception, SystemExit) as error:
            self._error = error

    def _roots(self, variables: dict[str, Any]) -> dict[str, Any]:
        roots = dict(variables)
        if (test := variables.get("self")) is not None:
            inherited = dir(unittest.TestCase)
            for name in (each for each in dir(test) if each[0] != "_" and each not in inherited):
                with contextlib.suppress(Exception):
                    if not callable(value := getattr(test, name)) or adapters.mocks.is_mock(value):
                        roots[f"self.{name}"] = value
        if not isinstance(test, unittest.TestCase):
            roots |= {name: v for name, v in self.item.funcargs.items() if name not in roots}
        return {name: v for name, v in roots.items() if name[0] != "_" and name not in _MACHINERY}

    def describe(self, error: BaseException, names: Names) -> Message:
        place = raise_statement(error)
        filename = place.tb_frame.f_code.co_filename if place else ""
        is_builtin = type(error).__module__ == "builtins"
        is_deliberate = self._scope.is_project_file(filename) or "unittest/mock" in filename
        for kind in type(error).__mro__:
            with contextlib.suppress(InexpressibleError):
                return {
                    "type": names.of(kind),
                    "isDeliberate": is_deliberate
                    or isinstance(error, SystemExit)
                    or (
                        not is_builtin
                        and (
                            self._scope.is_project_class(type(error))
                            or any(
                                word in type(error).__name__
                                for word in ("Valid", "Http", "NotFound", "Denied")
                            )
                        )
                    ),
                }
        raise AssertionError("BaseException has a name")

    def finish(self, variables: dict[str, Any]) -> None:
        self.tracer.stop()
        request, names = self._request, Names(self._namespace)
        observer = Observer(self._scope, names, self._roots(variables), adapters.loaded())
        self._observer = observer
        if "inventory" in request:
            visible = {**self._namespace, **variables}
            self.reply["inventory"] = inventory(
                observer, request["source"], visible, request["inventory"]
            )
        if self._error is not None:
            self.reply["error"] = self.describe(self._error, names)
            observer.add_error(ERROR, self._error)
        if "self" not in variables or not isinstance(variables["self"], unittest.TestCase):
            printed = self._output.getvalue()
            is_help = printed.lower().startswith("usage:")
            observer.note_text(OUTPUT, printed, 4, label="prints", is_wording=is_help)
        observer.observe_all("" if self._error else request["result"])
        self.reply["isComplete"] = True

    async def finish_async(self, variables: dict[str, Any]) -> None:
        self.finish(variables)
        for reading in self._observer.pending if self._observer else ():
            with contextlib.suppress(Exception):
                await reading()

    def result(self) -> Message:
        tracer, observer = self.tracer, self._observer
        reply = {**self.reply, "lines": tracer.lines, "entered": tracer.entered}
        if observer:
            compared = (
                (place, observer.source(left, False), observer.source(right, False))
                for place, left, right in tracer.compared
            )
            reply["compared"] = list(dict.fromkeys(each for each in compared if all(each)))
            reply["facts"] = [[*vars(fact).values()] for fact in observer.facts.values()]
            reply |= {"imports": observer.names.imports, "crash": observer.crash}
        return reply


def _indices(item: pytest.Item) -> set[tuple[str, int]]:
    return set(getattr(getattr(item, "callspec", None), "indices", {}).items())


class Host:
    """Collects the tests, and then answers requests until its process is ended."""

    def __init__(
        self,
        scope: Scope,
        forbidden: set[str],
        sandbox: Sandbox,
        serve: Callable[[Answer], None],
        run_class: type[Run],
    ) -> None:
        self._run_class = run_class
        self._scope, self._forbidden, self._sandbox, self._serve = scope, forbidden, sandbox, serve
        self._items: dict[str, Any] = {}
        self._swap: Swap | None = None
        self._was_interrupted = False
        self._namespaces: dict[object, dict[str, Any]] = {}
        Tracer.follow_threads()  # The project may start one as it is imported.

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        skip_tracebacks(session.config)
        self._session = session
        self._items = {e.nodeid: e for e in session.items if isinstance(e, pytest.Function)}
        self._project = ProjectImport(self._scope, [], self._forbidden)
        self._timer = CallTimer(repeat_seconds=0.5)
        time.sleep = _short_sleep
        # Mail libraries look this name up for a message's id, and the sandbox has no network.
        socket.getfqdn = lambda name="": name or "localhost"
        for adapter in adapters.loaded():
            if hasattr(adapter, "prepare"):
                with contextlib.suppress(Exception):  # The library may be loaded, and not set up.
                    adapter.prepare()
        gc.freeze()  # A collection of all that is imported could use up a draft's time.
        self._serve(lambda request: getattr(self, request["do"])(request))
        return True

    def collected(self, _: Message) -> Message:
        return {"tests": list(self._items)}

    def describe(self, request: Message) -> Message:
        """The tests that drafts can come from."""
        tests = []
        # What any test in a folder uses is likely to be there for the others too.
        fixtures = defaultdict[Path, set[str]](lambda: {"capsys", "monkeypatch", "tmp_path"})
        for each in self._items.values():
            fixtures[each.path.parent].update(each.fixturenames)
        for item in filter(None, map(self._items.get, request["tests"])):
            names = Names(self._namespace(item))
            observer = Observer(self._scope, names, {}, [])
            marked = ",".join(
                name
                if isinstance(name := (*mark.args, mark.kwargs.get("argnames"))[0], str)
                else ",".join(name)
                for mark in item.iter_markers("parametrize")
                if not mark.kwargs.get("indirect")
            )
            given = getattr(getattr(item, "callspec", None), "params", {})
            direct = {name.strip() for name in marked.split(",")} & given.keys()
            values = {name: observer.source(given[name], False) for name in given if name in direct}
            if all(values.values()):
                tests.append(
                    {
                        "id": item.nodeid,
                        "path": os.path.realpath(item.module.__file__),
                        "name": item.originalname,
                        "owner": item.cls and item.cls.__name__,
                        "bases": [each.__name__ for each in getattr(item.cls, "__mro__", ())],
                        "home": _home_of(item),
                        "values": values,
                        "imports": names.imports,
                        "fixtures": sorted(fixtures[item.path.parent]),
                        "isUnittest": bool(item.cls and issubclass(item.cls, unittest.TestCase)),
                    }
                )
        return {"tests": tests}

    def _namespace(self, item: Any) -> dict[str, Any]:
        """A test module's names, before any draft has added to them."""
        return self._namespaces.setdefault(item.module, dict(vars(item.module)))

    def prepare(self, request: Message) -> Message:
        """Gets a mutant ready to be swapped in. Without `canSwap`, it needs its own process."""
        self._swap = None
        self._project.live.add_new()
        with contextlib.suppress(CannotSwapError):
            self._swap = request["swap"] and Swap(self._project.live, request["swap"])
        return {"canSwap": bool(self._swap and self._swap.is_reversible)}

    def _items_for(self, origin: Any, request: Message, run: Run) -> list[Any]:
        """One for each case that parametrized fixtures make. The test's own case comes first."""
        # The module's own names, since its tests may patch them.
        names = vars(origin.module)
        exec("\n".join(request["imports"]), names)
        names[RUN], made = run, dict[str, Any]()
        exec(compile(request["source"], "<draft>", "exec", dont_inherit=True), names, made)
        setattr(origin.cls or origin.module, DRAFT, made[DRAFT])
        if origin.cls and issubclass(origin.cls, unittest.TestCase):
            return [type(origin).from_parent(origin.parent, name=DRAFT)]
        items = origin.ihook.pytest_pycollect_makeitem(
            collector=origin.parent, name=DRAFT, obj=made[DRAFT]
        )
        cases = items if isinstance(items, list) else [items]
        return sorted(cases, key=lambda each: not _indices(each) <= _indices(origin))

    def run(self, request: Message) -> Message:
        if client := self._sandbox.unconfined_client():
            return {"isComplete": False, "wasStopped": True, "refusal": client}
        origin, started = self._items[request["test"]], _clock()
        run = self._run_class(self._scope, request, self._namespace(origin))
        swap = self._swap if request["isMutated"] else None
        self._sandbox.refusals.clear()
        forbidden_calls.clear()
        for cache in self._project.caches:
            cache.cache_clear()
        self._timer.start(request.get("seconds", _CPU_SECONDS), _IDLE_SECONDS)
        was_interrupted = False
        try:
            tear_down(self._session, keeping=origin)
            cases = self._items_for(origin, request, run)
            run.item = item = cases[request.get("case", 0)]
            if swap:
                swap.apply()
            with run.tracer.tracing() if request["isTraced"] else contextlib.nullcontext():
                item.ihook.pytest_runtest_protocol(item=item, nextitem=origin)
        except (Exception, Interrupted):  # The draft does not compile, or cannot be collected.
            was_interrupted = True
        finally:
            self._timer.stop()
            if swap:
                swap.revert()
        was_interrupted |= self._was_interrupted
        self._was_interrupted = False
        if was_interrupted or forbidden_calls or self._sandbox.refusals:
            refusal = "".join(self._sandbox.refusals[:1])
            return {"isComplete": False, "wasStopped": True, "refusal": refusal}
        return {**run.result(), "seconds": _clock() - started, "cases": len(cases)}

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo and call.excinfo.errisinstance((Interrupted, MemoryError)):
            self._was_interrupted = True
