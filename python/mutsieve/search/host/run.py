"""One run of a program, as the program itself reports it."""

import contextlib
import io
import logging
import re
import unittest
import warnings
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

from ...channel import Message
from ..observe import adapters
from ..observe.facts import Names, Observer
from ..observe.inventory import inventory
from ..oracles.outcomes import PROGRAM_FILE, raise_statement
from ..program import ERROR, OUTPUT
from ..scope import Scope
from ..values.source import InexpressibleError
from .tracer import Tracer

#: The name of a program's function, and of the `Execution` through which it reports.
PROGRAM, RUN = "test_mutsieve_program", "_mutsieve_run"
#: Fixtures that hold pytest's own machinery, or the settings of a whole framework.
_MACHINERY = {"request", "monkeypatch", "capsys", "capfd", "caplog", "mocker", "settings", "self"}
#: A library's exception with such a word in its name refuses an input on purpose.
_REFUSING = re.compile("Valid|Http|NotFound|Denied")


class _Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(f"{record.msg} {record.args or ''}".strip())

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        handlers, level = logging.root.handlers, logging.root.level
        logging.root.handlers = [*handlers, self]
        logging.root.setLevel(logging.DEBUG)
        try:
            yield
        finally:
            logging.root.handlers = handlers
            logging.root.setLevel(level)


class Execution:
    """The program calls `begin` before each step, and `finish` after the last."""

    def __init__(
        self, scope: Scope, tracer: Tracer, request: Message, names: dict[str, Any]
    ) -> None:
        self.reply: Message = {"is_complete": False}
        #: The fixtures of the test, also those that it does not name.
        self.fixtures: Mapping[str, Any] = {}
        #: The names of its module, with those that programs have imported.
        self.module_names: Mapping[str, Any] = {}
        #: What the last step raised or returned.
        self.error: BaseException | None = None
        self.value: Any = None
        self._scope, self._tracer, self._request, self._namespace = scope, tracer, request, names
        self._observer: Observer | None = None
        self._output = io.StringIO()
        self._logged: list[str] = []
        self._warnings: list[warnings.WarningMessage] = []

    def begin(self, step: int) -> None:
        self._tracer.step = step

    @contextlib.contextmanager
    def action(self) -> Iterator[None]:
        """Around the last step, which may raise."""
        with contextlib.ExitStack() as stack:
            if self._request["isObserved"]:
                if {"capsys", "capfd"}.isdisjoint(self.fixtures):
                    stack.enter_context(contextlib.redirect_stdout(self._output))
                stack.enter_context((log := _Log()).listening())
                self._logged = log.lines
                self._warnings = stack.enter_context(warnings.catch_warnings(record=True))
                warnings.simplefilter("always")
            try:
                yield
            except (Exception, SystemExit) as error:
                self.error = error

    def _roots(self, variables: dict[str, Any]) -> dict[str, Any]:
        roots = dict(variables)
        if (test := variables.get("self")) is not None:
            inherited = dir(unittest.TestCase)
            for name in (each for each in dir(test) if each[0] != "_" and each not in inherited):
                with contextlib.suppress(Exception):
                    if not callable(value := getattr(test, name)) or adapters.mocks.is_mock(value):
                        roots[f"self.{name}"] = value
        if not isinstance(test, unittest.TestCase):
            roots |= {name: v for name, v in self.fixtures.items() if name not in roots}
        return {name: v for name, v in roots.items() if name[0] != "_" and name not in _MACHINERY}

    def _describe(self, error: BaseException, names: Names) -> Message:
        place, kind = raise_statement(error), type(error)
        filename = place.tb_frame.f_code.co_filename if place else ""
        is_deliberate = (
            self._scope.is_project_file(filename)
            or "unittest/mock" in filename
            or isinstance(error, SystemExit)
            or self._scope.is_project_class(kind)
            or (kind.__module__ != "builtins" and bool(_REFUSING.search(kind.__name__)))
        )
        for base in kind.__mro__:
            with contextlib.suppress(InexpressibleError):
                return {"type": names.of(base), "isDeliberate": is_deliberate}
        raise AssertionError("BaseException has a name")

    def _observe_output(self, observer: Observer, test: object) -> None:
        if not isinstance(test, unittest.TestCase):
            printed = self._output.getvalue()
            is_help = printed.lower().startswith("usage:")
            observer.note_text(OUTPUT, printed, 4, label="prints", is_wording=is_help)
        observer.note_text("log", "\n".join(self._logged), 9, is_wording=True)
        # A warning from deep inside a library is no behaviour of the project's.
        own = (
            each
            for each in self._warnings
            if each.filename == PROGRAM_FILE or self._scope.is_project_file(each.filename)
        )
        if (first := next(own, None)) and first.category is not ResourceWarning:
            with observer.noting(label="warns"):
                observer.note("warning", observer.names.of(first.category), 5, form="warning")
                observer.note_text("warning", str(first.message), 9, is_wording=True)

    def finish(self, variables: dict[str, Any]) -> None:
        self._tracer.stop()
        request = self._request
        self.value = variables.get(request["result"])
        if request["isObserved"]:
            names = Names(self._namespace)
            observer = Observer(self._scope, names, self._roots(variables), adapters.loaded())
            self._observer = observer
            if "inventory" in request:
                visible = {**self.module_names, **variables}
                self.reply["inventory"] = inventory(observer, request, visible, self._tracer.calls)
            if self.error is not None:
                self.reply["error"] = self._describe(self.error, names)
                observer.add_error(ERROR, self.error)
            self._observe_output(observer, variables.get("self"))
            observer.observe_all("" if self.error else request["result"])
        self.reply["is_complete"] = True

    async def finish_async(self, variables: dict[str, Any]) -> None:
        self.finish(variables)
        for reading in self._observer.pending if self._observer else ():
            with contextlib.suppress(Exception):
                await reading()

    def result(self) -> Message:
        """The fields of a `Trace`."""
        tracer, observer = self._tracer, self._observer
        reply = {**self.reply, "lines": tracer.lines, "entered": tracer.entered}
        reply |= {"news": tracer.news, "state": zlib.crc32(ascii(tracer.states).encode())}
        if observer:
            compared = (
                (place, observer.source(left, False), observer.source(right, False))
                for place, left, right in tracer.compared
            )
            reply["compared"] = list(dict.fromkeys(each for each in compared if all(each)))
            reply["facts"] = [[*vars(fact).values()] for fact in observer.facts.values()]
            reply |= {"imports": observer.names.imports, "crash": observer.crash}
        return reply
